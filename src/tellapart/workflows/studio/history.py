"""What changes only with a run or a batch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tellapart.project.folder import Project
from tellapart.project.ledger import Answer, Arrival, Batch, known_sides
from tellapart.project.stored import StoredSample
from tellapart.records.arrays import Ints, Mask
from tellapart.records.findings import Finding
from tellapart.records.runs import AnyRun
from tellapart.workflows.inheriting import current_choices
from tellapart.workflows.studio.catalogue import Catalogue

DOUBTS = ("unsure", "unfamiliar")
REVIEWED = ("suspect_label", "conflict", "duplicate", "off_topic", "poor_quality")


@dataclass(frozen=True, kw_only=True, eq=False)
class History:
    catalogue: Catalogue
    run: AnyRun | None
    """The one whose file is model.onnx."""
    last_run: int
    samples: list[StoredSample]
    findings: list[tuple[Finding, list[int]]]
    """With the rows of their photos."""
    batches: list[Batch]
    arrivals: list[Arrival]
    training: Mask
    sealed: Mask
    """A photo that was added to the source since the last run is in neither."""
    may_be_sealed: Mask
    """Those of them that the next run could seal."""

    @cached_property
    def in_run(self) -> frozenset[str]:
        return frozenset(stored.content for stored in self.samples)

    @cached_property
    def doubts(self) -> dict[int, tuple[int, Answer]]:
        """By row: the batch and the answer, for each photo whose latest answer was not accepted."""
        latest = {a.content: (a.batch, a.answer) for a in self.arrivals if a.answer}
        return {
            row: (batch, answer)
            for content, (batch, answer) in latest.items()
            if answer.status in DOUBTS
            for row in self.catalogue.rows_of.get(content, ())
        }

    @cached_property
    def doubt_order(self) -> Ints:
        """The rows of `doubts`, the least sure first."""
        return np.array(sorted(self.doubts, key=lambda row: self.doubts[row][1].probability), int)

    @cached_property
    def statuses(self) -> dict[str, Mask]:
        """Which photos are unsure, and which unfamiliar."""
        masks = {status: np.zeros(len(self.sealed), bool) for status in DOUBTS}
        for row, (_, answer) in self.doubts.items():
            masks[answer.status][row] = True
        return masks

    @cached_property
    def members(self) -> dict[int, list[tuple[int, Answer | None]]]:
        """By batch: its photos' rows and answers, in the order of the draw."""
        members: dict[int, list[tuple[int, Answer | None]]] = {batch.number: [] for batch in self.batches}
        for arrival in self.arrivals:
            if rows := self.catalogue.rows_of.get(arrival.content):
                members[arrival.batch].append((rows[0], arrival.answer))
        return members


def history_of(project: Project, catalogue: Catalogue) -> History:
    number, sides = project.chosen_number(), known_sides(project.database)
    run = project.database.run(number) if number else None
    samples = project.database.samples(number) if number else []
    side = np.array([sides.get(photo.content, "") for photo in catalogue.photos], str)
    given_test = np.array([photo.sample.split == "test" for photo in catalogue.photos], bool)
    side = np.where((side == "") & given_test, "test", side)
    seals = _seals_new_photos(project) and not given_test.any()
    training, by_path = side == "train", {stored.path: stored for stored in samples}
    findings = [
        (finding, [row for row in _rows(finding, by_path, catalogue) if training[row]])
        for finding in (run.findings if run else ())
        if finding.kind in REVIEWED
    ]
    return History(
        catalogue=catalogue,
        run=run,
        last_run=project.database.last_number(),
        samples=samples,
        findings=findings,
        batches=project.ledger.batches(),
        arrivals=project.ledger.arrivals(),
        training=training,
        sealed=side == "test",
        may_be_sealed=(side == "") & catalogue.in_source & seals,
    )


def _seals_new_photos(project: Project) -> bool:
    """The studio may have been started with another --test-fraction than the last run had."""
    setup = project.ledger.setup()
    return bool(current_choices(project)[0].test_fraction or (setup and setup.settings.test_fraction))


def _rows(finding: Finding, by_path: dict[str, StoredSample], catalogue: Catalogue) -> list[int]:
    """A photo may have been renamed since. Identical files are then told apart by their order."""
    rows: list[int] = []
    for stored in filter(None, map(by_path.get, finding.paths)):
        free = [row for row in catalogue.rows_of.get(stored.content, ()) if row not in rows]
        same = [row for row in free if catalogue.photos[row].sample.locator == stored.sample.locator]
        rows += (same or free)[:1]
    return rows
