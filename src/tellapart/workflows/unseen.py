"""Which of some labelled photos a model may fairly be scored on."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

import numpy as np

from tellapart.auditing.copies import find_copies
from tellapart.learning.partitions import firsts, repeats
from tellapart.models.model import Model
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.photos.walking import is_project
from tellapart.project.folder import Project, open_project
from tellapart.records.arrays import Ints
from tellapart.records.examined import Examined
from tellapart.records.experiments import Device
from tellapart.records.progress import Progress
from tellapart.records.samples import Sample, Skipped
from tellapart.workflows.examining import Examiner
from tellapart.workflows.remembering import Seen, recognise


@dataclass(frozen=True, kw_only=True)
class Unseen:
    photos: Examined
    """Those that the model did not learn from, each copy once."""
    copies: Ints
    skipped: list[Skipped]
    notes: list[str]
    seen: Seen
    """Of all the readable photos, among which these are `rows`."""
    rows: Ints
    project: Project | None
    number: int | None

    @property
    def trained_on(self) -> int:
        return int(self.seen.trained.sum())

    def count_look(self) -> tuple[int | None, list[str]]:
        """Once they are scored: which look at the test set that was, if it was one, and every note."""
        look = None
        if self.project and self.number and self.seen.sealed[self.rows].any():
            look = self.project.database.add_look(self.number)
            self.project.database.commit()
        return look, [*self.notes, *_what_was_scored(self.seen, self.rows, look)]


@contextmanager
def unseen_photos(
    model: Model, samples: list[Sample], labels: Sequence[str], device: Device, progress: Progress
) -> Iterator[Unseen]:
    """The model's project, if it has one, is open until the block ends."""
    folder, metadata, notes = model.path.parent, model.metadata, []
    with ExitStack() as stack:
        project = stack.enter_context(open_project(folder, progress)) if is_project(folder) else None
        number = project.number_of(model.path) if project else None
        if not number:
            samples, note = without_a_project(samples)
            notes.append(note)
        with Cache() as cache:
            extractor = Extractor(
                metadata.framing, model.file, weights=metadata.weights, device=device, as_written=bool(number)
            )
            photos, skipped = Examiner(extractor, cache, progress).examine(samples)
        copies = find_copies(photos)
        seen = _seen_by(project, number, photos, copies) if project and number else Seen.nothing(photos)
        rows = np.flatnonzero(firsts(repeats(copies, photos.truth(labels))) & ~seen.trained)
        yield Unseen(
            photos=photos.subset(rows),
            copies=copies[rows],
            skipped=skipped,
            notes=notes,
            seen=seen,
            rows=rows,
            project=project,
            number=number,
        )


def _seen_by(project: Project, number: int, photos: Examined, copies: Ints) -> Seen:
    seen, run = recognise(photos, copies, project.database, number), project.database.run(number)
    # The samples of a final run on boxes are crops, so they do not show that it used the sealed pictures.
    return replace(seen, trained=seen.trained | seen.sealed) if run.search and run.inherited_from else seen


def without_a_project(samples: list[Sample]) -> tuple[list[Sample], str]:
    unsure = "A model file alone cannot tell which photos it learned from"
    if test_side := [sample for sample in samples if sample.split == "test"]:
        return test_side, f"{unsure}, so only the source's test side is scored."
    return (
        samples,
        f"{unsure}. If any are here, the score is too high: give its project folder to leave them out.",
    )


def _what_was_scored(seen: Seen, rows: Ints, look: int | None) -> list[str]:
    again = "" if look == 1 else ", and is a second look at it"
    trained, related, sealed = seen.trained.sum(), seen.related[rows].sum(), seen.sealed[rows].sum()
    notes = [
        (trained, "Left out, because the project learned from them or from a copy: {:,} of the photos."),
        (
            (~seen.trained).sum() - len(rows),
            "Copies count once, so the score passes over {:,} of the photos.",
        ),
        (related, "In one of your groups with training photos, which may flatter the score: {:,} photos."),
        (sealed, f"These include sealed photos ({{:,}}), so this opened the test set{again}."),
    ]
    return [sentence.format(count) for count, sentence in notes if count]
