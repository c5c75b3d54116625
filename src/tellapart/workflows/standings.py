"""How runs stand to each other, from the held-out answers that the project keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import eq

import numpy as np

from tellapart.learning.blocks import chunks
from tellapart.learning.calibration import probabilities_of
from tellapart.learning.catching import leans_of
from tellapart.learning.comparing import Measure, balanced_share, headline, paired_difference
from tellapart.learning.partitions import numbered
from tellapart.networks.layout import uses_dinov2
from tellapart.pages.experiments import description
from tellapart.pages.sentences import baseline, measure_name
from tellapart.project.database import Database
from tellapart.project.stored import StoredAnswers, StoredSample
from tellapart.records.arrays import Floats, Ints
from tellapart.records.examined import truth_of
from tellapart.records.experiments import Comparison, Difference, Standing
from tellapart.records.runs import AnyRun
from tellapart.records.samples import Sample

_MOST_RIVALS = 30


@dataclass(frozen=True)
class Entrant:
    """A run with its answers on held-out photos."""

    run: AnyRun
    samples: Sequence[StoredSample]
    answers: StoredAnswers

    @classmethod
    def of(cls, database: Database, number: int) -> "Entrant":
        """A final run stands on its parent's answers."""
        run = database.scored_run(number)
        answers = database.answers(run.number, "validation")
        assert answers
        return cls(run, database.samples(run.number), answers)

    @property
    def answered(self) -> list[StoredSample]:
        return [self.samples[position] for position in self.answers.positions]

    def probabilities(self, rows: Ints | slice = slice(None)) -> Floats:
        return probabilities_of(self.answers.logits[rows], self.run.task, leans_in(self.run))

    def measure(self, rows: Ints, samples: Sequence[Sample]) -> Measure:
        """Of its answers in `rows`, against the labels of `samples`, which it may not all know."""
        classes = self.run.classes
        if self.run.task == "tags":
            tags = [*classes, *sorted({tag for sample in samples for tag in sample.labels} - set(classes))]
            probabilities = np.pad(self.probabilities(rows), [(0, 0), (0, len(tags) - len(classes))])
            return headline(probabilities, truth_of(samples, tags), "tags")
        answers = [
            classes[c] for chunk in chunks(len(rows)) for c in self.probabilities(rows[chunk]).argmax(1)
        ]
        labels = [sample.labels[0] for sample in samples]
        return balanced_share(np.array(list(map(eq, answers, labels))), numbered(labels))


def leans_in(run: AnyRun) -> Floats:
    return leans_of({catch.label: catch.lean for catch in run.catches}, run.classes)


def compare_runs(database: Database, newer: int, older: int) -> Difference | None:
    return difference(Entrant.of(database, newer), Entrant.of(database, older))


def difference(first: Entrant, second: Entrant) -> Difference | None:
    """On the photos that both held out, with `first`'s labels. None if there are none."""
    theirs = {sample.content: row for row, sample in enumerate(second.answered)}
    shared = [(row, sample) for row, sample in enumerate(first.answered) if sample.content in theirs]
    if not shared or first.run.task != second.run.task:
        return None
    samples = [sample.sample for _, sample in shared]
    return paired_difference(
        first.measure(np.array([row for row, _ in shared]), samples),
        second.measure(np.array([theirs[sample.content] for _, sample in shared]), samples),
        np.array([sample.group for _, sample in shared]),
    )


def rivals_of(run: AnyRun, database: Database) -> list[AnyRun]:
    """The latest run of each other kind on the same photos. One with looser groups would win by a leak."""
    latest = {_kind(run): run}
    for rival in map(database.run, database.rivals(run)):
        if _grouping(rival) == _grouping(run):
            latest.setdefault(_kind(rival), rival)
        if len(latest) > _MOST_RIVALS:
            break
    return list(latest.values())[1:]


def _kind(run: AnyRun) -> object:
    return description(run.settings), run.settings.region, frozenset(run.settings.catch.items())


def _grouping(run: AnyRun) -> object:
    """Only DINOv2's features find look-alikes."""
    return frozenset(run.settings.group_by), uses_dinov2(run.survey)


def comparison_around(own: Entrant, database: Database, chosen: int | None) -> Comparison:
    """`own` beside the latest run of each other kind on the same photos."""
    runs = [own.run, *rivals_of(own.run, database)]
    runs.sort(key=lambda run: (-run.validation.value, run.number))

    def entrant(run: AnyRun) -> Entrant:
        return own if run is own.run else Entrant.of(database, run.number)

    # A score on one fold may be high by luck, so such a run leads only if it wins on that same fold.
    best = entrant(next((run for run in runs if run.held_out_by != "one_fold"), runs[0]))
    for run in runs:
        if run.held_out_by == "one_fold" and (lead := difference(entrant(run), best)) and lead.value > 0:
            best = entrant(run)
    others = [_standing(run, difference(entrant(run), best)) for run in runs if run.number != best.run.number]
    others.sort(key=lambda standing: -standing.difference.value if standing.difference else 2)
    return Comparison(
        measure=measure_name(own.run.validation),
        baseline=baseline(own.run.validation),
        standings=(_standing(best.run, None, best=True), *others),
        chosen=chosen,
    )


def _standing(run: AnyRun, behind: Difference | None, *, best: bool = False) -> Standing:
    clearly_behind = behind is not None and behind.interval[1] < 0
    return Standing(
        run=run.number,
        model=run.settings.model,
        settings=run.model_settings,
        description=description(run.settings),
        score=run.validation.value,
        interval=run.validation.interval,
        photos=run.validation.photos,
        seconds=run.seconds,
        difference=behind,
        verdict="best" if best else "worse" if clearly_behind else "tie" if behind else "unknown",
    )
