"""Cutting a large set into blocks of similar photos, so that only those are compared pair by pair."""

from collections.abc import Iterator

import numpy as np

from tellapart.records.arrays import Floats, Ints

_ROWS_PER_CHUNK = 1024
_ROWS_TO_FIND_A_CUT = 512
_STEPS_TO_FIND_A_CUT = 4


def chunks(count: int, size: int = _ROWS_PER_CHUNK) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, count, size))


def batches(groups: list[Ints], size: int = 2 * _ROWS_PER_CHUNK) -> Iterator[list[Ints]]:
    """Whole groups, gathered until a matrix product over them runs at full speed."""
    batch, rows = [], 0
    for group in groups:
        batch.append(group)
        rows += len(group)
        if rows >= size:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


def similar_blocks(points: Floats, most_rows: int, seed: int = 0) -> Iterator[Ints]:
    """Rows of `points` [photos, dimensions] in sorted blocks, near ones mostly together.

    A set of over `most_rows` is cut until no block is, and none has under a quarter of that.
    Another `seed` cuts in other places.
    """
    random = np.random.default_rng(seed)
    waiting: list[Ints] = [np.arange(len(points))]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= most_rows:
            yield np.sort(rows)
            continue
        sample = points[random.choice(rows, min(len(rows), _ROWS_TO_FIND_A_CUT), replace=False)]
        across, middle = _cut(sample, random)
        along = np.concatenate([points[rows[chunk]] @ across for chunk in chunks(len(rows))])
        below = np.clip(np.count_nonzero(along < middle), len(rows) // 4, len(rows) - len(rows) // 4)
        waiting += np.split(rows[np.argsort(along, kind="stable")], [below])


def _cut(sample: Floats, random: np.random.Generator) -> tuple[Floats, float]:
    """The plane between two means: unlike one at the median, it tends to pass between clusters."""
    across: Floats = np.asarray(random.standard_normal(sample.shape[1]), sample.dtype)
    middle = float(sample.mean(0) @ across)
    for _ in range(_STEPS_TO_FIND_A_CUT):
        below = sample @ across < middle
        if below.all() or not below.any():
            break
        low, high = sample[below].mean(0), sample[~below].mean(0)
        across, middle = high - low, float((high - low) @ (high + low)) / 2
    return across, middle
