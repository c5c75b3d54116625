"""Features cut down to a few directions, so that a person need not wait for anything done with them."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd

from tellapart.learning.neighbours import to_unit_length
from tellapart.learning.ridge import Linear
from tellapart.records.arrays import FeatureRows, Floats, Ints

_WIDTH = 192
_ROWS_TO_FIT = 2000
_SMALLEST_DEVIATION = 1e-5
_MOST_CLUSTERS = 48


def outlines(features: FeatureRows, emphasis: Floats, fitted_on: Ints) -> Floats:
    """[photos, width], unit length: the main directions of the rows `fitted_on`, weighted as in the head."""
    if len(fitted_on) < 2:
        return np.zeros((len(features), 1), np.float32)
    sample = features.subset(_some(fitted_on)).copy(slice(len(emphasis)))
    centre = sample.mean(0)
    scale = (emphasis / np.maximum(sample.std(0), _SMALLEST_DEVIATION)).astype(np.float32)
    width = min(_WIDTH, *sample.shape)
    directions = randomized_svd((sample - centre) * scale, width, n_iter=2, random_state=0)[2]
    projection = Linear(centre=centre, weights=(directions * scale).T, bias=np.zeros(width, np.float32))
    return to_unit_length(projection.scores(features))


def clusters(points: Floats, fitted_on: Ints) -> list[Ints]:
    """All rows, in clusters that suit the rows `fitted_on`: the fullest first, each from its centre out."""
    sample = np.unique(points[_some(fitted_on)], axis=0)
    count = min(round((len(fitted_on) / 2) ** 0.5), len(sample), _MOST_CLUSTERS)
    if count < 2:
        return [np.arange(len(points))]
    centres = KMeans(count, n_init=3, random_state=0).fit(sample).cluster_centers_
    likeness = points @ to_unit_length(centres).T
    nearest, order = likeness.argmax(1), np.argsort(-likeness.max(1), kind="stable")
    sizes = np.bincount(nearest[fitted_on], minlength=count)
    return [order[nearest[order] == cluster] for cluster in np.argsort(-sizes, kind="stable")]


def _some(rows: Ints) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(rows)[:_ROWS_TO_FIT])
