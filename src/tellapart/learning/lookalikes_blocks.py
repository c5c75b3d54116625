"""Cutting a large set into blocks of similar photos, so that only those are compared pair by pair."""

from collections.abc import Iterator

import numpy as np

from tellapart.records.arrays import Floats, Ints

_ROWS_TO_FIND_A_DIRECTION = 512
_POWER_STEPS = 4


def similar_blocks(points: Floats, most_rows: int, seed: int = 0) -> Iterator[Ints]:
    """Rows of `points` [photos, dimensions] in blocks of at most `most_rows`, near ones mostly together.

    Another `seed` cuts in other places.
    """
    random = np.random.default_rng(seed)
    waiting: list[Ints] = [np.arange(len(points))]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= most_rows:
            yield np.sort(rows)
            continue
        sample = points[random.choice(rows, min(len(rows), _ROWS_TO_FIND_A_DIRECTION), replace=False)]
        sample = sample - sample.mean(0)
        direction = random.standard_normal(points.shape[1]).astype(points.dtype)
        for _ in range(_POWER_STEPS):
            direction = (sample @ direction) @ sample
            direction /= np.linalg.norm(direction) or 1
        along = np.concatenate([points[part] @ direction for part in np.array_split(rows, 16)])
        waiting += np.array_split(rows[np.argsort(along, kind="stable")], 2)
