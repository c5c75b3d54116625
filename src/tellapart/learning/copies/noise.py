"""Telling a copy from a fixed camera's next frame: only the copy has the same sensor noise."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from tellapart.learning.blocks import chunks
from tellapart.learning.copies.pixels import Pairs
from tellapart.records.arrays import Floats, Ints, Pixels

_BLOCK_SIDE = 4
_QUIET_SHARE = 0.4
_SAME_LEVEL = 3
_PAIRS_PER_BATCH = 64


@dataclass(frozen=True, kw_only=True)
class Noise:
    """One entry a pair. Noise is read in the quietest part of the picture."""

    shared: Floats
    """A correlation: near 0 for two frames, and up to 0.5 for copies."""
    level: Floats
    """The deviation of the fine difference between the first picture and other photos, in levels."""
    detail: Floats
    """The deviation of the first picture's own fine detail. Where that is all noise, `level` is √2 of it."""


def still_shares(sketches: Pixels, rows: Ints, others: Ints) -> Floats:
    """[rows]: the share of each picture that is as bright as the same place in the other."""
    shares = np.empty(len(rows), np.float32)
    for batch in chunks(len(rows), _PAIRS_PER_BATCH):
        change = _blocks(sketches[rows[batch]]) - _blocks(sketches[others[batch]])
        shares[batch] = (np.abs(change.mean(axis=-2)) < _SAME_LEVEL).mean(axis=-1)
    return shares


def noise_of(sketches: Pixels, pairs: Pairs, others: Ints) -> Noise:
    """`others` [pairs, few] are rows of photos like the first of the pair, yet no copies of it.

    Taking one of them from the first and another from the second removes the scene, so what the two
    differences have in common is the pair's own noise. The least over all such choices is taken,
    since two of the others may be copies of each other.
    """
    measures = np.empty((3, len(pairs)), np.float32)
    one, another = np.transpose(list(permutations(range(1, 1 + others.shape[1]), 2)))
    for batch in chunks(len(pairs), _PAIRS_PER_BATCH):
        first, second = pairs[batch].of(sketches)
        rest = np.concatenate([second[:, None], sketches[others[batch]]], axis=1, dtype=np.float32)
        own, changes = _fine(first), _fine(rest - first[:, None])
        unrest = np.einsum("pijb,pijb->pb", changes[:, 1:], changes[:, 1:])
        quiet = unrest <= np.quantile(unrest, _QUIET_SHARE, axis=1, keepdims=True)
        weights = np.sqrt(quiet / (_BLOCK_SIDE**2 * quiet.sum(axis=1, keepdims=True)), dtype=np.float32)
        changes = (changes * weights[:, None, None]).reshape(*changes.shape[:2], -1)
        # The first picture is now zero, so (first − one)·(second − another) is one·another − one·second.
        gram = changes @ changes.transpose(0, 2, 1)
        common = gram[:, one, another] - gram[:, one, 0]
        second_spread = gram[:, :1, 0] + gram[:, another, another] - 2 * gram[:, another, 0]
        shared = common / np.sqrt(gram[:, one, one] * np.maximum(second_spread, 0) + 1e-3)
        detail = np.linalg.norm(own * weights[:, None], axis=(1, 2))
        measures[:, batch] = shared.min(axis=1), np.sqrt(gram[:, one, one].min(axis=1)), detail
    return Noise(shared=measures[0], level=measures[1], detail=measures[2])


def _fine(pictures: Floats) -> Floats:
    blocks = _blocks(pictures)
    blocks -= blocks.mean(axis=-2, keepdims=True)
    return blocks


def _blocks(pictures: Pixels | Floats) -> Floats:
    """[..., side, side] to [..., pixels of a block, blocks]"""
    *lead, side, _ = pictures.shape
    count = side // _BLOCK_SIDE
    split = pictures.reshape(-1, count, _BLOCK_SIDE, count, _BLOCK_SIDE).transpose(0, 2, 4, 1, 3)
    return np.ascontiguousarray(split, np.float32).reshape(*lead, _BLOCK_SIDE**2, count**2)
