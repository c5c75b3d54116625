"""Which pairs are worth comparing pixel by pixel."""

import numpy as np

from tellapart.learning.blocks import chunks
from tellapart.learning.copies.pixels import Pairs
from tellapart.learning.neighbours import nearest_rows
from tellapart.records.arrays import Floats, Ints, Pixels

_NEIGHBOURS = 24
_MOST_COPIES = 11
_YARDSTICKS = 5
_ALWAYS_TRIED = 4
_CLEARLY_NEARER = 0.7
_LEAST_CORRELATION = 0.35
_BEHIND_THE_OTHER_WAY_ROUND = 0.15


def neighbours_of(points: Floats) -> tuple[Ints, Floats]:
    """Rows and distances, both [photos, neighbours] and nearest first, among `points` of unit length."""
    rows = nearest_rows(points, min(_NEIGHBOURS, len(points) - 1))
    distances = np.concatenate(
        [
            np.linalg.norm(points[rows[chunk]] - points[chunk, None], axis=2)
            for chunk in chunks(len(rows), 256)
        ]
    )
    order = np.argsort(distances, axis=1, kind="stable")
    return np.take_along_axis(rows, order, axis=1), np.take_along_axis(distances, order, axis=1)


def layouts(swatches: Pixels) -> Floats:
    """[photos, width]: where light and colour lie, the same for a mirror image, as points of unit length."""
    return _on_a_sphere(np.concatenate([_layout(swatches[chunk]) for chunk in chunks(len(swatches))]))


def grains(sketches: Pixels) -> Floats:
    """[photos, width]: a scatter of single pixels, noise and all, as points of unit length."""
    return _on_a_sphere(sketches[:, 2::4, 2::4].reshape(len(sketches), -1).astype(np.float32))


def close_pairs(rows: Ints, distances: Floats, always: int = _ALWAYS_TRIED) -> Ints:
    """[pairs, 2]: each photo with its nearest few neighbours, and with any that stand out from the rest."""
    close = np.ones(rows.shape, bool)
    if rows.shape[1] > _MOST_COPIES:
        close[:, always:] = distances[:, always:] < _CLEARLY_NEARER * distances[:, -1:]
        close[:, _MOST_COPIES:] = False
    return np.column_stack([np.nonzero(close)[0], rows[close]])


def yardsticks(rows: Ints) -> Ints | None:
    """[photos, yardsticks]: neighbours too far down the list to be copies. None if the set is too small."""
    if rows.shape[1] < _MOST_COPIES + _YARDSTICKS:
        return None
    return rows[:, np.linspace(_MOST_COPIES, rows.shape[1] - 1, _YARDSTICKS).astype(int)]


def ways_round(swatches: Pixels, pairs: Ints) -> Pairs:
    """Each pair plain, mirrored, both in a row, or not at all, as far as their rough shapes allow."""
    correlations = np.empty((len(pairs), 2), np.float32)
    for chunk in chunks(len(pairs)):
        photos, places = np.unique(pairs[chunk], return_inverse=True)
        shapes = _shapes(swatches[photos])
        first, second = shapes[places.reshape(-1, 2).T]
        correlations[chunk, 0] = np.einsum("pij,pij->p", first, second)
        correlations[chunk, 1] = np.einsum("pij,pij->p", first, second[:, :, ::-1])
    best = correlations.max(axis=1, keepdims=True)
    kept, mirrored = np.nonzero(
        correlations >= np.maximum(best - _BEHIND_THE_OTHER_WAY_ROUND, _LEAST_CORRELATION)
    )
    return Pairs(pairs[kept, 0], pairs[kept, 1], mirrored.astype(bool))


def _on_a_sphere(points: Floats) -> Floats:
    """One more coordinate bends the points onto a sphere, where the largest product is the nearest point."""
    points -= points.mean(axis=0)
    radius = 2 * np.sqrt(np.einsum("ij,ij->", points, points) / len(points)) + 1e-3
    points = np.column_stack([points, np.full(len(points), radius, np.float32)])
    points /= np.sqrt(np.einsum("ij,ij->i", points, points))[:, None]
    return points


def _halved(pictures: Pixels | Floats) -> Floats:
    rows = pictures[:, ::2].astype(np.float32) + pictures[:, 1::2]
    halved: Floats = (rows[:, :, ::2] + rows[:, :, 1::2]) / 4
    return halved


def _layout(swatches: Pixels) -> Floats:
    small = _halved(swatches)
    left, right = small[:, :, :4], small[:, :, :3:-1]
    return np.concatenate([left + right, np.abs(left - right)], axis=1).reshape(len(small), -1)


def _shapes(swatches: Pixels) -> Floats:
    shapes = _halved(swatches) @ np.ones(3, np.float32)
    shapes -= shapes.mean(axis=(1, 2), keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=(1, 2), keepdims=True) + 1e-3
    return shapes
