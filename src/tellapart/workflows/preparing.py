"""The steps that training and auditing share: examine, split, correct and group."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from itertools import compress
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
from tellapart.models.recipes import MOST_PHOTOS_SURVEYED
from tellapart.networks.layout import uses_dinov2
from tellapart.photos.names import natural_key
from tellapart.project.corrections import Correction
from tellapart.project.database import Database
from tellapart.project.grouping import find_groups
from tellapart.project.sides import Sides, assign_sides
from tellapart.records.arrays import Ints, Mask
from tellapart.records.examined import Examined
from tellapart.records.findings import Finding
from tellapart.records.groups import Grouping
from tellapart.records.progress import Progress
from tellapart.records.runs import Settings
from tellapart.records.samples import PhotoSet, Skipped
from tellapart.workflows.correcting import Corrections, excluded_by, gather_corrections, relabel
from tellapart.workflows.examining import Examiner
from tellapart.workflows.region import check_one_frame_size
from tellapart.workflows.remembering import remembered_sides

_MOST_LOGITS = 240_000_000  # A run's are one value in SQLite, which takes up to a gigabyte.
_SETTLED_BY_A_DECISION = ("suspect_label", "off_topic", "poor_quality")
_UNSURVEYED = (
    f"With over {MOST_PHOTOS_SURVEYED:,} photos, only the default model groups look-alikes and "
    "checks labels. "
    "So this run held out known groups alone, which may flatter its score."
)


@dataclass(frozen=True, kw_only=True)
class SplitPhotos:
    """The readable photos that are not excluded, with their sides. Test photos keep the source's labels."""

    photos: Examined
    copies: Ints
    sides: Sides
    corrections: list[Correction | None]
    """Each photo's, whether applied or not."""
    relabelled: int
    excluded: int
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Prepared:
    photo_set: PhotoSet
    corrections: Corrections
    split: SplitPhotos
    training: Examined
    grouping: Grouping
    """Of the training photos alone, so that nothing about a test photo reaches the model."""
    development: Development
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]
    known_findings: tuple[Finding, ...] | None = None
    """Those of an earlier run on the same photos."""

    def findings(self, fit: Fit | None) -> tuple[Finding, ...]:
        task, split = self.development.task, self.split
        about_training = audit_photos(
            self.training,
            task=task,
            classes=self.development.classes,
            grouping=self.grouping,
            probabilities=probabilities_of(fit.similar.logits, task) if fit else None,
        )
        decided = {sample.path for sample in compress(split.photos.samples, split.corrections)}
        undecided = [
            finding
            for finding in about_training
            if not (finding.kind in _SETTLED_BY_A_DECISION and decided.issuperset(finding.paths))
        ]
        return ranked([*audit_sides(split.photos, split.copies, self.skipped), *undecided])


def prepare(
    photo_set: PhotoSet,
    examiner: Examiner,
    settings: Settings,
    database: Database | None,
    decisions: Path | None,
    progress: Progress,
    *,
    look_alikes: bool,
) -> Prepared:
    if look_alikes:  # Only training wants them, and only training keeps logits.
        _check_size(photo_set, settings)
    hashes = examiner.identify(photo_set.samples)
    corrections = gather_corrections(photo_set, hashes, database.corrections() if database else {}, decisions)
    with ThreadPoolExecutor(1) as meanwhile:
        # Building the network leaves a core idle. Modules say `import scipy`, which loads parts on first use.
        meanwhile.submit(import_module, "scipy.optimize")
        photos, unreadable = examiner.examine(photo_set.samples, hashes)
    if not photos:
        why = f" '{unreadable[0].path}' is one: {unreadable[0].reason}." if unreadable else ""
        raise DataError(f"None of the photos in '{photo_set.root}' can be used.{why}")

    progress("Finding copies and groups", 0, None)
    split = _split(photos, photo_set.names, corrections, database, settings)
    if not split.sides.train.any():
        raise DataError(
            f"Every photo in '{photo_set.root}' is a test photo or excluded: add some to learn from."
        )
    check_one_frame_size(settings.region, split.photos)
    skipped = (*photo_set.skipped, *unreadable)
    return develop(photo_set, corrections, split, settings, skipped, look_alikes=look_alikes)


