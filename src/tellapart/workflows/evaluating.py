"""`evaluate`: a model's score on any labelled set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tellapart.errors import DataError, SettingError
from tellapart.learning.intervals import Dependence
from tellapart.learning.scoring import score
from tellapart.models.answering import TOP_SHOWN, prediction_from
from tellapart.models.file_head import FileHead
from tellapart.models.imagenet import spellings_of
from tellapart.models.metadata import STATUSES, Metadata
from tellapart.models.model import Model
from tellapart.models.naming import spelt_as
from tellapart.networks.runtime import check_device, check_device_name
from tellapart.photos.names import quoted
from tellapart.photos.sources import open_source
from tellapart.project.attributes import check_keys, values_by
from tellapart.project.grouping import find_groups
from tellapart.records.arrays import Ints
from tellapart.records.examined import Examined
from tellapart.records.experiments import Device
from tellapart.records.predictions import Evaluation, PredictionColumns, Predictions
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import Answers
from tellapart.records.samples import PhotoSet, Sample
from tellapart.records.scores import AnyScore
from tellapart.records.search import SearchEvaluation
from tellapart.searching.windows import Asked
from tellapart.workflows.behind import other_names
from tellapart.workflows.loading import load
from tellapart.workflows.searching.evaluating import evaluate_on_boxes, refuse_report_by
from tellapart.workflows.searching.running import Windows, asked_for
from tellapart.workflows.settings import Names, PathLike, names, source_options
from tellapart.workflows.unseen import unseen_photos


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
    window: Windows | None = None,
    stride: int | None = None,
    exact: bool = False,
    device: Device = "auto",
    progress: Progress = no_progress,
) -> Evaluation | SearchEvaluation:
    """Score a project's model, or a model file, on a labelled set.

    Photos that the project trained on, and copies of them, are left out. Scoring its sealed photos
    counts as opening the test set. On boxes, the pictures are searched, with `window`, `stride` and
    `exact` as for `search`. Without those, a model of whole photos passes over a table's boxes.
    """
    check_device_name(device)
    check_device(device)
    loaded, asked = load(model), asked_for(window, stride)
    options = source_options(root, label_column, path_column, tag_column)
    searches = bool(loaded.metadata.search or exact or asked != Asked())
    photo_set = open_source(Path(source), replace(options, boxes=searches), progress)
    check_keys(photo_set.samples, (*names(group_by), *names(report_by)))
    if photo_set.has_boxes:
        refuse_report_by(names(report_by))
        return evaluate_on_boxes(
            loaded, photo_set, asked=asked, exact=exact, group_by=names(group_by), progress=progress
        )
    if exact or asked != Asked():
        raise SettingError(f"--window, --stride and --exact are for boxes, and '{source}' has none.")
    metadata = loaded.metadata
    samples, unknown, notes = in_the_models_terms(photo_set, loaded, progress)
    with unseen_photos(loaded, samples, metadata.classes, device, progress) as unseen:
        if not unseen.photos.truth(metadata.classes).any():
            why = "the project trained on them" if unseen.trained_on else "none can be read and has a label"
            raise DataError(f"No photo in '{source}' can be scored, since {why}: give other labelled photos.")
        result, predictions = _score(
            unseen.photos, unseen.copies, loaded.file, metadata, names(group_by), names(report_by)
        )
        look, about_photos = unseen.count_look()
    return Evaluation(
        score=result,
        predictions=predictions,
        trained_on=unseen.trained_on,
        unknown_labels=unknown,
        look=look,
        skipped=(*photo_set.skipped, *unseen.skipped),
        notes=(*photo_set.notes, *notes, *about_photos),
    )


def in_the_models_terms(
    photo_set: PhotoSet, model: Model, progress: Progress
) -> tuple[list[Sample], dict[str, int], list[str]]:
    """The samples with labels spelt as the model spells them, and the labels that it does not know."""
    metadata = model.metadata
    if photo_set.task == "tags" and metadata.task == "classes":
        raise DataError(
            "This set has tags, but the model gives one class a photo: name a column of classes with "
            "--label-column."
        )
    spellings = spellings_of(metadata.classes) | other_names(model, progress)
    spelt = spelt_as(photo_set.names, spellings, metadata.classes)
    unknown = Counter(label for sample in photo_set.samples for label in sample.labels if label not in spelt)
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
