"""`runs`: a project's experiment log. Listing it, repeating a run, and going back to one."""

import hashlib
from pathlib import Path

import numpy as np

from tellapart.errors import ProjectError, SettingError
from tellapart.models.assembly import assemble
from tellapart.models.choice import check_can_run, frozen_extractor
from tellapart.models.head_storage import head_from_bytes
from tellapart.networks.cache import Cache
from tellapart.project.database import Database
from tellapart.project.folder import Project, open_project
from tellapart.records.experiments import Device
from tellapart.records.logbook import Logbook, Repeat
from tellapart.records.progress import Progress, no_progress
from tellapart.workflows.repeating import prepare_again
from tellapart.workflows.reporting import report_of
from tellapart.workflows.settings import PathLike
from tellapart.workflows.workbench import Workbench, installing


def runs(
    project: PathLike,
    *,
    again: int | None = None,
    use: int | None = None,
    device: Device = "auto",
    progress: Progress = no_progress,
) -> Logbook:
    """Every run of a project, oldest first.

    `again` first repeats that run, on the photos and labels that it had, and adds the result to the
    log. `use` first makes that run the project's model.
    """
    if again is not None and use is not None:
        raise SettingError("--again and --use are two steps: give one at a time.")
    with open_project(Path(project), progress) as opened:
        database, repeat = opened.database, None
        if again is not None:
            repeat = _repeat(opened, _known(again, database), device, progress)
        if use is not None:
            _use(opened, _known(use, database))
        listed = tuple(database.run(number) for number in range(1, database.last_number() + 1))
        return Logbook(runs=listed, chosen=opened.chosen_number(), repeat=repeat)


def _known(number: int, database: Database) -> int:
    if not 1 <= number <= database.last_number():
        raise ProjectError(f"There is no run {number}: give one from 1 to {database.last_number()}.")
    return number


def _repeat(project: Project, number: int, device: Device, progress: Progress) -> Repeat:
    database = project.database
    run = database.run(number)
    check_can_run(run.settings, device)
    with Cache() as cache:
        bench = Workbench(project, cache, progress, device)
        recorder = bench.learn(prepare_again(bench, number), run.settings, recipe=run.recipe)
        recorded = recorder.ordinary(bench.next_number(), run.source, database.source_options(number))
        if run.inherited_from:
            recorded = bench.finalised(recorder, recorded)
        repeated = bench.keep(recorded)
    before, after = (
        database.answers(each.inherited_from or each.number, "validation") for each in (run, repeated)
    )
    assert before and after
    same = np.array_equal(before.positions, after.positions) and np.allclose(
        before.logits, after.logits, atol=1e-4
    )
    return Repeat(original=number, run=repeated.number, same=bool(same))


def _use(project: Project, number: int) -> None:
    stored = project.database.stored(number)
    run, head = stored.run, head_from_bytes(stored.head, stored.run)
    extractor = frozen_extractor(run.recipe)
    if not head.network and extractor.weights != run.weights:
        raise ProjectError(
            f"The published weights of {run.settings.model} have changed since run {number}, so its head no "
            f"longer fits them: repeat it with --again {number}, and use the new run."
        )
    model_file = assemble(run, head, extractor)
    with Cache() as cache:
        report = report_of(stored, model_file, project.database, cache)
    with installing(project, model_file, report):
        project.database.choose(number, hashlib.sha256(model_file).hexdigest())
