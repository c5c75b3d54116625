"""`evaluate`: a model's score on any labelled set."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from tellapart.auditing.copies import find_copies
from tellapart.errors import DataError
from tellapart.learning.intervals import Dependence
from tellapart.learning.partitions import firsts, repeats
from tellapart.learning.scoring import score
from tellapart.models.answering import TOP_SHOWN, prediction_from
from tellapart.models.file_head import FileHead
from tellapart.models.imagenet import spellings_of
from tellapart.models.metadata import STATUSES, Metadata
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.networks.runtime import check_device, check_device_name
from tellapart.photos.names import name_key, quoted
from tellapart.photos.sources import open_source
from tellapart.photos.walking import is_project
from tellapart.project.attributes import check_keys, values_by
from tellapart.project.folder import open_project
from tellapart.project.grouping import find_groups
from tellapart.records.arrays import Ints
from tellapart.records.examined import Examined
from tellapart.records.experiments import Device
from tellapart.records.predictions import Evaluation, PredictionColumns, Predictions
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import Answers
from tellapart.records.samples import PhotoSet, Sample
from tellapart.records.scores import AnyScore
from tellapart.workflows.examining import Examiner
from tellapart.workflows.loading import load
from tellapart.workflows.remembering import Seen, recognise
from tellapart.workflows.settings import Names, PathLike, names, source_options


def evaluate(
    model: PathLike,
    source: PathLike,
    *,
    group_by: Names | None = None,
    report_by: Names | None = None,
    root: PathLike | None = None,
    label_column: str | None = None,
    path_column: Names | None = None,
    tag_column: Names | None = None,
    device: Device = "auto",
    progress: Progress = no_progress,
) -> Evaluation:
    """Score a project's model, or a model file, on a labelled set.

    Photos that the project trained on, and copies of them, are left out. Scoring its sealed photos
    counts as opening the test set.
    """
    check_device_name(device)
    check_device(device)
    loaded = load(model)
    metadata, path, model_file = loaded.metadata, loaded.path, loaded.path.read_bytes()
    del loaded
    photo_set = open_source(
        Path(source), source_options(root, label_column, path_column, tag_column), progress
    )
    check_keys(photo_set.samples, (*names(group_by), *names(report_by)))
    samples, unknown, notes = _in_the_models_terms(photo_set, metadata)

    with ExitStack() as stack:
        project = (
            stack.enter_context(open_project(path.parent, progress)) if is_project(path.parent) else None
        )
        number = project.number_of(path) if project else None
        if not number:
            samples, note = _without_a_project(samples)
            notes.append(note)
        extractor = Extractor(metadata.framing, model_file, weights=metadata.weights, device=device)
        examiner = Examiner(extractor, stack.enter_context(Cache()), progress)
        photos, skipped = examiner.examine(samples)
        copies, truth = find_copies(photos), photos.truth(metadata.classes)
        seen = (
            recognise(photos, copies, project.database, number)
            if project and number
            else Seen.nothing(photos)
        )

        rows = np.flatnonzero(firsts(repeats(copies, truth)) & ~seen.trained)
        if not truth[rows].any():
            why = "the project trained on them" if seen.trained.any() else "none can be read and has a label"
            raise DataError(f"No photo in '{source}' can be scored, since {why}: give other labelled photos.")
        result, predictions = _score(
            photos.subset(rows), copies[rows], model_file, metadata, names(group_by), names(report_by)
        )
        look = None
        if project and number and seen.sealed[rows].any():
            look = project.database.add_look(number)
            project.database.commit()
    return Evaluation(
        score=result,
        predictions=predictions,
        trained_on=int(seen.trained.sum()),
        unknown_labels=unknown,
        look=look,
        skipped=(*photo_set.skipped, *skipped),
        notes=(*photo_set.notes, *notes, *_what_was_scored(seen, rows, look)),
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


def _in_the_models_terms(
    photo_set: PhotoSet, metadata: Metadata
) -> tuple[list[Sample], dict[str, int], list[str]]:
    """The samples with labels spelt as the model spells them, and the labels that it does not know."""
    if photo_set.task == "tags" and metadata.task == "classes":
        raise DataError(
            "This set has tags, but the model gives one class a photo: name a column of classes with "
            "--label-column."
        )
    spellings = spellings_of(metadata.classes)
    spelt = {label: spellings.get(name_key(label)) for label in photo_set.names}
    unknown = Counter(label for sample in photo_set.samples for label in sample.labels if not spelt[label])
    if not any(spelt.values()):
        raise DataError(
            f"The model knows none of the labels {quoted(photo_set.names)}: name them as it does, "
            f"{quoted(metadata.classes)}."
        )
    samples = [replace(s, labels=tuple(filter(None, map(spelt.get, s.labels)))) for s in photo_set.samples]
    notes = [
        f"The model does not know {quoted(list(unknown))}, which {unknown.total():,} of the photos have; "
        "that is not scored."
    ]
    return (
        [s for s in samples if s.labels or metadata.task == "tags"],
        dict(unknown),
        notes if unknown else [],
    )


def _without_a_project(samples: list[Sample]) -> tuple[list[Sample], str]:
    unsure = "A model file alone cannot tell which photos it learned from"
    if test_side := [sample for sample in samples if sample.split == "test"]:
        return test_side, f"{unsure}, so only the source's test side is scored."
    return (
        samples,
        f"{unsure}. If any are here, the score is too high: give its project folder to leave them out.",
    )


def _score(
    photos: Examined,
    copies: Ints,
    model_file: bytes,
    metadata: Metadata,
    group_by: Sequence[str],
    report_by: Sequence[str],
) -> tuple[AnyScore, Predictions]:
    outputs = FileHead(model_file, holds_examples=metadata.holds_examples).run(photos.features)
    statuses = outputs.statuses
    answers = Answers(
        paths=tuple(sample.path for sample in photos.samples),
        truth=photos.truth(metadata.classes),
        probabilities=outputs.probabilities,
        unfamiliar=statuses == STATUSES.index("unfamiliar"),
    )
    grouping = find_groups(photos, answers.truth, copies, group_by)
    result = score(
        answers,
        Dependence(groups=grouping.groups, known=grouping.known, cross_validated=False),
        task=metadata.task,
        classes=metadata.classes,
        accept_at=metadata.thresholds.accept_at,
        measured_on="evaluation",
        slice_by={key: values_by(photos.samples, photos.headers, key) for key in report_by},
    )
    predictions = [
        prediction_from(
            probabilities, status, metadata, path=path, top=TOP_SHOWN, truth=np.flatnonzero(truth).tolist()
        )
        for probabilities, status, path, truth in zip(
            answers.probabilities, statuses, answers.paths, answers.truth, strict=True
        )
    ]
    return result, Predictions(
        predictions, PredictionColumns(task=metadata.task, classes=metadata.classes, truth=True)
    )
