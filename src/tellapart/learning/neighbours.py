"""Finding similar photos in time and memory that grow little faster than the set."""

import numpy as np

from tellapart.learning.blocks import chunks, similar_blocks
from tellapart.records.arrays import FeatureRows, Floats, Ints

SMALLEST_LENGTH = 1e-5
_SEARCH_BLOCK_ROWS = 2048
_SEARCHES = 3


class Directions:
    """Some columns of the features, standardised and scaled to unit length, made as they are asked for."""

    def __init__(self, features: FeatureRows, columns: slice) -> None:
        self._features, self._columns = features, columns
        parts, count = [features.subset(chunk) for chunk in chunks(len(features))], len(features)
        total = sum(part.copy(columns).sum(0, np.float64) for part in parts)
        self._centre = np.asarray(total / count, np.float32)
        variance = sum(((part.copy(columns) - self._centre) ** 2).sum(0) for part in parts) / count
        self._deviation = np.maximum(np.sqrt(variance), SMALLEST_LENGTH)
        self.width = len(self._centre)

    def __len__(self) -> int:
        return len(self._features)

    def of(self, rows: Ints | slice) -> Floats:
        """[rows, width]"""
        points = self._features.subset(rows).copy(self._columns)
        points -= self._centre
        points /= self._deviation
        return to_unit_length(points)


def to_unit_length(vectors: Floats) -> Floats:
    """Scales the last axis, in place. Zeros stay zeros."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    vectors /= np.maximum(lengths, SMALLEST_LENGTH)[..., None]
    return vectors


def nearest_rows(points: Floats, count: int) -> Ints:
    """[rows, count]: the other rows with the largest products, in no order. Approximate in large sets."""
    nearest = np.full((len(points), count), -1)
    closeness = np.full((len(points), count), -np.inf, np.float32)
    for seed in range(_SEARCHES if len(points) > _SEARCH_BLOCK_ROWS else 1):
        for block in similar_blocks(points, _SEARCH_BLOCK_ROWS, seed):
            here, found = points[block], nearest[block]
            products = here @ here.T
            np.fill_diagonal(products, -np.inf)
            places = np.searchsorted(block, found).clip(max=len(block) - 1)
            rows, slots = np.nonzero(block[places] == found)
            products[rows, places[rows, slots]] = -np.inf  # Found already.
            new = np.argpartition(products, -count)[:, -count:]
            both = np.hstack([closeness[block], np.take_along_axis(products, new, 1)])
            best = np.argpartition(both, -count)[:, -count:]
            closeness[block] = np.take_along_axis(both, best, 1)
            nearest[block] = np.take_along_axis(np.hstack([found, block[new]]), best, 1)
    return nearest
