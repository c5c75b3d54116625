"""`test`: opening a project's sealed test set."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from tellapart.errors import ProjectError
from tellapart.learning.catching import describe_catches
from tellapart.learning.intervals import Dependence
from tellapart.learning.scoring import score
from tellapart.networks.cache import Cache
from tellapart.project.attributes import check_keys, values_by
from tellapart.project.corrections import correction_for
from tellapart.project.database import Database
from tellapart.project.folder import Project, open_project
from tellapart.project.layout import MODEL
from tellapart.project.stored import StoredAnswers, StoredSample
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import AnyRun, Opening
from tellapart.records.scores import AnyScore, Catch
from tellapart.workflows.reporting import answers_of, rewrite_report
from tellapart.workflows.searching.evaluating import refuse_report_by, score_sealed
from tellapart.workflows.settings import Names, PathLike, names
from tellapart.workflows.standings import leans_in


def test(
    project: PathLike, *, report_by: Names | None = None, progress: Progress = no_progress
) -> Opening[AnyScore]:
    """Score the project's model on its sealed photos, and record that they were looked at.

    Asking again repeats the stored answer. A final model gets that of the run it inherits from.
    """
    with open_project(Path(project), progress) as opened:
        number = opened.chosen_number()
        if number is None:
            raise ProjectError(
                f"'{opened.folder / MODEL}' is missing, or no run of this project wrote it: train again."
            )
        opening = _open(opened, number, names(report_by), progress)
        if opening is None:
            raise ProjectError(
                f"'{project}' has no sealed test photos, as its set was too small or --test-fraction was 0: "
                "score it on other labelled photos with `tellapart evaluate`."
            )
        return opening


test.__test__ = False  # type: ignore[attr-defined]  # Or pytest collects it wherever it is imported.


def opened_answers(database: Database, number: int) -> StoredAnswers:
    """A run's answers on its test photos, for showing them once `test` has opened them."""
    opening = database.run(number).test
    answers = opening and database.answers(opening.run, "test")
    if not answers:
        raise ProjectError(f"The test of run {number} has not been opened: run `tellapart test` first.")
    return answers


def _open(
    project: Project, number: int, report_by: tuple[str, ...], progress: Progress
) -> Opening[AnyScore] | None:
    """The only reader of test answers that are still sealed. None if the run has none."""
    database = project.database
    run = database.run(number)
    if run.search:
        refuse_report_by(report_by)
    tested = run.inherited_from or number
    sealed = database.answers(tested, "test")
    if sealed is None:
        return None
    if run.test and not report_by:
        return run.test
    search = score_sealed(project, tested, progress) if run.search else None
    samples = database.samples(tested)
    result, catches = _score(run, samples, sealed, report_by or run.settings.report_by)
    if run.test:
        return replace(run.test, score=replace(run.test.score, slices=result.slices))

    now = datetime.now(UTC).replace(microsecond=0)
    opening = Opening(
        run=tested,
        opened_at=now,
        look=database.add_look(tested),
        score=result,
        catches=catches,
        search=search,
        uncorrected=_uncorrected([samples[position] for position in sealed.positions], database),
    )
    database.add_opening(opening)
    database.commit()
    with Cache() as cache:
        rewrite_report(project, number, cache)
    return opening


def _uncorrected(tested: list[StoredSample], database: Database) -> int:
    corrections = database.corrections()
    return sum(
        decided.exclude or set(decided.labels) != set(stored.sample.labels)
        for stored in tested
        if (decided := correction_for(stored.sample, stored.content, corrections))
    )


def _score(
    run: AnyRun, samples: list[StoredSample], sealed: StoredAnswers, report_by: tuple[str, ...]
) -> tuple[AnyScore, tuple[Catch, ...]]:
    check_keys([stored.sample for stored in samples], report_by)
    tested, answers = [samples[position] for position in sealed.positions], answers_of(run, samples, sealed)
    listed, headers = [stored.sample for stored in tested], [stored.header for stored in tested]
    dependence = Dependence(
        groups=np.array([stored.group for stored in tested]),
        known=np.array([stored.known_group for stored in tested]),
        cross_validated=False,
    )
    result = score(
        answers,
        dependence,
        task=run.task,
        classes=run.classes,
        accept_at=run.settings.accept_at,
        measured_on="test",
        slice_by={key: values_by(listed, headers, key) for key in report_by},
    )
    targets = {run.classes.index(catch.label): catch.target_recall for catch in run.catches}
    return result, describe_catches(
        sealed.logits, leans_in(run), answers.truth, dependence, run.task, run.classes, targets
    )
