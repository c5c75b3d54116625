"""`evaluate` and `test` on boxes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tellapart.errors import DataError, ProjectError, SettingError, UnreadablePhotoError
from tellapart.models.assembly import assemble, metadata_of
from tellapart.models.choice import frozen_extractor
from tellapart.models.head_storage import head_from_bytes
from tellapart.models.imagenet import spellings_of
from tellapart.models.model import Model
from tellapart.models.naming import spelt_as
from tellapart.photos.names import quoted
from tellapart.photos.reading import content_hash
from tellapart.project.folder import Project
from tellapart.project.grouping import find_groups
from tellapart.project.layout import MODEL
from tellapart.records.arrays import Ints
from tellapart.records.progress import Progress
from tellapart.records.samples import PhotoSet, Sample
from tellapart.records.scores import MeasuredOn
from tellapart.records.search import Search, SearchEvaluation, SearchScore
from tellapart.searching.boxes import Marked
from tellapart.searching.scoring import score_search
from tellapart.searching.searcher import Searcher
from tellapart.searching.windows import Asked
from tellapart.workflows.searching.hunting import Hunt
from tellapart.workflows.searching.pictures import with_boxes_placed
from tellapart.workflows.unseen import unseen_photos


def evaluate_on_boxes(
    model: Model,
    photo_set: PhotoSet,
    *,
    asked: Asked,
    exact: bool,
    group_by: Sequence[str],
    progress: Progress,
) -> SearchEvaluation:
    searcher = Searcher(lambda: model.file, model.metadata, exact=exact)
    samples, notes = _in_the_models_terms(photo_set, searcher.classes)
    with unseen_photos(model, samples, photo_set.names, "cpu", progress) as unseen:
        pictures, kept, faults, doubts = with_boxes_placed(unseen.photos)
        score = None
        if len(pictures):
            groups = find_groups(
                pictures, pictures.truth(photo_set.names), unseen.copies[kept], group_by
            ).groups
            hunt = Hunt(searcher, asked, model.metadata.framing.white_level, progress)
            score, search = _search_and_score(searcher, hunt, pictures.samples, groups, "evaluation")
        if score is None:
            raise DataError(
                f"No picture that is new to the model has a usable box of {quoted(searcher.classes)}: give "
                "other pictures."
            )
        look, about_looks = unseen.count_look()
    return SearchEvaluation(
        score=score,
        search=search,
        trained_on=unseen.trained_on,
        look=look,
        skipped=(*photo_set.skipped, *unseen.skipped, *faults),
        notes=(*photo_set.notes, *notes, *doubts, *search.notes, *about_looks),
    )


def refuse_report_by(keys: Sequence[str]) -> None:
    if keys:
        raise SettingError("--report-by is for whole photos: evaluate each part of the boxes by itself.")


def _in_the_models_terms(photo_set: PhotoSet, classes: Sequence[str]) -> tuple[list[Sample], list[str]]:
    """The pictures with their boxes spelt as the model spells them, and a note on labels that it lacks."""
    spelt = spelt_as(photo_set.names, spellings_of(classes), classes)
    samples = [
        replace(
            sample, boxes=tuple(replace(b, label=spelt.get(b.label, b.label)) for b in sample.boxes or ())
        )
        for sample in photo_set.samples
    ]
    unknown = Counter(box.label for s in samples for box in s.boxes or () if box.label not in classes)
    note = f"The model does not look for {quoted(list(unknown))}: those boxes count as background."
    return samples, [note] if unknown else []


def _search_and_score(
    searcher: Searcher, hunt: Hunt, pictures: Sequence[Sample], groups: Ints, measured_on: MeasuredOn
) -> tuple[SearchScore | None, Search]:
    hunt.add(pictures)
    sweeps = list(hunt.sweeps())
    search = hunt.result([searcher.record(path, sweep) for path, sweep in sweeps])
    if search.skipped:
        raise UnreadablePhotoError(search.skipped[0].path, search.skipped[0].reason)
    score = score_search(
        [sweep.objects for _, sweep in sweeps],
        [Marked.of(sample.boxes or (), searcher.classes) for sample in pictures],
        classes=searcher.classes,
        thresholds=searcher.thresholds,
        groups=groups,
        measured_on=measured_on,
    )
    return score, search


def score_sealed(project: Project, tested: int, progress: Progress) -> SearchScore:
    """Searches a run's sealed pictures. Training never does, so only an opening pays for it."""
    database = project.database
    run, stored = database.run(tested), database.pictures(tested)
    sealed = [picture for picture in stored if picture.side == "test"]
    pictures = [picture.sample(database.root(tested)) for picture in sealed]
    for picture, sample in zip(sealed, pictures, strict=True):
        if not sample.file.exists() or content_hash(sample) != picture.content:
            raise ProjectError(
                f"The sealed picture '{sample.path}' has moved or changed: put it back, or run "
                "`tellapart train` on its new place."
            )
    head = head_from_bytes(database.head(tested), run)

    def read_model() -> bytes:
        if project.chosen_number() == tested:
            return (project.folder / MODEL).read_bytes()
        return assemble(run, head, frozen_extractor(run.recipe))

    searcher = Searcher(read_model, metadata_of(run, head))
    hunt = Hunt(searcher, Asked(), run.recipe.white_level, progress)
    score, _ = _search_and_score(searcher, hunt, pictures, np.array([one.group for one in sealed]), "test")
    if score is None:
        raise ProjectError(
            f"No sealed picture has a box of {quoted(searcher.classes)}, so there is nothing to find: score "
            "the model on other marked pictures with `tellapart evaluate`."
        )
    return score
