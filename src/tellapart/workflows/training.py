"""`train`: from a labelled set to a project with a model and a report."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tellapart.auditing.decisions import write_decisions
from tellapart.errors import SettingError
from tellapart.models import fitting
from tellapart.models.labels import check_scorable, check_two_classes
from tellapart.models.recipes import recipe_for
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.photos.sources import open_source
from tellapart.project.attributes import check_keys
from tellapart.project.folder import Project, check_out_folder, open_project
from tellapart.project.layout import DECISIONS, MODEL, REPORT
from tellapart.project.stored import StoredRun
from tellapart.records.framing import Fit
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import AnyRun, Effort, Settings
from tellapart.records.text import printable
from tellapart.storage import replacing
from tellapart.workflows.examining import Examiner
from tellapart.workflows.inheriting import check_groups, current_choices, settle
from tellapart.workflows.preparing import prepare
from tellapart.workflows.recording import Recorder
from tellapart.workflows.region import region_fractions
from tellapart.workflows.reporting import report_of
from tellapart.workflows.settings import (
    Names,
    PathLike,
    catch_columns,
    check_settings,
    names,
    overridden,
    source_options,
)


def train(
    source: PathLike,
    out: PathLike,
    *,
    effort: Effort | None = None,
    test_fraction: float | None = None,
    seed: int | None = None,
    fit: Fit | None = None,
    size: int | None = None,
    region: Sequence[float] | None = None,
    white_level: float | None = None,
    group_by: Names | None = None,
    report_by: Names | None = None,
    accept_at: float | None = None,
    catch: Mapping[str, float] | None = None,
    corrections: PathLike | None = None,
    final: bool = False,
    root: PathLike | None = None,
    label_column: str | None = None,
    path_column: Names | None = None,
    tag_column: Names | None = None,
    progress: Progress = no_progress,
) -> AnyRun:
    """Train on a labelled set, and write `model.onnx`, `report.html` and `project.db` into `out`.

    The options are those of `tellapart train`. One that is left out has its default from `Settings`
    or, for `group_by` and with `final`, the value that it had in the project's current run.
    """
    started = time.perf_counter()
    asked = {
        "effort": effort,
        "test_fraction": test_fraction,
        "seed": seed,
        "fit": fit,
        "size": size,
        "region": None if region is None else tuple(map(float, region)),
        "white_level": white_level,
        "group_by": names(group_by),
        "report_by": names(report_by),
        "accept_at": accept_at,
        "catch": {label: float(recall) for label, recall in catch.items()} if catch else None,
    }
    check_settings(overridden(Settings(), asked))
    check_out_folder(Path(out))
    with open_project(Path(out), progress, create=True) as project, Cache() as cache:
        before, options = current_choices(project)
        settings, notes = settle(asked, before, keep_all=final)
        given = source_options(root, label_column, path_column, tag_column)
        options = overridden(options, vars(given)) if final else given
        photo_set = open_source(Path(source), options, progress)
        check_two_classes(photo_set.task, photo_set.names)
        check_groups(photo_set.samples, settings, asked=bool(group_by))
        check_keys(photo_set.samples, settings.report_by)
        catch_columns(settings.catch, photo_set.names)

        extractor = Extractor(recipe_for(settings, region_fractions(settings.region, photo_set.samples)))
        examiner = Examiner(extractor, cache, progress)
        table = None if corrections is None else Path(corrections)
        prepared = prepare(photo_set, examiner, settings, project.database, table, progress, look_alikes=True)
        development = prepared.development
        check_scorable(development, prepared.grouping.rules)
        targets = catch_columns(settings.catch, development.classes)
        if lone := [development.classes[column] for column in targets if not development.scorable[column]]:
            raise SettingError(
                f"--catch needs held-out photos of '{lone[0]}', but they are all in one group: add more."
            )

        progress("Fitting and scoring", 0, None)
        fitted = fitting.fit(development, accept_at=settings.accept_at, catch=targets, seed=settings.seed)
        recorder = Recorder(prepared, fitted, settings, extractor.network())
        stored, model_file = recorder.ordinary(
            project.database.last_number() + 1, printable(str(source)), options
        )
        validation = stored.validation
        assert validation
        if final:
            stored, model_file = recorder.final(
                _as_parent(stored, project), project.database.last_number() + 1
            )

        progress("Writing the model and the report", 0, None)
        decisions = write_decisions(project.folder / DECISIONS, stored.run.findings, photo_set.root)
        seconds = round(time.perf_counter() - started, 2)
        run = replace(
            stored.run,
            decisions=decisions.name,
            seconds=seconds,
            notes=(*notes, *stored.run.notes),
            earlier_looks=project.database.looks(),
        )
        # Both files are whole and the run is committed before either takes its place.
        with replacing(project.folder / REPORT) as report, replacing(project.folder / MODEL) as model:
            model.write_bytes(model_file)
            report.write_bytes(report_of(run, stored.samples, validation, examiner))
            project.database.add_corrections(prepared.corrections.new)
            project.database.add_run(replace(stored, run=run))
            project.database.add_likenesses(prepared.split.photos)
            project.database.commit()
        return run


def _as_parent(stored: StoredRun, project: Project) -> StoredRun:
    """The run that a final one inherits its scores from: an earlier one if it is the same, else this."""
    earlier = project.database.number_of_same(stored)
    if earlier is None:
        project.database.add_run(stored)
        return stored
    return replace(stored, run=replace(stored.run, number=earlier, test=project.database.run(earlier).test))
