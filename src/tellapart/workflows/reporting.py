"""A stored run's answers, and its report."""

from collections.abc import Sequence

from tellapart.learning.calibration import probabilities_of
from tellapart.learning.catching import leans_of
from tellapart.pages.report import render_report
from tellapart.project.stored import StoredAnswers, StoredSample
from tellapart.records.arrays import Floats
from tellapart.records.examined import truth_of
from tellapart.records.runs import Answers, AnyRun
from tellapart.workflows.examining import Examiner


def leans_in(run: AnyRun) -> Floats:
    return leans_of({catch.label: catch.lean for catch in run.catches}, run.classes)


def answers_of(run: AnyRun, samples: Sequence[StoredSample], stored: StoredAnswers) -> Answers:
    answered = [samples[position] for position in stored.positions]
    return Answers(
        paths=tuple(sample.path for sample in answered),
        truth=truth_of([sample.sample for sample in answered], run.classes),
        probabilities=probabilities_of(stored.logits, run.task, leans_in(run)),
        unfamiliar=stored.unfamiliar,
    )


def report_of(
    run: AnyRun, samples: Sequence[StoredSample], validation: StoredAnswers, examiner: Examiner
) -> bytes:
    by_path = {stored.path: stored for stored in samples}

    def thumbnail(path: str) -> bytes | None:
        stored = by_path.get(path)
        return examiner.thumbnail(stored.sample, stored.content) if stored else None

    return render_report(run, answers_of(run, samples, validation), thumbnail).encode()
