"""`compare`: the ladder of models on one project's photos and folds."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tellapart.errors import ProjectError, SettingError, StorageError, TellapartError
from tellapart.learning.calibration import probabilities_of
from tellapart.learning.comparing import headline
from tellapart.models.choice import check_can_run
from tellapart.models.fitting import refit
from tellapart.models.ladder import DEFAULT_MODEL, LADDER, model_name, rung_of
from tellapart.networks.cache import Cache
from tellapart.networks.runtime import check_device_name
from tellapart.pages.experiments import description
from tellapart.project.folder import open_project
from tellapart.records.arrays import Ints
from tellapart.records.experiments import Comparison, Device, SettingValue
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import AnyRun, Settings
from tellapart.wording import listed
from tellapart.workflows.preparing import Prepared
from tellapart.workflows.repeating import learn_again, prepare_again
from tellapart.workflows.reporting import rewrite_report
from tellapart.workflows.settings import Names, PathLike, names
from tellapart.workflows.standings import Entrant, comparison_around, rivals_of
from tellapart.workflows.workbench import Workbench

_MOST_SPLITS = 20
_WITHOUT_CATCH = (
    "--catch gives up score for recall, and a weak model gives up most. So the models are run without it, "
    "the project's own too."
)


def compare(
    project: PathLike,
    *,
    model: Names | None = None,
    splits: int | None = None,
    device: Device = "auto",
    progress: Progress = no_progress,
) -> Comparison:
    """Run every rung that the project lacks, or those named in `model`, on its current run's photos.

    The project's model stays as it is. With `splits`, each model is also trained and scored on that
    many different splits. The sealed test photos play no part.
    """
    if splits is not None and not 2 <= splits <= _MOST_SPLITS:
        raise SettingError(f"--splits is {splits}: give 2 to {_MOST_SPLITS}, such as 5.")
    check_device_name(device)
    wanted: list[tuple[str, dict[str, SettingValue]]] = [
        (model_name(name), {}) for name in names(model)
    ] or LADDER
    with open_project(Path(project), progress) as opened, Cache() as cache:
        database, chosen = opened.database, opened.chosen_number()
        if not database.last_number():
            raise ProjectError(f"'{project}' has no run yet: run `tellapart train` first.")
        own = Entrant.of(database, chosen or database.last_number())
        bench = Workbench(opened, cache, progress, device)
        prepared = prepare_again(bench, own.run.number)
        folds = _split_folds(prepared, own.run.settings.seed, splits) if splits else None
        ladder = [settings_for(name, given, own.run) for name, given in wanted]
        notes = climb(bench, prepared, own.run, ladder, strict=bool(model))
        if own.run.settings.catch:
            plain = replace(own.run.settings, catch={})
            notes += [*climb(bench, prepared, own.run, [plain], strict=False), _WITHOUT_CATCH]
        comparison = replace(comparison_around(own, database, chosen and own.run.number), notes=tuple(notes))
        if chosen:
            rewrite_report(opened, chosen, cache)
        return comparison if folds is None else _with_splits(comparison, bench, prepared, folds)


def settings_for(model: str, given: dict[str, SettingValue], base: AnyRun) -> Settings:
    """A rung with its own framing and no --catch, and otherwise as `base` was run."""
    settings = replace(
        base.settings, model=model, set=given, catch={}, size=None, fit=rung_of(model, given).fit
    )
    if model == DEFAULT_MODEL == base.settings.model:
        return replace(settings, size=base.settings.size, fit=base.settings.fit)
    return settings


def climb(
    bench: Workbench, prepared: Prepared, base: AnyRun, ladder: list[Settings], *, strict: bool
) -> list[str]:
    """Adds the runs that the log lacks. Unless `strict`, a rung that cannot run gives a note."""
    database, progress = bench.project.database, bench.progress
    done = [base.settings, *(rival.settings for rival in rivals_of(base, database))]
    failures: dict[str, list[str]] = {}
    for settings in ladder:
        if settings in done:
            continue
        bench.begin(_prefixed(progress, description(settings)))
        try:
            check_can_run(settings, bench.device)
            recorder = bench.learn(prepared, settings)
            bench.keep(
                recorder.ordinary(bench.next_number(), base.source, database.source_options(base.number))
            )
        except TellapartError as error:
            if strict or isinstance(error, StorageError | ProjectError):
                raise
            failures.setdefault(str(error), []).append(description(settings))
        done.append(settings)
    bench.begin(progress)
    return [f"Left out {listed(rungs)}. {reason}" for reason, rungs in failures.items()]


def _prefixed(progress: Progress, name: str) -> Progress:
    return lambda stage, done, total: progress(f"{name}: {stage[:1].lower()}{stage[1:]}", done, total)


def _split_folds(prepared: Prepared, seed: int, splits: int) -> Ints:
    folds = prepared.development.folds(seed, splits)
    if len(np.unique(folds)) < splits:
        raise SettingError(
            f"--splits is {splits}, but there are only {len(np.unique(folds))} groups: give fewer."
        )
    return folds


def _with_splits(comparison: Comparison, bench: Workbench, prepared: Prepared, folds: Ints) -> Comparison:
    progress, standings, notes = bench.progress, [], list(comparison.notes)
    for standing in comparison.standings:
        run = bench.project.database.run(standing.run)
        bench.begin(_prefixed(progress, standing.description))
        try:
            check_can_run(run.settings, bench.device)
            standings.append(replace(standing, splits=_split_scores(bench, prepared, run, folds)))
        except TellapartError as error:
            standings.append(standing)
            notes.append(f"No splits for {standing.description}. {error}")
    return replace(comparison, standings=tuple(standings), notes=tuple(notes))


def _split_scores(bench: Workbench, prepared: Prepared, run: AnyRun, folds: Ints) -> tuple[float, ...]:
    """Each fold's score, from a model with the run's settings that learned from the others."""
    recorder = learn_again(bench, prepared, run)
    development, scores = recorder.development, []
    for fold in np.unique(folds):
        held_out = development.sparable(folds == fold)
        rows = development.scored[held_out[development.scored]]
        if development.truth[rows].any():
            head, taught = refit(recorder.fit, development, held_out)
            answers = probabilities_of(head.scorer.scores(taught.features.subset(rows)), run.task, head.leans)
            scores.append(headline(answers, development.truth[rows], run.task)(np.arange(len(rows))))
    return tuple(scores)
