"""Partitions of photos: arrays in which photos with the same entry belong together."""

from collections.abc import Hashable, Iterable

import numpy as np

from tellapart.records.arrays import Ints, Mask


def numbered(values: Iterable[Hashable]) -> Ints:
    """Equal values get equal numbers, from 0 in order of appearance. Each None stands alone."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(object() if v is None else v, len(numbers)) for v in values], int)


def members(partition: Ints) -> list[Ints]:
    """The rows of each part."""
    order = np.argsort(partition, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(partition[order])) + 1) if len(order) else []


def join(first: Ints, *others: Ints) -> Ints:
    """The finest partition that keeps together whatever any of these does, numbered from 0."""
    joined = numbered(first.tolist())
    parents = list(range(len(joined)))

    def root(part: int) -> int:
        while parents[part] != part:
            parents[part] = part = parents[parents[part]]
        return part

    for other in others:
        met: dict[int, int] = {}
        for part, link in zip(joined.tolist(), other.tolist(), strict=True):
            parents[root(part)] = root(met.setdefault(link, part))
    return numbered(map(root, joined.tolist()))


def parts_per_class(truth: Mask, partition: Ints) -> Ints:
    """[classes]: over how many parts each class is spread."""
    rows, classes = np.nonzero(truth)
    pairs = np.unique(partition[rows] * truth.shape[1] + classes)
    return np.bincount(pairs % truth.shape[1], minlength=truth.shape[1])


def firsts(partition: Ints) -> Mask:
    """The first photo of each part."""
    mask = np.zeros(len(partition), bool)
    mask[np.unique(partition, return_index=True)[1]] = True
    return mask


def repeats(copies: Ints, truth: Mask) -> Ints:
    """Copies that also agree on their labels. These say nothing new, so together they count as one."""
    return numbered(zip(copies.tolist(), map(bytes, np.packbits(truth, axis=1)), strict=True))


def with_untagged(truth: Mask) -> Mask:
    """[photos, classes + 1]: photos with no tag are a kind of their own, in the last column."""
    return np.column_stack([truth, ~truth.any(1)])
