"""`train`: from a labelled set to a project with a model and a report."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tellapart.errors import SettingError
from tellapart.models.choice import check_can_run
from tellapart.models.labels import check_two_classes
from tellapart.models.ladder import model_name
from tellapart.networks.cache import Cache
from tellapart.project.attributes import check_keys
from tellapart.project.folder import check_out_folder, open_project
from tellapart.records.experiments import Device, SettingValue
from tellapart.records.framing import Fit
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import AnyRun, Effort
from tellapart.records.samples import SourceOptions
from tellapart.records.text import printable
from tellapart.workflows.cluster.addresses import address_of
from tellapart.workflows.collecting import is_itself, keep_source, open_for, source_of
from tellapart.workflows.inheriting import check_groups, current_choices, settle
from tellapart.workflows.settings import (
    Names,
    PathLike,
    catch_columns,
    check_settings,
    names,
    overridden,
    source_options,
)
from tellapart.workflows.workbench import Workbench


def train(
    source: PathLike,
    out: PathLike,
    *,
    effort: Effort | None = None,
    model: str | None = None,
    set: Mapping[str, SettingValue] | None = None,
    device: Device = "auto",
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
    classes: Names | None = None,
    boxes: bool | None = None,
    root: PathLike | None = None,
    label_column: str | None = None,
    path_column: Names | None = None,
    tag_column: Names | None = None,
    ray: bool | str | None = None,
    progress: Progress = no_progress,
) -> AnyRun:
    """Train on a labelled set, and write `model.onnx`, `report.html` and `project.db` into `out`.

    The options are those of `tellapart train`. One that is left out has its default from `Settings`
    or, for `group_by` and `boxes` and with `final`, the value that it had in the project's current run.
    With `out` itself as the source, the project is trained again as it was, on its photos as they are now.
    """
    started = time.perf_counter()
    asked = {
        "effort": effort,
        "model": None if model is None else model_name(model),
        "set": set or None,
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
    address = address_of(ray)
    check_out_folder(Path(out))
    with open_project(Path(out), progress, create=True) as project, Cache() as cache:
        before, options = current_choices(project)
        again, place = final or is_itself(project, Path(source)), source_of(project, Path(source))
        settings, notes = settle(asked, before, keep_all=again)
        check_settings(settings)
        check_can_run(settings, device)
        given = replace(source_options(root, label_column, path_column, tag_column), classes=names(classes))
        kept = options if again else SourceOptions(boxes=options.boxes)
        options = overridden(kept, vars(given) | {"boxes": boxes})
        photo_set = open_for(project, place, options, progress)
        if boxes is not None and boxes != photo_set.has_boxes:
            raise SettingError(
                f"'{source}' has no boxes: leave out --boxes."
                if boxes
                else f"'{source}' labels boxes, and no whole photos: leave out --no-boxes."
            )
        check_two_classes(photo_set.task, photo_set.names)
        check_groups(photo_set.samples, settings, asked=bool(group_by))
        check_keys(photo_set.samples, settings.report_by)
        catch_columns(settings.catch, photo_set.names)

        bench = Workbench(project, cache, progress, device, started, address)
        table = None if corrections is None else Path(corrections)
        name = printable(str(source if place == Path(source) else place or photo_set.root))
        if photo_set.has_boxes:
            from tellapart.workflows.searching.training import train_on_boxes

            run = train_on_boxes(
                bench,
                photo_set,
                settings,
                source=name,
                options=options,
                decisions=table,
                final=final,
                notes=notes,
            )
        else:
            # A final model is the one that was scored, whatever its options have come to mean since.
            number = project.current_number() if final and settings == before else 0
            chosen = project.database.run(number) if number else None
            survey, recipe = (chosen.survey, chosen.recipe) if chosen else (None, None)
            prepared = bench.prepare(photo_set, settings, table, survey)
            recorder = bench.learn(prepared, settings, recipe=recipe)
            recorded = recorder.ordinary(bench.next_number(), name, options)
            run = bench.publish(prepared, bench.finalised(recorder, recorded) if final else recorded, notes)
        keep_source(project, place, options, photo_set.task)
        return run
