"""Finding the training photos that are most like some others."""

from collections.abc import Iterable

import numpy as np

from tellapart.learning.neighbours import to_unit_length
from tellapart.records.arrays import Floats, Ints


def most_alike(queries: Floats, batches: Iterable[tuple[Ints, Floats]], count: int) -> tuple[Ints, Floats]:
    """[queries, up to count]: the rows with the largest cosines, best first, and those cosines.

    Each batch is some rows' numbers and their features. Only one is held at a time.
    """
    queries = to_unit_length(queries.copy())
    rows: Ints = np.empty((len(queries), 0), int)
    cosines: Floats = np.empty((len(queries), 0), np.float32)
    for numbers, features in batches:
        rows = np.hstack([rows, np.tile(numbers, (len(queries), 1))])
        cosines = np.hstack([cosines, queries @ to_unit_length(features.copy()).T])
        best = np.argsort(-cosines, axis=1, kind="stable")[:, :count]
        rows, cosines = np.take_along_axis(rows, best, 1), np.take_along_axis(cosines, best, 1)
    return rows, cosines
