"""From an open project to everything that its tour shows."""

from collections.abc import Callable, Sequence

from tellapart.errors import ProjectError, WeightsError
from tellapart.explaining.heatmaps import heatmap_model
from tellapart.models.head_storage import head_from_bytes
from tellapart.models.templates import class_templates
from tellapart.networks.layout import uses_dinov2
from tellapart.networks.npm import ONNXRUNTIME_WEB, locate_package
from tellapart.pages.embedding import reading_options
from tellapart.pages.experiments import experiments_of
from tellapart.pages.tour.contents import Contents, Role, Runs, Searched
from tellapart.records.runs import AnyRun
from tellapart.workflows.comparing import climb
from tellapart.workflows.preparing import Prepared
from tellapart.workflows.repeating import prepare_again
from tellapart.workflows.reporting import rewrite_report
from tellapart.workflows.standings import Entrant, compare_runs, comparison_around
from tellapart.workflows.touring import overview, rungs
from tellapart.workflows.touring.casting import Cast
from tellapart.workflows.touring.following import follow
from tellapart.workflows.workbench import Workbench

_CAN_GO_WITHOUT: tuple[Role, ...] = ("scratch", "default")
_UNSURVEYED = "Look-alikes were not grouped, which may flatter the scores, and labels were not audited."


def complete_ladder(
    bench: Workbench, own: AnyRun, announce: Callable[[str], None]
) -> tuple[Prepared, Runs, list[str], list[str]]:
    """The photos, a run for each role, the models that had to be trained, and notes."""
    database = bench.project.database
    workload = rungs.Workload.of([stored.sample for stored in database.samples(own.number)])
    wanted, notes = rungs.lacking(rungs.runs_in_log(database, own), workload.photos)
    if wanted:
        announce(rungs.forecast(wanted, workload))
    prepared = prepare_again(bench, own.number)
    ladder = [rungs.rung_settings(role, own, workload) for role in wanted]
    notes += climb(bench, prepared, own, ladder, strict=False)
    runs = rungs.runs_in_log(database, own)
    if absent := [model for role, model in rungs.MODELS.items() if role not in (*runs, *_CAN_GO_WITHOUT)]:
        raise ProjectError(" ".join([f"A tour needs {absent[0]}, which could not be trained.", *notes]))
    trained = [rungs.MODELS[role] for role in wanted if role in runs]
    if trained and (chosen := bench.project.chosen_number()):
        rewrite_report(bench.project, chosen, bench.cache)
    if not uses_dinov2(own.survey):
        notes.append(_UNSURVEYED)
    usual, epochs = workload.epochs()
    if epochs < usual and "scratch" in runs and runs["scratch"].settings.set == {"epochs": epochs}:
        notes.append(f"To save time, the network from scratch trained for {epochs} epochs, not {usual}.")
    return prepared, runs, trained, notes


def gather(
    bench: Workbench,
    prepared: Prepared,
    own: AnyRun,
    runs: Runs,
    cast: Cast,
    searched: Searched,
    notes: Sequence[str],
) -> Contents:
    database, linear, scratch = bench.project.database, runs["linear"], runs.get("scratch")
    training = database.training_samples(own.number)
    followed, anatomies = follow(cast, runs, bench.progress)
    portable, runtime_notes = _portable(cast, list(anatomies))
    compared = {run.number: run for run in (own, *(runs[role] for role in anatomies))}
    return Contents(
        runs=runs,
        own=own,
        thumbnail=overview.thumbnails(training, own, database, bench.cache),
        examples=overview.class_examples(prepared.training.samples),
        groups=overview.some_groups(prepared),
        findings=overview.findings_among(own, training),
        followed=followed,
        plane=overview.colour_plane(cast, prepared),
        anatomies=anatomies,
        experiments=experiments_of(
            comparison_around(Entrant.of(database, own.number), database, None),
            [],
            class_templates(head_from_bytes(database.head(linear.number), linear), linear),
        ),
        scratch_less_pretrained=compare_runs(database, scratch.number, runs["pretrained"].number)
        if scratch
        else None,
        searched=searched,
        marked=[overview.marked(run, database, bench.cache) for run in compared.values()],
        portable=portable,
        reading={role: reading_options(cast.models[role].metadata) for role in portable},
        notes=(*notes, *runtime_notes),
    )


def _portable(cast: Cast, roles: list[Role]) -> tuple[dict[Role, bytes], list[str]]:
    try:
        locate_package(ONNXRUNTIME_WEB)
    except WeightsError as error:
        return {}, [f"The last chapter cannot run models in the browser. {error}"]
    return {role: heatmap_model(cast.models[role]) or cast.models[role].file for role in roles}, []
