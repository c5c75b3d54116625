"""Look-alike shots, found by Ward's clustering of features."""

import numpy as np

from tellapart.learning.blocks import chunks, similar_blocks
from tellapart.learning.neighbours import Directions
from tellapart.learning.partitions import members
from tellapart.records.arrays import FeatureRows, Floats, Ints

_FEWEST_CLUSTERS = 50
_PHOTOS_A_CLUSTER = 5
_BLOCK_GROUPS = 2048
_OUTLINE_WIDTH = 192
_TIE_BREAK = 1e-11


def look_alike_pairs(features: FeatureRows, columns: slice, known: Ints) -> Ints:
    """[pairs, 2]: rows whose groups should be joined, the most alike first.

    Clustering starts from the `known` groups. Clustering photos and then joining the two partitions
    would chain: one stray photo is enough to tie two large groups together.
    """
    groups = members(known)
    wanted = len(groups) - max(_FEWEST_CLUSTERS, len(known) // _PHOTOS_A_CLUSTER)
    if wanted <= 0:
        return np.empty((0, 2), int)
    groups.sort(key=lambda rows: int(rows[0]))  # So that the groups' numbers cannot matter.
    directions = Directions(features, columns)
    sizes, firsts = np.array([len(rows) for rows in groups]), np.array([rows[0] for rows in groups])
    pairs, costs = [], []
    for block in _blocks(directions, groups):
        block_pairs, block_costs = ward_merges(_centres(directions, [groups[g] for g in block]), sizes[block])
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
        lengths, here = gram.diagonal(), np.arange(len(rows), dtype=np.int32)
        cost = (np.add.outer(lengths, lengths) - (gram + gram.T)) / np.add.outer(1 / weights, 1 / weights)
        # Identical rows then pair off, where they would all choose the first and merge one a round.
        cost += np.bitwise_xor.outer(here, here).astype(np.float32) * _TIE_BREAK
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


def _blocks(directions: Directions, groups: list[Ints]) -> list[Ints]:
    """Sets of similar groups, each small enough to compare pair by pair."""
    if len(groups) <= _BLOCK_GROUPS:
        return [np.arange(len(groups))]
    projection = np.random.default_rng(0).standard_normal((directions.width, _OUTLINE_WIDTH), np.float32)
    outlines = [_centres(directions, groups[chunk]) @ projection for chunk in chunks(len(groups))]
    return list(similar_blocks(np.concatenate(outlines), _BLOCK_GROUPS))


def _centres(directions: Directions, groups: list[Ints]) -> Floats:
    """[groups, width]: each group's mean."""
    centres = directions.of(np.array([rows[0] for rows in groups]))
    for centre, rows in zip(centres, groups, strict=True):
        if len(rows) > 1:
            centre[:] = sum(directions.of(rows[chunk]).sum(0) for chunk in chunks(len(rows))) / len(rows)
    return centres
