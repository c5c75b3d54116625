"""The photos that a model may learn from and be chosen on. Test photos never get this far."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tellapart.learning.intervals import Dependence
from tellapart.learning.partitions import firsts, parts_per_class
from tellapart.learning.ridge import Ridge
from tellapart.learning.splits import assign_folds
from tellapart.networks.layout import emphasis, framing_columns, uses_dinov2
from tellapart.records.arrays import FeatureRows, Floats, Ints, Mask
from tellapart.records.framing import Recipe
from tellapart.records.samples import Task

_FOLDS = 5
_ROWS_FOR_A_DEVIATION = 2048
_NO_DEVIATION = 1e-12


@dataclass(frozen=True, kw_only=True)
class Development:
    task: Task
    classes: tuple[str, ...]
    recipe: Recipe
    features: FeatureRows
    truth: Mask
    repeats: Ints
    """Copies that agree on their labels."""
    known: Ints
    groups: Ints
    fair: Mask | None = None
    """The photos that may be scored, if not all may."""

    @cached_property
    def weights(self) -> Floats:
        return 1 / np.bincount(self.repeats)[self.repeats]

    @cached_property
    def scorable(self) -> Mask:
        """[classes]. With its only group held out, a class could never be recognised."""
        spread: Mask = parts_per_class(self.truth, self.groups) >= 2
        return spread if self.fair is None else spread & self.truth[self.fair].any(0)

    @cached_property
    def scored(self) -> Ints:
        """The rows that scores are computed on: each copy once, and no class that is not scorable."""
        rows = np.flatnonzero(
            ~self.truth[:, ~self.scorable].any(1) & (True if self.fair is None else self.fair)
        )
        return rows[firsts(self.repeats[rows])]

    @cached_property
    def has_look_alikes(self) -> bool:
        return not np.array_equal(self.known, self.groups)

    @cached_property
    def shares(self) -> Floats:
        return np.asarray(self.truth[firsts(self.repeats)].mean(0))

    def folds(self, seed: int, count: int = _FOLDS) -> Ints:
        return assign_folds(self.truth, self.groups, count, seed)

    def known_folds(self, seed: int) -> Ints:
        """Folds that keep only known groups together."""
        return assign_folds(self.truth, self.known, _FOLDS, seed)

    def sparable(self, fold: Mask) -> Mask:
        """The fold, less any class that would otherwise have no photo to learn from."""
        return fold & ~self.truth[:, ~self.truth[~fold].any(0)].any(1)

    def dependence(self, groups: Ints, rows: Ints | None = None) -> Dependence:
        """Of the scored rows, or of `rows`."""
        whole = Dependence(groups=groups, known=self.known, cross_validated=True)
        return whole.subset(self.scored if rows is None else rows)

    def ridges(self, rows: Ints | slice = slice(None)) -> Iterator[Ridge]:
        """One for each framing. They take much memory, so each is made as it is asked for."""
        features, truth, weights = self.features.subset(rows), self.truth[rows], self.weights[rows]
        for columns in framing_columns(self.recipe) if uses_dinov2(self.recipe) else [slice(0, None)]:
            yield Ridge(features, truth, self._emphasis[columns], weights, columns.start)

    @cached_property
    def _emphasis(self) -> Floats:
        if uses_dinov2(self.recipe):
            return emphasis(self.recipe)
        # Standardised in full, a channel that a ReLU all but silences would get a huge weight.
        some = self.features.subset(slice(None, None, 1 + len(self.features) // _ROWS_FOR_A_DEVIATION))
        deviations = some.copy().std(0) + _NO_DEVIATION
        return np.asarray(deviations / (deviations + deviations.mean()))
