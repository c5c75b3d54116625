"""The steps that training and auditing share: correct, examine, split and group."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tellapart.auditing.checks import audit_photos, audit_sides, ranked
from tellapart.auditing.copies import find_copies
from tellapart.errors import DataError
from tellapart.learning.calibration import probabilities_of
from tellapart.learning.partitions import repeats
from tellapart.models.development import Development
from tellapart.models.fitting import Fit
from tellapart.models.labels import learnable_labels
from tellapart.photos.names import natural_key
from tellapart.project.database import Database
from tellapart.project.grouping import find_groups
from tellapart.project.sides import Sides, assign_sides, remembered_sides
from tellapart.records.arrays import Ints
from tellapart.records.examined import Examined
from tellapart.records.findings import Finding
from tellapart.records.groups import Grouping
from tellapart.records.progress import Progress
from tellapart.records.runs import Settings
from tellapart.records.samples import PhotoSet, Skipped
from tellapart.workflows.correcting import Corrected, correct
from tellapart.workflows.examining import Examiner
from tellapart.workflows.region import check_one_frame_size

_SETTLED_BY_A_DECISION = ("suspect_label", "off_topic", "poor_quality")


@dataclass(frozen=True, kw_only=True)
class Prepared:
    photo_set: PhotoSet
    corrected: Corrected
    photos: Examined
    """Every readable photo that is not excluded."""
    copies: Ints
    sides: Sides
    training: Examined
    grouping: Grouping
    """Of the training photos alone, so that nothing about a test photo reaches the model."""
    development: Development
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]

    def findings(self, fit: Fit | None) -> tuple[Finding, ...]:
        task = self.development.task
        about_training = audit_photos(
            self.training,
            task=task,
            classes=self.development.classes,
            grouping=self.grouping,
            probabilities=probabilities_of(fit.similar.logits, task) if fit else None,
        )
        undecided = [
            finding
            for finding in about_training
            if not (
                finding.kind in _SETTLED_BY_A_DECISION
                and self.corrected.decided_paths.issuperset(finding.paths)
            )
        ]
        return ranked([*audit_sides(self.photos, self.copies, self.skipped), *undecided])


def prepare(
    photo_set: PhotoSet,
    examiner: Examiner,
    settings: Settings,
    database: Database | None,
    corrections: Path | None,
    progress: Progress,
    *,
    look_alikes: bool,
) -> Prepared:
    known_sides = database.sides() if database else {}
    hashes = examiner.identify(photo_set.samples)
    corrected = correct(
        photo_set, hashes, database.corrections() if database else {}, known_sides, corrections
    )
    photos, unreadable = examiner.examine(corrected.samples, corrected.hashes)
    if not photos:
        why = f" '{unreadable[0].path}' is one: {unreadable[0].reason}." if unreadable else ""
        raise DataError(f"None of the photos in '{photo_set.root}' can be used.{why}")
    check_one_frame_size(settings.region, photos)

    progress("Finding copies and groups", 0, None)
    labels = sorted(
        {*photo_set.names, *(label for s in photos.samples for label in s.labels)}, key=natural_key
    )
    copies, truth = find_copies(photos), photos.truth(labels)
    remembered = remembered_sides(photos, known_sides, database.contents_by_locator() if database else {})
    sides = assign_sides(photos, truth, labels, copies, remembered, settings)
    if not sides.train.any():
        raise DataError(f"Every photo in '{photo_set.root}' is a test photo: add some to learn from.")

    training, truth = photos.subset(sides.train), truth[sides.train]
    grouping = find_groups(training, truth, copies[sides.train], settings.group_by, look_alikes=look_alikes)
    learnable, label_notes = learnable_labels(photo_set.task, labels, truth, grouping.groups)
    return Prepared(
        photo_set=photo_set,
        corrected=corrected,
        photos=photos,
        copies=copies,
        sides=sides,
        training=training,
        grouping=grouping,
        development=Development(
            task=photo_set.task,
            classes=tuple(labels[column] for column in np.flatnonzero(learnable)),
            recipe=photos.recipe,
            features=training.features,
            truth=truth[:, learnable],
            repeats=repeats(copies[sides.train], truth),
            known=grouping.known,
            groups=grouping.groups,
        ),
        skipped=(*photo_set.skipped, *unreadable),
        notes=(*photo_set.notes, *corrected.notes, *sides.notes, *grouping.notes, *label_notes),
    )
