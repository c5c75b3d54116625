"""The crop experiment on a labelled set."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PIL import Image

from tellapart.errors import DataError, UnreadablePhotoError
from tellapart.explaining.crop_scores import Outcome, flip_rates, furthest_falls, variant_scores
from tellapart.explaining.crop_trials import Trying
from tellapart.explaining.crops import region_notes
from tellapart.explaining.perturbing import VARIANTS, Varying
from tellapart.learning.intervals import Dependence
from tellapart.learning.partitions import numbered
from tellapart.models.model import Model
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.networks.runtime import in_streams
from tellapart.pages.crops import SMALL_SIDE_PX, render_set_crops
from tellapart.photos.reading import decode
from tellapart.photos.sources import open_source
from tellapart.photos.walking import is_project
from tellapart.project.attributes import check_keys
from tellapart.project.folder import open_project
from tellapart.records.crops import SetCrops
from tellapart.records.examined import truth_of
from tellapart.records.progress import Progress
from tellapart.records.samples import Sample, Skipped, SourceOptions
from tellapart.records.text import printable
from tellapart.wording import counted
from tellapart.workflows.cropping.choosing import Chooser, Trial, drawn
from tellapart.workflows.evaluating import in_the_models_terms
from tellapart.workflows.examining import Examiner
from tellapart.workflows.unseen import without_a_project
from tellapart.workflows.workbench import Workbench


def crop_set(
    model: Model,
    source: Path,
    options: SourceOptions,
    group_by: Sequence[str],
    count: int,
    seed: int,
    announce: Callable[[str], None],
    progress: Progress,
) -> tuple[SetCrops, Callable[[], str]]:
    """The result, and what renders its page."""
    photo_set = open_source(source, replace(options, boxes=bool(model.metadata.search)), progress)
    if photo_set.has_boxes:
        raise DataError(
            f"'{source}' has boxes, and `crops` needs a label for each whole photo: give class folders or "
            "one photo. `tellapart evaluate` scores boxes."
        )
    check_keys(photo_set.samples, group_by)
    samples, _, notes = in_the_models_terms(photo_set, model, progress)
    with ExitStack() as stack:  # The project is free again before the slow part.
        chooser = _chooser(model, stack, progress)
        if not chooser.bench:
            samples, note = without_a_project(samples)
            notes.append(note)
        candidates = chooser.candidates(samples)
        trials = chooser.checked(drawn(candidates, count, seed, model.task), group_by)
    if len(candidates) > count:
        kind = "class-balanced" if model.task == "classes" else "random"
        notes.append(
            f"This is a {kind} sample of {count:,} of {len(candidates):,} photos. "
            "--sample N or --sample all tries more."
        )
    if trials:
        announce(
            f"Trying {len(VARIANTS)} variants of {counted(len(trials), 'photo')} (of {len(candidates):,}): "
            f"up to {len(VARIANTS) * len(trials):,} predictions."
        )
    scored = list(_run(chooser, trials, seed, progress))
    if not scored:
        why = " ".join(chooser.notes()) or "None can be read."
        raise DataError(f"No photo in '{source}' can be scored: give other labelled photos. {why}")
    trials, outcomes = [trial for trial, _ in scored], [outcome for _, outcome in scored]
    if held_out := sum(trial.fold is not None for trial in trials):
        notes.append(f"Training photos ({held_out:,}) were each scored by a head that never saw their group.")
    dependence, truth = _dependence(trials), truth_of([trial.sample for trial in trials], model.classes)
    flipped, flips = flip_rates(outcomes, dependence)
    result = SetCrops(
        source=printable(str(source)),
        model=model.metadata.model,
        task=model.task,
        photos=len(trials),
        available=len(candidates),
        held_out=held_out,
        flipped=flipped,
        flips=flips,
        variants=variant_scores(outcomes, truth, dependence, model.task),
        falls=furthest_falls(outcomes),
        skipped=(*photo_set.skipped, *chooser.skipped),
        notes=(*photo_set.notes, *notes, *chooser.notes(), *region_notes(model.metadata)),
    )
    by_path = {trial.sample.path: trial.sample for trial in trials}
    return result, lambda: render_set_crops(result, lambda path: _small(by_path[path], model))


def _chooser(model: Model, stack: ExitStack, progress: Progress) -> Chooser:
    folder, metadata = model.path.parent, model.metadata
    project = stack.enter_context(open_project(folder, progress)) if is_project(folder) else None
    number, cache = project.number_of(model.path) if project else None, stack.enter_context(Cache())
    extractor = Extractor(metadata.framing, model.file, weights=metadata.weights, as_written=bool(number))
    examiner = Examiner(extractor, cache, progress)
    return Chooser(
        model, examiner, Workbench(project, cache, progress) if project and number else None, number or 0
    )


def _run(
    chooser: Chooser, trials: Sequence[Trial], seed: int, progress: Progress
) -> Iterator[tuple[Trial, Outcome]]:
    """Fold by fold, so that only one copy of the network is held."""
    model, heads, varying, done = chooser.model, chooser.heads, Varying(chooser.model), 0
    for fold in dict.fromkeys(trial.fold for trial in trials):
        file = heads.file(fold) if heads and fold is not None else model.file
        work = partial(_attempt, Trying(file, model.metadata, varying, seed))
        ours = [trial for trial in trials if trial.fold == fold]
        for trial, outcome in zip(ours, in_streams(work, ours), strict=True):
            progress("Trying variants", done := done + 1, len(trials))
            if isinstance(outcome, Skipped):
                chooser.skipped.append(outcome)
            else:
                yield trial, outcome


def _attempt(trying: Trying, trial: Trial) -> Outcome | Skipped:
    try:
        return trying.outcome(trial.sample)
    except UnreadablePhotoError as error:
        return Skipped(path=trial.sample.path, reason=error.reason)


def _dependence(trials: Sequence[Trial]) -> Dependence:
    return Dependence(
        groups=numbered((trial.fold is None, trial.group) for trial in trials),
        known=numbered((trial.fold is None, trial.known_group) for trial in trials),
        cross_validated=any(trial.fold is not None for trial in trials),
    )


def _small(sample: Sample, model: Model) -> Image.Image | None:
    with suppress(UnreadablePhotoError):
        return decode(sample, min_side_px=SMALL_SIDE_PX, white_level=model.metadata.framing.white_level).image
    return None
