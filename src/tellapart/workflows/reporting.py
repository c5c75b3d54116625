"""A stored run's answers, and its report."""

from collections.abc import Sequence

from tellapart.learning.calibration import probabilities_of
from tellapart.models.head_storage import head_from_bytes
from tellapart.models.templates import class_templates
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.pages.experiments import Experiments, experiments_of
from tellapart.pages.report import render_report
from tellapart.project.database import Database
from tellapart.project.folder import Project
from tellapart.project.layout import MODEL, REPORT
from tellapart.project.stored import StoredAnswers, StoredRun, StoredSample
from tellapart.records.examined import truth_of
from tellapart.records.progress import no_progress
from tellapart.records.runs import Answers, AnyRun
from tellapart.storage import write_whole
from tellapart.workflows.examining import Examiner
from tellapart.workflows.held_out import FoldHeads
from tellapart.workflows.report_maps import report_maps
from tellapart.workflows.searching.reporting import search_report_of
from tellapart.workflows.standings import Entrant, comparison_around, leans_in


def answers_of(run: AnyRun, samples: Sequence[StoredSample], stored: StoredAnswers) -> Answers:
    answered = [samples[position] for position in stored.positions]
    return Answers(
        paths=tuple(sample.path for sample in answered),
        truth=truth_of([sample.sample for sample in answered], run.classes),
        probabilities=probabilities_of(stored.logits, run.task, leans_in(run)),
        unfamiliar=stored.unfamiliar,
    )


def report_of(
    stored: StoredRun, model_file: bytes, database: Database, cache: Cache, heads: FoldHeads | None = None
) -> bytes:
    """The run need not be in the database yet. `heads` are at hand only just after training."""
    if stored.run.search:
        return search_report_of(stored, database)
    run, by_path = stored.run, {sample.path: sample for sample in stored.samples}
    own = (
        Entrant(run, stored.samples, stored.validation)
        if stored.validation
        else Entrant.of(database, run.inherited_from or run.number)
    )
    examiner = Examiner(Extractor(run.survey), cache, no_progress)

    def thumbnail(path: str) -> bytes | None:
        sample = by_path.get(path)
        return examiner.thumbnail(sample.sample, sample.content) if sample else None

    answers = answers_of(run, stored.samples, own.answers)
    maps = report_maps(stored, model_file, answers, own.answers.positions, cache, heads)
    experiments = _experiments(stored, own, database)
    return render_report(run, answers, thumbnail, experiments=experiments, maps=maps).encode()


def rewrite_report(project: Project, number: int, cache: Cache) -> None:
    """`number` is the project's chosen run."""
    model_file = (project.folder / MODEL).read_bytes()
    write_whole(
        project.folder / REPORT,
        report_of(project.database.stored(number), model_file, project.database, cache),
    )


def _experiments(stored: StoredRun, own: Entrant, database: Database) -> Experiments:
    comparison = comparison_around(own, database, own.run.number)
    runs = [own.run, *(database.run(s.run) for s in comparison.standings if s.run != own.run.number)]
    linear = next((run for run in runs if run.settings.model == "pixel-linear"), None)
    templates = None
    if linear:
        head = stored.head if linear is own.run else database.head(linear.number)
        templates = class_templates(head_from_bytes(head, linear), linear)
    return experiments_of(comparison, runs, templates)
