"""Exact nearest neighbours, and their vote."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product
from threading import Lock
from typing import Any, Literal, TypeAlias

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray

from tellapart.errors import DataError
from tellapart.learning.blocks import chunks
from tellapart.learning.partitions import members
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.progress import Progress, no_progress

Metric: TypeAlias = Literal["l1", "l2"]
Points: TypeAlias = NDArray[np.number[Any]]
"""[rows, width], uint8 or float32. Distances between uint8 rows are exact."""

# A block's queries stay in the processor's cache while its examples stream past.
_QUERIES_PER_BLOCK = 128
_EXAMPLES_PER_BLOCK = 2048
_LARGEST_BONUS_IN_VOTES = 0.1


def nearest(
    examples: Points, queries: Points, k: int, metric: Metric, progress: Progress = no_progress
) -> Ints:
    """[queries, k]: rows of `examples`, nearest first. Equal distances go to the earlier example.

    So the first columns are the answer for every smaller `k`.
    """
    blocks = _blocks(np.arange(len(queries)), np.arange(len(examples)))
    return _search(examples, queries, blocks, k, metric, progress, both_ways=False)


def nearest_outside_fold(
    points: Points, folds: Ints, k: int, metric: Metric, progress: Progress = no_progress
) -> Ints:
    """[points, k]: as `nearest`, for each row among the rows of the other folds."""
    blocks = [block for one, other in combinations(members(folds), 2) for block in _blocks(one, other)]
    return _search(points, points, blocks, k, metric, progress, both_ways=True)


def vote_shares(neighbours: Ints, truth: Mask) -> Floats:
    """[photos, classes]: each class's share of the votes, plus the bonus of its nearest voter.

    `neighbours` is [photos, k], nearest first, and `truth` is [examples, classes].
    """
    k = neighbours.shape[1]
    shares = np.empty((len(neighbours), truth.shape[1]), np.float32)
    for chunk in chunks(len(neighbours), _QUERIES_PER_BLOCK):
        votes = truth[neighbours[chunk]]
        shares[chunk] = votes.sum(1, np.float32) / k + (votes * tie_bonuses(k)[:, None]).max(1)
    return shares


def tie_bonuses(k: int) -> Floats:
    """[k], falling with rank: a tied vote goes to the class with the nearest neighbour."""
    return (np.arange(k, 0, -1) / k * _LARGEST_BONUS_IN_VOTES / k).astype(np.float32)


def _blocks(query_rows: Ints, example_rows: Ints) -> list[tuple[Ints, Ints]]:
    across = [query_rows[chunk].astype(np.int64) for chunk in chunks(len(query_rows), _QUERIES_PER_BLOCK)]
    down = [example_rows[chunk].astype(np.int64) for chunk in chunks(len(example_rows), _EXAMPLES_PER_BLOCK)]
    return list(product(across, down))


def _search(
    examples: Points,
    queries: Points,
    blocks: list[tuple[Ints, Ints]],
    k: int,
    metric: Metric,
    progress: Progress,
    *,
    both_ways: bool,
) -> Ints:
    """With `both_ways`, the queries are the examples, and each distance serves both of its rows."""
    from tellapart.learning.nearest_kernel import distance_loop, keeping_loop

    # The compiled loops check no bounds.
    if examples.shape[1] != queries.shape[1] or examples.dtype != queries.dtype:
        raise ValueError("Examples and queries must have the same width and type.")
    dtype = np.dtype(np.uint8 if examples.dtype == np.uint8 else np.float32)
    examples = np.ascontiguousarray(examples, dtype)
    queries = examples if both_ways else np.ascontiguousarray(queries, dtype)
    measure, keep = distance_loop(dtype, metric == "l2"), keeping_loop()
    best, neighbours = np.full((len(queries), k), np.inf), np.full((len(queries), k), -1, np.int64)
    keeping = Lock()

    def search_block(block: tuple[Ints, Ints]) -> None:
        query_rows, example_rows = block
        distances = np.zeros((len(example_rows), len(query_rows)))
        measure(queries, query_rows, examples, example_rows, distances)
        with keeping:
            keep(distances, query_rows, example_rows, best, neighbours)
            if both_ways:
                keep(distances.T, example_rows, query_rows, best, neighbours)

    pool = ThreadPoolExecutor(cpu_count())
    try:
        for done, _ in enumerate(pool.map(search_block, blocks), 1):
            progress("Finding neighbours", done, len(blocks))
    finally:
        pool.shutdown(cancel_futures=True)
    if (neighbours < 0).any():
        raise DataError(f"Some photos have fewer than {k} others to be compared with. Choose a smaller k.")
    return neighbours
