"""The crops that a classifier learns from: objects, and `no-target` from the background and near misses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.records.arrays import Floats, Ints
from tellapart.records.search import WindowGrid
from tellapart.searching.boxes import Detections, Marked, Size, jittered, overlaps, sides
from tellapart.searching.windows import shapes_of

BACKGROUND = -1
"""The label of a `no-target` crop."""
_HIT, _MISS = 0.55, 0.35


@dataclass(frozen=True, kw_only=True)
class Allowance:
    """How many crops a set gives. A frozen network pays for each, and one that trains needs many."""

    most_of_a_class: int
    least_of_a_class: int
    """Up to this, boxes are cut again, a little off, as windows will find them."""
    misses_an_object: float


@dataclass(frozen=True, kw_only=True)
class Crops:
    pictures: Ints
    boxes: Floats
    labels: Ints


def cut_crops(
    marked: Sequence[Marked],
    sizes: Sequence[Size],
    grids: Sequence[Sequence[WindowGrid]],
    allowance: Allowance,
    rng: np.random.Generator,
) -> Crops:
    objects = [picture.objects for picture in marked]
    owners = np.repeat(np.arange(len(marked)), [len(picture.boxes) for picture in objects])
    boxes, labels = (np.concatenate([vars(one)[name] for one in objects]) for name in ("boxes", "labels"))
    rows: list[tuple[int, Floats, int]] = []
    for label in np.unique(labels).tolist():
        own = rng.permutation(np.flatnonzero(labels == label))
        wanted = np.clip(len(own), allowance.least_of_a_class, allowance.most_of_a_class)
        for turn, index in enumerate(np.resize(own, wanted)):
            box = boxes[index] if turn < len(own) else _near(boxes[index], sizes[owners[index]], rng)
            rows.append((owners[index], box, label))
    hits = list(rows)
    for turn in range(max(round(allowance.misses_an_object * len(hits)), 10)):
        if turn % 2 and hits:
            picture, box, _ = hits[rng.integers(len(hits))]
            tried = jittered(np.tile(box, (20, 1)), 0.3, sizes[picture], rng)
        else:
            picture = int(rng.integers(len(marked)))
            tried = _anywhere(grids[picture], sizes[picture], rng)
        rows += [(picture, box, BACKGROUND) for box in tried[_misses(tried, marked[picture])][:1]]
    pictures, cut, given = map(np.array, zip(*rows, strict=True))
    return Crops(pictures=pictures, boxes=cut, labels=given)


def false_alarms(found: Sequence[Detections], marked: Sequence[Marked], most: int) -> Crops:
    """The likeliest detections that are on no object."""
    wrong = [one.subset(_misses(one.boxes, truth)) for one, truth in zip(found, marked, strict=True)]
    pictures, every = np.repeat(np.arange(len(wrong)), list(map(len, wrong))), Detections.joined(wrong)
    worst = np.argsort(-every.probabilities, kind="stable")[:most]
    return Crops(pictures=pictures[worst], boxes=every.boxes[worst], labels=np.full(len(worst), BACKGROUND))


def _misses(boxes: Floats, marked: Marked) -> Ints:
    missed = overlaps(boxes, marked.boxes).max(1, initial=0) < _MISS
    return np.flatnonzero(missed & ~marked.spares(boxes) & (sides(boxes).min(1, initial=np.inf) >= 2))


def _near(box: Floats, size: Size, rng: np.random.Generator) -> Floats:
    tried = np.vstack([jittered(np.tile(box, (10, 1)), 0.09, size, rng), box])
    return np.asarray(tried[(overlaps(tried, box[None])[:, 0] >= _HIT).argmax()])


def _anywhere(grids: Sequence[WindowGrid], size: Size, rng: np.random.Generator) -> Floats:
    shapes = rng.choice(shapes_of(grids), 20)
    return np.asarray(shapes + np.tile(rng.random((20, 2)) * (size - shapes[:, 2:]), 2))
