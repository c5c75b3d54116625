"""Showing a network each photo a little differently every time."""

import numpy as np

from tellapart.models.plans import Augment
from tellapart.records.arrays import Pixels

_LARGEST_SHIFT = 1 / 16  # Of the side.


def augmented(photos: Pixels, augment: Augment, random: np.random.Generator) -> Pixels:
    """[photos, side, side, 3], each moved in its own way. A shift repeats the edge that it uncovers."""
    if augment == "none":
        return photos
    count, side = photos.shape[:2]
    reach = max(1, round(side * _LARGEST_SHIFT))
    rows, columns = np.clip(np.arange(side) + random.integers(-reach, reach + 1, (2, count, 1)), 0, side - 1)
    mirrored, upturned, transposed = random.random((3, count, 1)) < 0.5
    if augment in ("flip", "full"):
        columns = np.where(mirrored, columns[:, ::-1], columns)
    if augment == "full":
        rows = np.where(upturned, rows[:, ::-1], rows)
    sources = rows[:, :, None] * side + columns[:, None, :]
    if augment == "full":
        sources = np.where(transposed[:, None], sources.transpose(0, 2, 1), sources)
    starts = np.arange(count)[:, None, None] * side**2
    moved: Pixels = photos.reshape(-1, 3).take(starts + sources, axis=0)
    return moved