def develop(
    photo_set: PhotoSet,
    corrections: Corrections,
    split: SplitPhotos,
    settings: Settings,
    skipped: tuple[Skipped, ...],
    *,
    look_alikes: bool,
) -> Prepared:
    """Groups the training side, and settles which labels can be learned."""
    training, copies = split.photos.subset(split.sides.train), split.copies[split.sides.train]
    labels = sorted(
        {*photo_set.names, *(label for s in training.samples for label in s.labels)}, key=natural_key
    )
    truth = training.truth(labels)
    grouping = find_groups(training, truth, copies, settings.group_by, look_alikes=look_alikes)
    learnable, label_notes = learnable_labels(photo_set.task, labels, truth, grouping.groups)
    fair = np.array([sample.scores for sample in training.samples])
    unsurveyed = [] if uses_dinov2(training.recipe) else [_UNSURVEYED]
    return Prepared(
        photo_set=photo_set,
        corrections=corrections,
        split=split,
        training=training,
        grouping=grouping,
        development=Development(
            task=photo_set.task,
            classes=tuple(compress(labels, learnable)),
            recipe=training.recipe,
            features=training.features,
            truth=truth[:, learnable],
            repeats=repeats(copies, truth),
            known=grouping.known,
            groups=grouping.groups,
            fair=None if fair.all() else fair,
        ),
        skipped=skipped,
        notes=(*photo_set.notes, *split.notes, *grouping.notes, *label_notes, *unsurveyed),
    )


def _check_size(photo_set: PhotoSet, settings: Settings) -> None:
    photos = sum(sample.split != "test" for sample in photo_set.samples)
    if photos == len(photo_set.samples):
        photos = round(photos * (1 - settings.test_fraction))
    if photos * len(photo_set.names) > _MOST_LOGITS:
        raise DataError(
            f"{photos:,} training photos times {len(photo_set.names):,} labels is over the limit of "
            f"{_MOST_LOGITS:,}: use fewer photos, or merge some labels."
        )


def _split(
    photos: Examined,
    labels: tuple[str, ...],
    corrections: Corrections,
    database: Database | None,
    settings: Settings,
) -> SplitPhotos:
    """Corrections mostly follow a model's opinion, so they neither choose nor change the test photos."""
    copies, remembered = find_copies(photos), remembered_sides(photos, database)
    found = corrections.of(photos)

    def sides_of(rows: Mask) -> Sides:
        some = photos.subset(rows)
        return assign_sides(
            some, some.truth(labels), labels, copies[rows], list(compress(remembered, rows)), settings
        )

    kept = np.ones(len(photos), bool)
    sides = sides_of(kept)
    held_back = sum(map(bool, compress(found, sides.test)))
    photos, changed = relabel(
        photos, [None if sealed else c for c, sealed in zip(found, sides.sealed, strict=True)]
    )
    kept = ~excluded_by(found) | sides.test
    if not kept.all() and any(sample.split == "test" for sample in compress(photos.samples, kept)):
        # Nothing is drawn here, and an excluded training photo no longer bars its copy.
        sides = sides_of(kept)
    else:
        sides = sides.subset(kept)

    relabelled, excluded, notes = int(changed[kept].sum()), int((~kept).sum()), list(sides.notes)
    if relabelled or excluded:
        notes.append(f"Your corrections relabel {relabelled:,} of the photos and exclude {excluded:,}.")
    if held_back:
        notes.append(
            f"So that no model's opinion shapes the test, corrections to sealed test photos ({held_back:,}) "
            "apply only to a --final run. If you are sure of one, change it in the source."
        )
    return SplitPhotos(
        photos=photos.subset(kept),
        copies=copies[kept],
        sides=sides,
        corrections=list(compress(found, kept)),
        relabelled=relabelled,
        excluded=excluded,
        notes=tuple(notes),
    )
