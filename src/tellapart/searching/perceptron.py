"""A network with one hidden layer, whose first outputs are probabilities and the rest measurements.

scikit-learn's cannot mix the two, nor weigh each output of each example by itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from tellapart.records.arrays import Floats

_HIDDEN = 96
_BATCH = 256
_MOST_EPOCHS, _FEWEST_STEPS = 10, 400
_RATE = 4e-3
_DECAY = 0.1
_HUBER = 0.1


@dataclass(frozen=True, kw_only=True)
class Examples:
    inputs: Floats
    targets: Floats
    weights: Floats
    """As `targets`: [examples, outputs]. Zero where an example says nothing about an output."""

    @classmethod
    def joined(cls, parts: "list[Examples]") -> "Examples":
        return cls(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})


@dataclass(frozen=True, kw_only=True)
class Perceptron:
    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        """[examples, outputs], with the probabilities still as logits."""
        hidden = np.maximum(inputs.astype(np.float32, copy=False) @ self.first + self.first_bias, 0)
        return np.asarray(hidden @ self.second + self.second_bias)


def mean_of(heads: Sequence[Perceptron]) -> Perceptron:
    """One whose outputs are the mean of theirs."""
    return Perceptron(
        first=np.hstack([head.first for head in heads]),
        first_bias=np.hstack([head.first_bias for head in heads]),
        second=np.vstack([head.second for head in heads]) / len(heads),
        second_bias=np.mean([head.second_bias for head in heads], 0),
    )


def fit_perceptron(
    examples: Examples, *, probabilities: int, steps: int, dropout: float, seed: int
) -> Perceptron:
    """AdamW on log loss for the first `probabilities` outputs, and on Huber's loss for the others."""
    rng, (count, width) = np.random.default_rng(seed), examples.inputs.shape
    steps = min(steps, max(_MOST_EPOCHS * count // _BATCH, _FEWEST_STEPS))
    some = examples.inputs[:: max(1, count // 4000)].astype(np.float32)
    centre, spread = some.mean(0), some.std(0) + 0.1 * some.std(0).mean() + 1e-6
    outputs = examples.targets.shape[1]
    shapes = [((width, _HIDDEN), width**-0.5), ((_HIDDEN,), 0), ((_HIDDEN, outputs), 0.01), ((outputs,), 0)]
    layers = [rng.normal(0, scale, shape).astype(np.float32) for shape, scale in shapes]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    # Dropout's masks are drawn once and slid, since drawing them costs as much as a step.
    kept = (rng.random((2 * _BATCH, width)) >= dropout) / (spread * (1 - dropout))
    kept = kept.astype(np.float32)
    for step in range(1, steps + 1):
        rows, shift = rng.integers(count, size=_BATCH), rng.integers(_BATCH)
        inputs = (examples.inputs[rows] - centre) * kept[shift : shift + _BATCH]
        slopes = _slopes(layers, inputs, examples.targets[rows], examples.weights[rows], probabilities)
        rate = _RATE * min(step / 30, 1 - step / steps)
        for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += max(0.01, 1 / step) * (slope * slope - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-8) + _DECAY * layer)
    first = layers[0] / spread[:, None]
    return Perceptron(
        first=first, first_bias=layers[1] - centre @ first, second=layers[2], second_bias=layers[3]
    )


def _slopes(
    layers: list[Floats], inputs: Floats, targets: Floats, weights: Floats, probabilities: int
) -> list[Floats]:
    first, first_bias, second, second_bias = layers
    hidden = np.maximum(inputs @ first + first_bias, 0)
    errors = hidden @ second + second_bias
    errors[:, :probabilities] = scipy.special.expit(errors[:, :probabilities])
    errors -= targets
    errors[:, probabilities:] = (errors[:, probabilities:] / _HUBER).clip(-1, 1)
    errors *= weights / len(inputs)
    back = (errors @ second.T) * (hidden > 0)
    return [inputs.T @ back, back.sum(0), hidden.T @ errors, errors.sum(0)]
