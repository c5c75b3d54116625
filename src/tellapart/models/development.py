"""The photos that a model may learn from and be chosen on. Test photos never get this far."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tellapart.learning.intervals import Dependence
from tellapart.learning.partitions import firsts, parts_per_class
from tellapart.learning.ridge import Ridge
from tellapart.networks.layout import emphasis
from tellapart.records.arrays import FeatureRows, Floats, Ints, Mask
from tellapart.records.framing import Recipe
from tellapart.records.samples import Task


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

    @cached_property
    def weights(self) -> Floats:
        return 1 / np.bincount(self.repeats)[self.repeats]

    @cached_property
    def scorable(self) -> Mask:
        """[classes]. With its only group held out, a class could never be recognised."""
        return parts_per_class(self.truth, self.groups) >= 2

    @cached_property
    def scored(self) -> Ints:
        """The rows that scores are computed on: each copy once, and no class that is not scorable."""
        return np.flatnonzero(firsts(self.repeats) & ~self.truth[:, ~self.scorable].any(1))

    @cached_property
    def shares(self) -> Floats:
        return np.asarray(self.truth[firsts(self.repeats)].mean(0))

    def dependence(self, groups: Ints) -> Dependence:
        """Of the scored rows."""
        return Dependence(groups=groups, known=self.known, cross_validated=True).subset(self.scored)

    def ridge(self, rows: Ints | slice = slice(None)) -> Ridge:
        return Ridge(self.features.subset(rows), self.truth[rows], emphasis(self.recipe), self.weights[rows])
