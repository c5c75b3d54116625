"""Putting a source's boxes into the pixels of their upright picture, once its size is known."""

import math
from collections.abc import Sequence
from dataclasses import replace

from tellapart.records.samples import FRACTIONS, Box, PhotoHeader, Sample, Skipped

_SAME_SHAPE = 0.02
_LEAST_SHARE_INSIDE = 0.25


def place_boxes(
    samples: Sequence[Sample], headers: Sequence[PhotoHeader]
) -> tuple[list[Sample | None], list[Skipped], list[str]]:
    """Each sample with its boxes cut to the picture, the boxes that are not in it, and notes.

    A picture that loses every box is None, since it is not known to be background.
    """
    placed: list[Sample | None] = []
    skipped, doubts = [], dict[str, dict[str, None]]()
    for sample, header in zip(samples, headers, strict=True):
        size, boxes = (header.width_px, header.height_px), []
        for box in sample.boxes or ():
            edges, doubt = _in_pixels(box, size)
            left, top, right, bottom = (min(max(e, 0), side) for e, side in zip(edges, size * 2, strict=True))
            whole = (edges[2] - edges[0]) * (edges[3] - edges[1])
            if (right - left) * (bottom - top) < _LEAST_SHARE_INSIDE * whole:
                problem = f"is outside the picture, which is {size[0]}×{size[1]}"
            elif min(right - left, bottom - top) < 1:
                problem = "is empty, being under a pixel across"
            else:
                boxes.append(replace(box, box_xyxy=(left, top, right, bottom), frame=None))
                if doubt:
                    doubts.setdefault(doubt, {})[sample.path] = None
                continue
            shown = ", ".join(f"{edge:g}" for edge in edges)
            skipped.append(Skipped(path=sample.path, reason=f"{box.origin} ({shown}) {problem}", row=box.row))
        labels = tuple(label for label in sample.labels if any(box.label == label for box in boxes))
        placed.append(
            replace(sample, boxes=tuple(boxes), labels=labels) if boxes or not sample.boxes else None
        )
    notes = [
        f"In {len(paths):,} of the pictures, such as '{next(iter(paths))}', {doubt}."
        for doubt, paths in doubts.items()
    ]
    return placed, skipped, notes


def _in_pixels(box: Box, size: tuple[int, int]) -> tuple[list[float], str | None]:
    """Its edges, and what had to be assumed."""
    edges, frame = list(box.box_xyxy), box.frame or size
    scaled = [edge * side / given for edge, side, given in zip(edges, size * 2, frame * 2, strict=True)]
    if frame == FRACTIONS:
        return scaled, None
    if frame == size:
        spills = min(edges) < -2 or edges[2] > size[0] + 2 or edges[3] > size[1] + 2
        return edges, "a box reaches outside the picture, and is cut to it" if spills else None
    if math.isclose(frame[0] / frame[1], size[0] / size[1], rel_tol=_SAME_SHAPE):
        return scaled, "the boxes were drawn at another size, and are scaled to fit"
    if frame == size[::-1]:
        return edges, (
            "the source gives the size before the photo is turned upright. Boxes are read in the upright "
            "frame, so check them in the report"
        )
    return edges, "the source gives a size that the picture does not have, which is passed over"
