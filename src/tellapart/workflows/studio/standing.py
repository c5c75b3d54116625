"""How every photo stands, given the decisions so far."""

from dataclasses import replace
from functools import cache, cached_property
from itertools import chain, compress

import numpy as np

from tellapart.errors import DataError
from tellapart.learning.asking import Guide
from tellapart.project.corrections import correction_for
from tellapart.project.folder import Project
from tellapart.project.ledger import Answer, Labels, renamed, renaming
from tellapart.records.arrays import Mask
from tellapart.records.samples import Sample
from tellapart.workflows.studio.history import History


class Standing:
    """Read afresh after each change, and never changed itself. Lists and masks have an entry for each row."""

    def __init__(self, project: Project, history: History) -> None:
        self.history, self.catalogue = history, history.catalogue
        self.renames, self.first_labels = project.ledger.renames(), project.ledger.labels()
        self.corrections, self.named = project.database.corrections(), project.ledger.classes()
        runs = {history.run and history.run.number, *(batch.sorted_by for batch in history.batches)}
        self._renames_since = {run: project.ledger.renames_since(run) for run in runs if run}
        photos, source = self.catalogue.photos, self.catalogue.holdings.source
        # Without its source, a project still has its classes.
        names = source.names if source else sorted({label for p in photos for label in p.sample.labels})
        now = renaming(names, self.renames)
        called = cache(lambda labels: renamed(labels, now))

        self.given: list[Labels | None] = [called(p.sample.labels) if p.in_source else None for p in photos]
        """The source's labels, or the first that a person gave."""
        self.excluded, self.passed, self.corrected = np.zeros((3, len(photos)), bool)
        self._read_first_labels()
        self.labels = list(self.given)
        self._read_corrections()
        self.labelled: Mask = np.array([labels is not None for labels in self.labels], bool)
        self.confirmed = self.corrected | (~self.catalogue.in_source & (self.labelled | self.excluded))
        self.kept: Mask = ~history.sealed & ~self.excluded
        # One that was excluded before it had a side must still be there to bring back.
        self.waiting: Mask = history.may_be_sealed & ~self.corrected
        self.hidden: Mask = history.sealed | self.waiting
        self.shown: Mask = self.kept & ~self.waiting
        self.open = self.catalogue.present & ~self.labelled & ~self.excluded & ~self.passed
        """Those that a question may be about, sealed or not."""
        self.usable = history.training & self.catalogue.present & ~self.excluded
        """Those that a model may pick."""
        self.askable = self.open & self.usable
        in_use = sorted(set(chain.from_iterable(filter(None, dict.fromkeys(self.labels)))))
        self.classes = tuple(dict.fromkeys([*now.values(), *self.named.values(), *in_use]))

    def row_of(self, photo_id: str) -> int:
        """The sealed photos of a source have no id, since nothing is ever asked about them."""
        row = self.catalogue.row_of.get(photo_id)
        if row is None or (self.hidden[row] and self.catalogue.in_source[row]):
            raise UnknownPhotoError("This project has no such photo: reload the page.")
        return row

    def as_given(self, row: int) -> Sample:
        """As a run's `PhotoSet` has it, which is how corrections know it."""
        return replace(self.catalogue.photos[row].sample, labels=self.given[row] or ())

    def called_now(self, labels: Labels, run: int | None) -> Labels:
        """What the labels of the current run, or of one that sorted a batch, are called today."""
        later = run and self._renames_since[run]
        return renamed(labels, renaming(labels, later)) if later else labels

    @cached_property
    def truth(self) -> Mask:
        """[rows, classes]"""
        kinds = {labels: kind for kind, labels in enumerate(dict.fromkeys([None, *self.labels]))}
        column = {name: index for index, name in enumerate(self.classes)}
        table = np.zeros((len(kinds), len(column)), bool)
        for labels, kind in kinds.items():
            table[kind, [column[label] for label in labels or ()]] = True
        return table.take(np.array([kinds[labels] for labels in self.labels], int), axis=0)

    @cached_property
    def guide(self) -> Guide:
        rows = np.flatnonzero(self.usable & self.labelled)
        return Guide(self.catalogue.points[rows], self.truth[rows], self.catalogue.task)

    def doubt_about(self, row: int) -> Answer | None:
        """A run's answer, if it was not accepted and may be asked about."""
        if row not in self.history.doubts or not self.askable[row]:
            return None
        number, answer = self.history.doubts[row]
        run = next(batch.sorted_by for batch in self.history.batches if batch.number == number)
        return answer._replace(labels=self.called_now(answer.labels, run))

    def guesses(self, rows: list[int]) -> dict[int, Labels]:
        """The guide's, for those of `rows` that are unlabelled and not sealed."""
        rows = [row for row in rows if self.usable[row] and not self.labelled[row]]
        if not rows or not self.guide.ready:
            return {}
        guesses = self.guide.guesses(self.catalogue.points[rows])
        return {row: tuple(compress(self.classes, guess)) for row, guess in zip(rows, guesses, strict=True)}

    def _read_first_labels(self) -> None:
        for content, (labels, exclude, _) in self.first_labels.items():
            for row in self.catalogue.rows_of.get(content, ()):
                if not self.catalogue.photos[row].in_source:
                    self.given[row], self.excluded[row] = labels, exclude
                    self.passed[row] = labels is None and not exclude

    def _read_corrections(self) -> None:
        for content in {key.content for key in self.corrections}:
            for row in self.catalogue.rows_of.get(content, ()):
                if self.given[row] is None or self.history.sealed[row]:
                    continue
                if correction := correction_for(self.as_given(row), content, self.corrections):
                    self.excluded[row], self.labels[row] = correction
                    self.corrected[row] = True


class UnknownPhotoError(DataError):
    """An id that is not, or is no longer, a photo's."""
