"""The sizes and shapes of window that cover a set's boxes."""

from collections.abc import Sequence

import numpy as np

from tellapart.records.arrays import Floats
from tellapart.records.samples import PhotoHeader, Sample
from tellapart.records.search import SearchSettings, is_no_target
from tellapart.searching.boxes import Marked, Size, overlaps, sides
from tellapart.searching.tiles import root_area

_CLOSE_ENOUGH = 0.65
_MOST_SHAPES = 24
_MOST_BOXES = 2000
_FILLS_THE_FRAME = 0.55
_SMALLEST_PX = 8


def is_relative(marked: Sequence[Marked], sizes: Sequence[Size]) -> bool:
    """Whether objects' sizes follow their pictures', as in everyday photos, or are fixed, as on slides."""
    counts = [len(picture.objects.boxes) for picture in marked]
    shapes = np.concatenate([sides(picture.objects.boxes) for picture in marked])
    labels = np.concatenate([picture.objects.labels for picture in marked])
    pixels = np.log(shapes).mean(1)
    shares = pixels - np.log(np.repeat([root_area(size) for size in sizes], counts))

    def spread(values: Floats) -> float:
        return float(sum(values[labels == label].var() * (labels == label).sum() for label in set(labels)))

    fills = np.quantile(shares, 0.9) > np.log(_FILLS_THE_FRAME)
    return bool(fills or spread(shares) < 0.9 * spread(pixels) - 1e-6)


def window_shapes(
    marked: Sequence[Marked], sizes: Sequence[Size], *, relative: bool
) -> tuple[tuple[float, float], ...]:
    """Widths and heights, smallest first, such that nearly every box is close to one."""
    shapes = np.concatenate(
        [
            sides(picture.objects.boxes).clip(_SMALLEST_PX) / (root_area(size) if relative else 1)
            for picture, size in zip(marked, sizes, strict=True)
        ]
    )
    labels = np.concatenate([picture.objects.labels for picture in marked])
    return covering(shapes, 1 / np.bincount(labels)[labels])


def windows_of_crops(samples: Sequence[Sample], headers: Sequence[PhotoHeader]) -> SearchSettings | None:
    """For class folders with a `no-target` one: the sizes of the other folders' crops."""
    is_object = [not any(map(is_no_target, sample.labels)) for sample in samples]
    if all(is_object) or not any(is_object):
        return None
    shapes = np.array([(header.width_px, header.height_px) for header in headers], float)[is_object]
    return SearchSettings(windows=covering(shapes, np.ones(len(shapes))), relative=False, from_boxes=False)


def covering(shapes: Floats, weights: Floats) -> tuple[tuple[float, float], ...]:
    """Greedily: each shape that is taken is close to the most weight that none before it was."""
    some = np.linspace(0, len(shapes) - 1, min(len(shapes), _MOST_BOXES)).astype(int)
    shapes, left = shapes[some], weights[some] / weights[some].sum()
    # A stray click would otherwise set the finest scale, which decides how long a search takes.
    roots = np.sqrt(shapes.prod(1))
    order = np.argsort(roots)
    least = roots[order][np.searchsorted(left[order].cumsum(), 0.02)]
    shapes = shapes * np.maximum(least / roots, 1)[:, None]
    boxes = np.hstack([np.zeros_like(shapes), shapes])
    close = overlaps(boxes, boxes) >= _CLOSE_ENOUGH
    taken: list[Floats] = []
    while left.sum() > 0.005 and len(taken) < _MOST_SHAPES:
        members = close[(close @ left).argmax()] & (left > 0)
        taken.append(np.exp(np.log(shapes[members]).mean(0)))
        left = np.where(members, 0, left)
    return tuple((round(float(w), 4), round(float(h), 4)) for w, h in sorted(taken, key=np.prod))
