"""Heads that never saw a training photo's group, for asking new questions about that photo fairly."""

from dataclasses import dataclass

from tellapart.models.assembly import assemble
from tellapart.models.development import Development
from tellapart.models.fitting import Fit, refit
from tellapart.models.head import Head
from tellapart.networks.extractor import Extractor
from tellapart.records.arrays import Ints
from tellapart.records.examined import Examined
from tellapart.records.runs import AnyRun


@dataclass(frozen=True, kw_only=True)
class FoldHeads:
    run: AnyRun
    training: Examined
    """Every training photo, with the survey's features."""
    development: Development
    """The same photos, with the features that the run learned from."""
    fit: Fit
    extractor: Extractor

    @property
    def rows(self) -> Ints:
        """The photos that have such a head. For a network that trained, they are its one held-out fold."""
        return self.fit.scored

    def fold_of(self, row: int) -> int:
        return int(self.fit.folds[row])

    def head(self, fold: int) -> Head:
        if self.fit.held_out_by == "one_fold":
            return self.fit.head
        return refit(self.fit, self.development, self.development.sparable(self.fit.folds == fold))[0]

    def file(self, fold: int) -> bytes:
        """A whole model file with that head."""
        return assemble(self.run, self.head(fold), self.extractor)
