"""A new run on the labels so far, and how it stands to the one before."""

from dataclasses import replace

import numpy as np

from tellapart.errors import DataError
from tellapart.models.choice import check_can_run
from tellapart.pages.experiments import difference_text
from tellapart.pages.sentences import measure_name, opening_sentence, score_sentence, summary
from tellapart.project.folder import Project
from tellapart.project.layout import REPORT
from tellapart.project.ledger import renamed, renaming
from tellapart.records.arrays import Mask
from tellapart.records.runs import AnyRun
from tellapart.records.text import printable
from tellapart.storage import explaining_failure, write_whole
from tellapart.wording import counted
from tellapart.workflows.collecting import fair_contents, labelled_set, setup_of
from tellapart.workflows.inheriting import current_choices
from tellapart.workflows.recording import Recorded
from tellapart.workflows.reporting import report_of
from tellapart.workflows.standings import Entrant, difference
from tellapart.workflows.studio.at_hand import prepare_from
from tellapart.workflows.studio.catalogue import Catalogue
from tellapart.workflows.studio.intake import Wishes
from tellapart.workflows.studio.standing import Standing
from tellapart.workflows.studio.views import ModelView, RunView, ScoreView
from tellapart.workflows.workbench import Workbench

_RUNS_SHOWN = 8


def retrain(bench: Workbench, catalogue: Catalogue, wishes: Wishes) -> Recorded:
    """The run takes effect at once, with no report until `write_report`."""
    project, setup = bench.project, setup_of(bench.project)
    if setup.source and not catalogue.holdings.source:
        raise DataError(catalogue.notices[0])
    settings = wishes.settled(current_choices(project)[0])
    check_can_run(settings, bench.device)

    photo_set = labelled_set(catalogue.holdings, project.ledger, catalogue.task)
    prepared = prepare_from(catalogue.to_train_on(len(photo_set.samples)), photo_set, settings, bench)
    name = printable(str(setup.source or photo_set.root))
    recorded = bench.learn(prepared, settings).ordinary(bench.next_number(), name, setup.options)
    run = bench.publish(prepared, recorded, report=False)

    with explaining_failure(project.folder / REPORT):
        (project.folder / REPORT).unlink(missing_ok=True)  # It must never pass for this run's.
    return replace(recorded, stored=replace(recorded.stored, run=run))


def write_report(bench: Workbench, recorded: Recorded) -> None:
    project = bench.project
    page = report_of(recorded.stored, recorded.model_file, project.database, bench.cache, recorded.heads)
    write_whole(project.folder / REPORT, page)


def obstacle(standing: Standing) -> str | None:
    """Why a run could not be scored yet, in the studio's own terms."""
    truth, fair = standing.truth[_learnable(standing)], standing.truth[_fair(standing)]
    if standing.catalogue.task == "tags":
        enough, covered = ((truth.sum(0) >= 2) & ((~truth).sum(0) >= 2)), fair.any(0) & ~fair.all(0)
        needed = "Give a tag to at least two photos, and confirm two without it.", 1
    else:
        enough, covered = truth.sum(0) >= 2, fair.any(0)
        needed = "Label at least two photos in each of two classes.", 2
    if enough.sum() < needed[1]:
        return needed[0]
    if (enough & covered).sum() < needed[1]:
        return (
            "A fair score needs photos that were drawn at random, not picked. Label a few random ones first."
        )
    return None


def model_view(project: Project, standing: Standing) -> ModelView:
    run, database = standing.history.run, project.database
    numbers = project.ledger.models_in_turn(_RUNS_SHOWN)
    view = ModelView(
        labelled=int(_learnable(standing).sum()),
        fair=int(_fair(standing).sum()),
        changed=_changed(standing),
        obstacle=obstacle(standing),
        runs=[_run_view(database.run(number)) for number in numbers],
    )
    if run is None:
        return view
    tested = database.run(run.inherited_from) if run.inherited_from else run
    earlier = next((number for number in numbers if number not in (run.number, tested.number)), None)
    score, test = run.validation, run.test
    return replace(
        view,
        score=ScoreView(
            title=f"Run {run.number}",
            value=score.value,
            interval=score.interval,
            sentence=score_sentence(score),
        ),
        measure=measure_name(score),
        sentences=tuple(summary(run)),
        comparison=_comparison(project, standing, tested, earlier) if earlier else None,
        sealed=tested.counts.test,
        looks=database.looks(),
        test=None
        if test is None
        else ScoreView(
            title="Sealed test",
            value=test.score.value,
            interval=test.interval,
            sentence=opening_sentence(test),
        ),
    )


def _learnable(standing: Standing) -> Mask:
    return standing.kept & standing.labelled & standing.catalogue.present


def _fair(standing: Standing) -> Mask:
    catalogue = standing.catalogue
    drawn = fair_contents(catalogue.holdings, standing.history.arrivals, standing.first_labels)
    picked = standing.first_labels.keys() - drawn
    unpicked: Mask = np.array([photo.content not in picked for photo in catalogue.photos], bool)
    return _learnable(standing) & unpicked


def _changed(standing: Standing) -> int:
    photos, history = standing.catalogue.photos, standing.history
    now = {
        (photos[row].content, frozenset(standing.labels[row] or ()))
        for row in np.flatnonzero(_learnable(standing)).tolist()
    }
    sealed = {photos[row].content for row in np.flatnonzero(history.sealed).tolist()}
    then = {(s.content, frozenset(s.sample.labels)) for s in history.samples if s.side != "test"}
    return len({content for content, _ in now ^ then} - sealed)


def _run_view(run: AnyRun) -> RunView:
    return RunView(
        number=run.number,
        trained_at=run.created_at.astimezone().strftime("%Y-%m-%d %H:%M"),
        photos=run.counts.training,
        scored=run.validation.photos,
        value=run.validation.value,
        interval=run.validation.interval,
    )


def _comparison(project: Project, standing: Standing, run: AnyRun, earlier: int) -> str:
    answers = project.database.answers(run.number, "validation")
    own = (
        Entrant(run, standing.history.samples, answers)
        if answers
        else Entrant.of(project.database, run.number)
    )
    pair = [_with_todays_names(entrant, project) for entrant in (own, Entrant.of(project.database, earlier))]
    if pair[0] is None or pair[1] is None:
        return f"Classes have been merged since run {earlier}, so the two runs answer different questions."
    change = difference(pair[0], pair[1])
    if change is None:
        return f"Run {earlier} held out none of the same photos, so the two cannot be compared."
    verdict = "No clear change from" if change.is_tie else "Better than" if change.value > 0 else "Worse than"
    return (
        f"{verdict} run {earlier}: {difference_text(change)} points, on the "
        f"{counted(change.photos, 'photo')} that both held out."
    )


def _with_todays_names(entrant: Entrant, project: Project) -> Entrant | None:
    """None if two of its classes have become one."""
    run = entrant.run
    now = renaming(run.classes, project.ledger.renames_since(run.number))
    if len(set(now.values())) < len(now):
        return None
    if all(old == new for old, new in now.items()):
        return entrant
    return Entrant(
        replace(
            run,
            classes=tuple(now.values()),
            catches=tuple(replace(c, label=now[c.label]) for c in run.catches),
        ),
        [replace(s, sample=replace(s.sample, labels=renamed(s.sample.labels, now))) for s in entrant.samples],
        entrant.answers,
    )
