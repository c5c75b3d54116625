"""Arithmetic on boxes. Each is a row of left, top, right and bottom."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.samples import Box, Edges

Size = tuple[int, int]
"""A width and a height, in pixels."""


@dataclass(frozen=True)
class Marked:
    """The true boxes of one picture."""

    boxes: Floats
    labels: Ints
    ignored: Mask

    @classmethod
    def of(cls, boxes: Sequence[Box], classes: Sequence[str]) -> "Marked":
        """Boxes with other labels are background."""
        kept = [box for box in boxes if box.label in classes]
        return cls(
            np.array([box.box_xyxy for box in kept], float).reshape(-1, 4),
            np.array([classes.index(box.label) for box in kept], int),
            np.array([box.ignored for box in kept], bool),
        )

    def subset(self, chosen: Ints | Mask) -> "Marked":
        return Marked(self.boxes[chosen], self.labels[chosen], self.ignored[chosen])

    @property
    def objects(self) -> "Marked":
        return self.subset(~self.ignored)

    def spares(self, boxes: Floats) -> Mask:
        """[boxes]: which lie mostly in an ignored one, and so are neither right nor wrong."""
        return np.asarray(share_inside(boxes, self.boxes[self.ignored]).max(1, initial=0) >= 0.5)


@dataclass(frozen=True)
class Detections:
    """Boxes that a model proposes in one picture."""

    boxes: Floats
    labels: Ints
    probabilities: Floats

    @classmethod
    def joined(cls, parts: Sequence["Detections"]) -> "Detections":
        return cls(
            np.concatenate([np.zeros((0, 4)), *(part.boxes for part in parts)]),
            np.concatenate([np.zeros(0, int), *(part.labels for part in parts)]),
            np.concatenate([np.zeros(0), *(part.probabilities for part in parts)]),
        )

    def __len__(self) -> int:
        return len(self.labels)

    def subset(self, chosen: Ints | Mask) -> "Detections":
        return Detections(self.boxes[chosen], self.labels[chosen], self.probabilities[chosen])

    def passing(self, thresholds: Floats) -> "Detections":
        return self.subset(self.probabilities >= thresholds[self.labels])

    def at_least(self, probability: float) -> "Detections":
        return self.subset(self.probabilities >= probability)

    def likeliest_first(self) -> "Detections":
        return self.subset(np.argsort(-self.probabilities, kind="stable"))


def sides(boxes: Floats) -> Floats:
    """[boxes, 2]: widths and heights."""
    return boxes[:, 2:] - boxes[:, :2]


def areas(boxes: Floats) -> Floats:
    return np.asarray(sides(boxes).prod(1))


def centres(boxes: Floats) -> Floats:
    return (boxes[:, 2:] + boxes[:, :2]) / 2


def _intersections(first: Floats, second: Floats) -> Floats:
    ends = np.minimum(first[:, None, 2:], second[None, :, 2:])
    spans = (ends - np.maximum(first[:, None, :2], second[None, :, :2])).clip(0)
    return np.asarray(spans[..., 0] * spans[..., 1])


def overlaps(first: Floats, second: Floats) -> Floats:
    """[first, second]: intersection over union."""
    shared = _intersections(first, second)
    return np.asarray(shared / (areas(first)[:, None] + areas(second) - shared))


def share_inside(first: Floats, second: Floats) -> Floats:
    """[first, second]: how much of each first box lies in each second one."""
    return np.asarray(_intersections(first, second) / areas(first)[:, None])


def within(boxes: Floats, size: Size) -> Floats:
    """Cut to the picture, and at least a pixel each way."""
    starts = boxes[:, :2].clip(0, np.array(size) - 1)
    return np.hstack([starts, boxes[:, 2:].clip(starts + 1, np.array(size))])


def flipped(boxes: Floats, size: Size) -> Floats:
    """As they lie in the picture's mirror image."""
    return np.asarray(boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [size[0], 0] * 2)


def jittered(boxes: Floats, spread: Floats | float, size: Size, rng: np.random.Generator) -> Floats:
    """Moved and resized at random, by about `spread` of their own sides."""
    shift, growth = rng.normal(size=(2, len(boxes), 2)) * np.reshape(spread, (-1, 1))
    half = sides(boxes) * np.exp(1.5 * growth) / 2
    middle = centres(boxes) + shift * sides(boxes)
    return within(np.hstack([middle - half, middle + half]), size)


def whole_pixels(boxes: Floats) -> Floats:
    """Halves all go up, so that no box loses its only pixel."""
    return np.asarray(np.floor(boxes + 0.5))


def edges_of(box: Floats) -> Edges:
    left, top, right, bottom = map(int, whole_pixels(box))
    return left, top, right, bottom
