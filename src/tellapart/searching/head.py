"""The fast search's head: from pooled patch scores to each window's class and fitted box."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import scipy
from safetensors import SafetensorError
from safetensors.numpy import load, save

from tellapart.errors import ModelError
from tellapart.records.arrays import Floats
from tellapart.searching.boxes import Detections, Marked, overlaps, sides, within
from tellapart.searching.perceptron import Examples, Perceptron, fit_perceptron
from tellapart.searching.pooling import Pooler

FLOOR = 0.05
"""A window under this is given up. A higher one may still gain once its box is fitted."""
_FITS = 2
_MISS, _HIT = 0.3, 0.7


@dataclass(frozen=True, kw_only=True)
class SearchHead:
    patches: Perceptron
    windows: Perceptron

    def to_bytes(self) -> bytes:
        return save(
            {
                f"{part}.{name}": np.ascontiguousarray(array)
                for part, layers in vars(self).items()
                for name, array in vars(layers).items()
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "SearchHead":
        parts: dict[str, dict[str, Floats]] = {}
        try:
            for key, array in load(data).items():
                part, name = key.split(".")
                parts.setdefault(part, {})[name] = array
            return cls(**{part: Perceptron(**layers) for part, layers in parts.items()})
        except (SafetensorError, TypeError, ValueError) as error:
            raise ModelError("The model's search head is damaged: copy it afresh, or train again.") from error


def window_examples(pooler: Pooler, boxes: Floats, marked: Marked, classes: int) -> Examples:
    """A window is as much its object as it overlaps it, and learns how far each side is from the true one."""
    boxes, objects = boxes[~marked.spares(boxes)], marked.objects
    targets, weights = np.zeros((2, len(boxes), classes + 4), np.float32)
    weights[:, :classes] = 1
    if len(objects.boxes):
        overlap = overlaps(boxes, objects.boxes)
        for label in set(objects.labels.tolist()):
            best = overlap[:, objects.labels == label].max(1)
            targets[:, label] = ((best - _MISS) / (_HIT - _MISS)).clip(0, 1)
        targets[:, classes:] = (objects.boxes[overlap.argmax(1)] - boxes) / np.tile(sides(boxes), 2)
        weights[:, classes:] = 0.5 * (overlap.max(1, keepdims=True) > _MISS)
    return Examples(inputs=pooler.describe(boxes).astype(np.float16), targets=targets, weights=weights)


def fit_window_head(examples: Examples, seed: int) -> Perceptron:
    classes = examples.targets.shape[1] - 4
    return fit_perceptron(examples, probabilities=classes, steps=1400, dropout=0.15, seed=seed)


def score_windows(head: Perceptron, pooler: Pooler, boxes: Floats) -> Floats:
    """[boxes, classes]: what is left of 1 is `no-target`'s."""
    probabilities = scipy.special.expit(head(pooler.describe(boxes))[:, :-4])
    return np.asarray(probabilities / np.maximum(probabilities.sum(1, keepdims=True), 1))


def above(boxes: Floats, probabilities: Floats, floor: float) -> Detections:
    """Each window as its likeliest class, if that reaches `floor`."""
    return Detections(boxes, probabilities.argmax(1), probabilities.max(1).astype(float)).at_least(floor)


def fit_boxes(head: Perceptron, pooler: Pooler, boxes: Floats) -> Detections:
    """Moves each side to where the object ends, and scores the box afresh."""
    for _ in range(_FITS):
        moves = head(pooler.describe(boxes))[:, -4:].clip(-1, 1)
        boxes = within(boxes + moves * np.tile(sides(boxes), 2), pooler.size)
    return above(boxes, score_windows(head, pooler, boxes), 0)


def candidates(head: Perceptron, pooler: Pooler, windows: Iterable[Floats]) -> Detections:
    promising = (above(boxes, score_windows(head, pooler, boxes), FLOOR).boxes for boxes in windows)
    return Detections.joined([fit_boxes(head, pooler, boxes) for boxes in promising if len(boxes)]).at_least(
        FLOOR
    )
