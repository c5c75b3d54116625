"""Joining groups on a guess, without ever leaving a class with too little to learn from."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from tellapart.learning.partitions import numbered
from tellapart.records.arrays import Ints, Mask

_ALL_PHOTOS = -1


class LimitedGroups:
    """A partition that grows by joins, but by none that gathers over half of a class, or of all photos.

    A group that starts with most of a class, as a class of one photo does, may still take in others.
    """

    def __init__(self, start: Ints, copies: Ints, truth: Mask | None = None) -> None:
        """`start` keeps `copies` together, and those count once. Without `truth`, labels play no part."""
        self._start: list[int] = numbered(start.tolist()).tolist()
        self._parents = list(range(max(self._start, default=-1) + 1))
        group_of = dict(zip(copies.tolist(), self._start, strict=True))
        counted = {(picture, _ALL_PHOTOS) for picture in group_of}
        if truth is not None:
            rows, labels = np.nonzero(truth)
            counted.update(zip(copies[rows].tolist(), labels.tolist(), strict=True))
        self._totals = Counter(label for _, label in counted)
        self._held: list[dict[int, int]] = [{} for _ in self._parents]
        for picture, label in counted:
            held = self._held[group_of[picture]]
            held[label] = held.get(label, 0) + 1

    def try_join(self, rows: Iterable[int]) -> bool:
        """Joins the groups of these photos, all or none. True if they are now together."""
        kept, others = self._groups_of(rows)
        grown, crowded = self._outcome(kept, others)
        if crowded:
            return False
        self._held[kept].update(grown)
        for other in others:
            self._parents[other], self._held[other] = kept, {}
        return True

    def joinable(self, rows: Sequence[int]) -> list[int]:
        """These photos, less those whose groups hold a class that joining them all would crowd."""
        _, crowded = self._outcome(*self._groups_of(rows))
        return [row for row in rows if self._held[self._root(row)].keys().isdisjoint(crowded)]

    def partition(self) -> Ints:
        return numbered(map(self._root, range(len(self._start))))

    def _groups_of(self, rows: Iterable[int]) -> tuple[int, list[int]]:
        """The group with the most classes, which is the dearest to move, and the others."""
        kept, *others = sorted({self._root(row) for row in rows}, key=lambda root: -len(self._held[root]))
        return kept, others

    def _outcome(self, kept: int, others: list[int]) -> tuple[dict[int, int], set[int]]:
        """The counts that a join would change, and the classes that it would crowd."""
        grown: dict[int, int] = {}
        crowded = set()
        for other in others:
            for label, count in self._held[other].items():
                before = grown.get(label) or self._held[kept].get(label, 0)
                grown[label] = before + count
                if before and 2 * grown[label] > self._totals[label]:
                    crowded.add(label)
        return grown, crowded

    def _root(self, row: int) -> int:
        group = self._start[row]
        while self._parents[group] != group:
            self._parents[group] = self._parents[self._parents[group]]
            group = self._parents[group]
        return group
