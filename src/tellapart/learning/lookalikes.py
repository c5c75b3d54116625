"""Look-alike shots, found by Ward's clustering of features."""

import numpy as np

from tellapart.learning.lookalikes_blocks import similar_blocks
from tellapart.learning.partitions import members
from tellapart.records.arrays import FeatureRows, Floats, Ints

_FEWEST_CLUSTERS = 50
_PHOTOS_A_CLUSTER = 5
_BLOCK_ROWS = 1024


def look_alike_pairs(features: FeatureRows, columns: slice, known: Ints) -> Ints:
    """[pairs, 2]: rows whose groups should be joined, the most alike first."""
    wanted = len(set(known.tolist())) - max(_FEWEST_CLUSTERS, len(known) // _PHOTOS_A_CLUSTER)
    if wanted <= 0:
        return np.empty((0, 2), int)
    points = features.copy(columns)
    points -= points.mean(0)
    points /= np.maximum(points.std(0), 1e-5)
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-5)
    groups = members(known)
    centres = np.array([points[rows].mean(0) for rows in groups])
    sizes, firsts = np.array([len(rows) for rows in groups]), np.array([rows[0] for rows in groups])
    pairs, costs = [], []
    for block in similar_blocks(centres, _BLOCK_ROWS):
        block_pairs, block_costs = ward_merges(centres[block], sizes[block])
        pairs.append(firsts[block][block_pairs])
        costs.append(block_costs)
    return np.concatenate(pairs)[np.argsort(np.concatenate(costs), kind="stable")[:wanted]]


def ward_merges(centres: Floats, sizes: Ints) -> tuple[Ints, Floats]:
    """Every merge of Ward's tree: a row from each side [rows − 1, 2], and the variance that it adds.

    Two clusters that are each other's nearest stay so whatever else merges, so a round merges all such.
    """
    gram, weights, rows = centres @ centres.T, sizes.astype(centres.dtype), np.arange(len(centres))
    pairs, costs = [np.empty((0, 2), int)], [np.empty(0, centres.dtype)]
    while len(rows) > 1:
        lengths, here = gram.diagonal(), np.arange(len(rows))
        cost = (np.add.outer(lengths, lengths) - (gram + gram.T)) / np.add.outer(1 / weights, 1 / weights)
        np.fill_diagonal(cost, np.inf)
        nearest = cost.argmin(1)
        kept = np.flatnonzero((nearest[nearest] == here) & (here < nearest))
        gone = nearest[kept]
        pairs.append(np.column_stack([rows[kept], rows[gone]]))
        costs.append(cost[kept, gone])
        share = weights[gone] / (weights[kept] + weights[gone])
        gram[kept] += share[:, None] * (gram[gone] - gram[kept])
        gram[:, kept] += share * (gram[:, gone] - gram[:, kept])
        weights[kept] += weights[gone]
        left = np.delete(here, gone)
        gram, weights, rows = gram[left][:, left], weights[left], rows[left]
    return np.concatenate(pairs), np.concatenate(costs)
