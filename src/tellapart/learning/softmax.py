"""`Wx + b` on raw pixels, fitted by log loss."""

from collections.abc import Iterator

import numpy as np
import scipy

from tellapart.learning.blocks import chunks
from tellapart.learning.partitions import members
from tellapart.learning.ridge import Linear
from tellapart.records.arrays import FeatureRows, Floats, Ints, Mask
from tellapart.records.samples import Task

PENALTIES = (10.0, 3.0, 1.0, 0.1, 0.01)
"""Strongest first, so that a tie goes to the smoothest weights."""

_MOST_DIRECTIONS = 256
_ROWS_TO_FIND_DIRECTIONS = 2048
_SMALLEST_SPREAD_SHARE = 1e-6
_COLUMNS_PER_STRIP = 4096
_ROWS_PER_CHUNK = 512
_MOST_STEPS = 200
_GRADIENT_TOLERANCE = 1e-4


class PixelSoftmax:
    """Minimises the summed, class-balanced log loss plus `penalty` / 2 × the squared weights.

    Pixels are centred and scaled to a mean squared norm of 1, so that the same penalties suit every
    set, and turned to their principal directions, where a fit takes tens of steps and not thousands.
    Neither looks at a label. The turn changes nothing for up to 256 photos. Larger sets keep their
    256 strongest directions: on CIFAR-10, four times as many gained 0.1 points and speckled the weights.
    """

    def __init__(self, pixels: FeatureRows, truth: Mask, weights: Floats, task: Task) -> None:
        """`truth` is [photos, classes] and `weights` [photos]."""
        self._truth, self._weights, self._task = truth, weights, task
        parts = [pixels.subset(chunk) for chunk in chunks(len(pixels), _ROWS_PER_CHUNK)]
        total = sum(part.copy().sum(0, np.float64) for part in parts)
        self._centre = np.asarray(total / len(pixels), np.float32)
        sampled = np.random.default_rng(0).permutation(len(pixels))[:_ROWS_TO_FIND_DIRECTIONS]
        self._sample = pixels.subset(np.sort(sampled))
        # Directions are kept as mixtures of the sampled photos, whose size does not grow with the side.
        self._mixtures = self._find_mixtures()
        self._points = np.zeros((len(pixels), self._mixtures.shape[1]), np.float32)
        for strip, sample in self._sample_strips():
            directions = sample.T @ self._mixtures
            for chunk, part in zip(chunks(len(pixels), _ROWS_PER_CHUNK), parts, strict=True):
                self._points[chunk] += (part.copy(strip) - self._centre[strip]) @ directions
        self._variances = np.einsum("ij,ij->j", self._points, self._points) / len(pixels)

    def fit(self, rows: Ints, penalty: float) -> Linear:
        """Fitted to those rows, for pixels from 0 to 255."""
        weights, bias = self._minimise(np.arange(len(self._truth))[rows], penalty)
        mixture = self._mixtures @ weights
        templates = np.vstack([sample.T @ mixture for _, sample in self._sample_strips()])
        return Linear(centre=self._centre, weights=templates, bias=bias)

    def held_out(self, folds: Ints, penalty: float) -> Floats:
        """[photos, classes]: each photo's logits from a fit to the other folds."""
        logits = np.empty(self._truth.shape, np.float32)
        for rows in members(folds):
            weights, bias = self._minimise(np.flatnonzero(folds != folds[rows[0]]), penalty)
            logits[rows] = self._points[rows] @ weights + bias
        return logits

    def _sample_strips(self) -> Iterator[tuple[slice, Floats]]:
        for strip in chunks(len(self._centre), _COLUMNS_PER_STRIP):
            yield strip, self._sample.copy(strip) - self._centre[strip]

    def _find_mixtures(self) -> Floats:
        """[sampled photos, directions], with the pixels' scale folded in."""
        products = np.zeros((len(self._sample),) * 2, np.float32)
        for _, sample in self._sample_strips():
            products += sample @ sample.T
        mean_square = np.trace(products) / len(products)
        spreads, vectors = scipy.linalg.eigh(products, overwrite_a=True, check_finite=False, driver="evd")
        kept = np.flatnonzero(spreads > spreads[-1] * _SMALLEST_SPREAD_SHARE)[-_MOST_DIRECTIONS:]
        return np.asarray(vectors[:, kept] / np.sqrt(spreads[kept] * mean_square), np.float32)

    def _minimise(self, rows: Ints, penalty: float) -> tuple[Floats, Floats]:
        """Weights [directions, classes] and bias. Each fit starts from zero, so none depends on another."""
        loss = _LogLoss(self._points, self._truth, self._weights, rows, self._task)
        penalties = np.append(np.full(len(self._variances), penalty / loss.total), 0)[:, None]
        # Steps are taken in units in which the loss starts out about equally curved in every direction.
        units = (loss.curvature * np.append(self._variances, 1)[:, None] + penalties) ** -0.5
        shape = (len(units), self._truth.shape[1])

        def objective(flat: Floats) -> tuple[float, Floats]:
            parameters = flat.reshape(shape) * units
            value, gradient = loss.with_gradient(parameters.astype(np.float32))
            value += float((penalties * parameters**2).sum()) / 2
            return value, ((gradient + penalties * parameters) * units).ravel()

        found = scipy.optimize.minimize(
            objective,
            np.zeros(shape).ravel(),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": _MOST_STEPS, "gtol": _GRADIENT_TOLERANCE},
        )
        parameters = (found.x.reshape(shape) * units).astype(np.float32)
        return parameters[:-1], parameters[-1]


class _LogLoss:
    """The mean over some rows, in which every class counts the same, as do a tag's yes and its no."""

    def __init__(self, points: Floats, truth: Mask, weights: Floats, rows: Ints, task: Task) -> None:
        self._points, self._truth, self._tags = points, truth, task == "tags"
        self._parts = list(chunks(len(points), _ROWS_PER_CHUNK))
        self.total = float(weights[rows].sum())
        self.curvature = 1 / 4 if self._tags else 1 / truth.shape[1]
        # The other rows weigh nothing, which is faster than gathering these at every step.
        self._shares = (np.bincount(rows, weights[rows], len(points)) / self.total).astype(np.float32)
        yes = sum(self._shares[part] @ truth[part] for part in self._parts)
        no = sum(self._shares[part] @ ~truth[part] for part in self._parts)
        sides = 2 if self._tags else int(np.count_nonzero(yes))
        totals: Floats = np.array([yes, no], np.float32) * sides
        self._yes, self._no = np.divide(1, totals, out=np.zeros_like(totals), where=totals > 0)

    def with_gradient(self, parameters: Floats) -> tuple[float, Floats]:
        """`parameters` is [directions + 1, classes], with the bias last."""
        value, gradient = 0.0, np.zeros(parameters.shape)
        for part in self._parts:
            points, truth, shares = self._points[part], self._truth[part], self._shares[part, None]
            logits = points @ parameters[:-1] + parameters[-1]
            losses: Floats
            if self._tags:
                counts = shares * np.where(truth, self._yes, self._no)
                losses, probabilities = (
                    np.logaddexp(0, np.where(truth, -logits, logits)),
                    scipy.special.expit(logits),
                )
            else:
                counts = shares * (truth @ self._yes)[:, None]
                logs = scipy.special.log_softmax(logits, axis=1)
                losses, probabilities = -logs * truth, np.exp(logs)
            errors = counts * (probabilities - truth)
            value += float((counts * losses).sum(dtype=np.float64))
            gradient[:-1] += points.T @ errors
            gradient[-1] += errors.sum(0)
        return value, gradient
