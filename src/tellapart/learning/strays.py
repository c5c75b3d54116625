"""Photos that are far from every class."""

import numpy as np

from tellapart.learning.blocks import chunks
from tellapart.records.arrays import Floats, Mask

_DOUBTFUL_SHARE = 0.1
_LEAST_DEVIATIONS = 2.5
_MEDIAN_TO_STANDARD_DEVIATION = 1.48
# In a set of near twins, a photo can be many deviations out and still show the same kind of thing.
_LEAST_DISTANCE = 0.55
# On one bench, even another object shares the background, so several times the usual distance will do.
_LEAST_DISTANCE_ON_ONE_BENCH = 0.35
_MANY_TIMES_USUAL = 7
_LEAST_LEAD_OVER_CLASSMATES = 0.15
_FEWEST_CLASSMATES = 5


def strays(points: Floats, kinds: Mask) -> tuple[Mask, Floats]:
    """Which of the unit-length `points` belong to none of the `kinds` [photos, kinds], and all distances.

    The distance is to the nearest kind's centre, so a wrong label does not make a stray. Nearest
    neighbours would miss strays that come several at a time.
    """
    distances = _distances(points, kinds, np.ones(len(points), bool))
    usual = _usual_for_its_kind(distances, kinds)
    # Strays pull their class's centre towards them, so the centres are found again without the doubtful.
    trusted = (distances <= np.quantile(distances, 1 - _DOUBTFUL_SHARE)) | (distances <= usual)
    distances = _distances(points, kinds, trusted)
    middle = np.median(distances)
    spread = _MEDIAN_TO_STANDARD_DEVIATION * np.median(np.abs(distances - middle))
    least = np.clip(_MANY_TIMES_USUAL * middle, _LEAST_DISTANCE_ON_ONE_BENCH, _LEAST_DISTANCE)
    far = distances > max(least, middle + _LEAST_DEVIATIONS * spread)
    # A class such as "other" is varied on purpose.
    return far & (distances > _usual_for_its_kind(distances, kinds) + _LEAST_LEAD_OVER_CLASSMATES), distances


def _distances(points: Floats, kinds: Mask, counted: Mask) -> Floats:
    """[photos]: the cosine distance to the nearest centre of the `counted` photos, itself left out."""
    sums = np.array([points[kind & counted].sum(axis=0) for kind in kinds.T])
    squares = np.einsum("ij,ij->i", sums, sums)
    distances = np.empty(len(points), np.float32)
    for chunk in chunks(len(points)):
        products, inside = points[chunk] @ sums.T, kinds[chunk] & counted[chunk, None]
        lengths = np.sqrt(np.maximum(squares - inside * (2 * products - 1), 0.01))
        distances[chunk] = 1 - ((products - inside) / lengths).max(axis=1)
    return distances


def _usual_for_its_kind(distances: Floats, kinds: Mask) -> Floats:
    """[photos]: the median of its classmates. Infinite where they are too few to say."""
    usual = np.full(len(distances), np.inf)
    for kind in kinds.T:
        rows = np.flatnonzero(kind)
        if len(rows) >= _FEWEST_CLASSMATES:
            usual[rows] = np.minimum(usual[rows], np.median(distances[rows]))
    return usual
