"""A stored run's photos, labels and sides, made ready to learn from again."""

from dataclasses import replace

import numpy as np

from tellapart.auditing.copies import find_copies
from tellapart.errors import ProjectError
from tellapart.models.head_storage import head_from_bytes
from tellapart.project.corrections import Correction
from tellapart.project.database import Database
from tellapart.project.sides import Sides
from tellapart.project.stored import StoredSample
from tellapart.records.examined import Examined
from tellapart.records.runs import AnyRun
from tellapart.records.samples import PhotoSet, Sample
from tellapart.workflows.correcting import Corrections
from tellapart.workflows.examining import Examiner
from tellapart.workflows.held_out import FoldHeads
from tellapart.workflows.preparing import Prepared, SplitPhotos, develop
from tellapart.workflows.recording import Recorder
from tellapart.workflows.workbench import Workbench


def prepare_again(bench: Workbench, number: int) -> Prepared:
    """Whatever has happened to the source since. For a final run, as its parent had them."""
    database, run = bench.project.database, bench.project.database.run(number)
    if run.search:
        raise ProjectError(
            f"Run {number} learned from boxes, and this works on whole photos only. To repeat it, or to try "
            "another model on the same pictures, run `tellapart train` on the boxes again, with --model."
        )
    parent = database.scored_run(number)
    stored = database.samples(parent.number)
    photos = _examined(bench.surveyor(run.survey), located_now(stored, database), stored, run)
    train, test = (np.array([sample.side == side for sample in stored]) for side in ("train", "test"))
    split = SplitPhotos(
        photos=photos,
        copies=find_copies(photos),
        sides=Sides(train=train, test=test, sealed=test, notes=()),
        corrections=_final_corrections(stored, database.samples(number))
        if run.inherited_from
        else [None] * len(stored),
        relabelled=parent.relabelled,
        excluded=parent.counts.excluded,
        notes=(),
    )
    photo_set = PhotoSet(root=database.root(number), task=run.task, names=run.classes, samples=photos.samples)
    prepared = develop(photo_set, Corrections({}, {}), split, run.settings, run.skipped, look_alikes=True)
    return replace(prepared, known_findings=parent.findings)


def fold_heads(bench: Workbench, number: int) -> FoldHeads:
    """For a stored run. Features come from the cache, and no network is trained again."""
    run = bench.project.database.scored_run(number)
    return learn_again(bench, prepare_again(bench, run.number), run).heads(run)


def learn_again(bench: Workbench, prepared: Prepared, run: AnyRun) -> Recorder:
    """A stored run's fit, on its own photos. A network that trained is taken as it was stored."""
    trained = head_from_bytes(bench.project.database.head(run.number), run) if run.training else None
    return bench.learn(prepared, run.settings, trained, run.recipe)


def located_now(stored: list[StoredSample], database: Database) -> list[Sample]:
    """Each sample with its file where `train` last found it, if it is no longer where it was."""
    moved = {sample.content for sample in stored if not sample.sample.file.exists()}
    now = {s.content: s.sample for s in database.samples(database.last_trained())} if moved else {}
    return [
        replace(s.sample, file=now[s.content].file, row=now[s.content].row)
        if s.content in moved and s.content in now
        else s.sample
        for s in stored
    ]


def _examined(examiner: Examiner, samples: list[Sample], stored: list[StoredSample], run: AnyRun) -> Examined:
    photos, lost = examiner.examine(samples, [sample.content for sample in stored])
    if lost:
        raise ProjectError(
            f"{len(lost):,} of the photos of run {run.number} cannot be read, such as '{lost[0].path}': "
            f"{lost[0].reason}. Put them back or, if they have moved, run `tellapart train` on "
            "their new place."
        )
    return photos


def _final_corrections(parent: list[StoredSample], final: list[StoredSample]) -> list[Correction | None]:
    return [
        Correction(after.side == "left_out", after.sample.labels)
        if after.side == "left_out" or after.sample.labels != before.sample.labels
        else None
        for before, after in zip(parent, final, strict=True)
    ]
