"""How far a photo is from everything that a model learned from."""

import numpy as np
import scipy

from tellapart.learning.blocks import batches
from tellapart.learning.partitions import members, with_untagged
from tellapart.records.arrays import Floats, Ints, Mask

_FAMILIAR_SHARE = 0.98
_ORDINARY_SHARE = 0.95
_UNRELATED_DISTANCE = 0.83
_TINY = 1e-12


def centres_of(tokens: Floats, truth: Mask) -> Floats:
    """[centres, width]: the mean direction of each class, and of the photos with no tag if there are any."""
    return _unit(_sums(_unit(tokens), _kinds(truth)))


def held_out_distances(tokens: Floats, truth: Mask, groups: Ints) -> Floats:
    """[photos]: the cosine distance to the nearest centre, with the photo's own group taken out."""
    tokens, kinds = _unit(tokens), _kinds(truth)
    sums, sizes = _sums(tokens, kinds), kinds.sum(0)
    centres, distances = _unit(sums).T, np.empty(len(tokens), tokens.dtype)
    for batch in batches(members(groups)):
        ends = np.cumsum([len(rows) for rows in batch[:-1]], dtype=int)
        products = np.split(tokens[np.concatenate(batch)] @ centres, ends)
        for rows, similarities in zip(batch, products, strict=True):
            touched = np.flatnonzero(kinds[rows].any(0))
            own = kinds[np.ix_(rows, touched)]
            others = _unit(sums[touched] - own.T @ tokens[rows])
            similarities[:, touched] = np.where(own.sum(0) < sizes[touched], tokens[rows] @ others.T, -1)
            distances[rows] = 1 - similarities.max(1)
    return distances


def unfamiliar_beyond(distances: Floats) -> float:
    """A few stray training photos would set the percentile themselves, and let anything pass.

    So it is capped where unrelated photos begin, unless the set's ordinary photos reach that far.
    """
    ordinary, familiar = np.quantile(distances, [_ORDINARY_SHARE, _FAMILIAR_SHARE], method="higher")
    return float(np.clip(_UNRELATED_DISTANCE, ordinary, familiar))


def _kinds(truth: Mask) -> Mask:
    kinds = with_untagged(truth)
    return kinds.compress(kinds.any(0), axis=1)


def _sums(tokens: Floats, kinds: Mask) -> Floats:
    return np.asarray(scipy.sparse.csr_array(kinds).T @ tokens)


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), _TINY)
    return unit
