"""Scores laid out as tables. Classes and tags come out in one shape, so one template draws both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from tellapart.pages.sentences import baseline, measure_name
from tellapart.records.runs import AnyRun
from tellapart.records.scores import AnyScore, Interval, Score, Slice
from tellapart.wording import percent

_ROWS_OPEN = 30
_LABEL_ROWS = 1000
_SLICE_ROWS = 200


@dataclass(frozen=True)
class Figure:
    value: float
    interval: Interval
    baseline: float | None = None


Entry: TypeAlias = Figure | str


@dataclass(frozen=True)
class Row:
    name: str
    entries: Sequence[Entry]
    hint: str = ""


@dataclass(frozen=True, kw_only=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Row]
    folded: Sequence[Row] = ()
    """Rows that the reader must ask for."""
    left_out: int = 0


def headlines(run: AnyRun) -> list[tuple[str, AnyScore]]:
    """Each score of the run, under its name."""
    scores: list[tuple[str, AnyScore]] = [("On a new day", run.validation)]
    if run.held_out_by != "one_fold":
        scores.append(("On more photos like these", run.validation_similar))
    if run.test is not None:
        scores.append((sealed_title(run.test.look), run.test.score))
    return scores


def sealed_title(look: int) -> str:
    return "Sealed test, second look" if look > 1 else "Sealed test"


def overall(run: AnyRun) -> Table:
    """Every measure, with a column for each score."""
    names, scores = zip(*headlines(run), strict=True)
    columns = [_measures(score) for score in scores]
    rows = [
        Row(name, [column.get((name, hint), "–") for column in columns], hint) for name, hint in columns[0]
    ]
    return Table(headings=["Measure", *names], rows=rows)


def _measures(score: AnyScore) -> dict[tuple[str, str], Entry]:
    measures: dict[tuple[str, str], Entry]
    headline = Figure(score.value, score.interval, baseline(score))
    if isinstance(score, Score):
        measures = {
            ("Balanced accuracy", "Every class counts equally"): headline,
            ("Accuracy", "Every photo counts equally"): Figure(
                score.accuracy, score.accuracy_interval, score.baseline_accuracy
            ),
            ("Baseline accuracy", "Always guessing the commonest class"): percent(score.baseline_accuracy),
            **{
                (f"Top-{k} accuracy", f"The label is among its first {k} answers"): percent(accuracy)
                for k, accuracy in score.top_k_accuracy.items()
                if k > 1
            },
        }
    else:
        measures = {
            ("Mean average precision", "Every tag counts equally"): headline,
            ("Baseline", "The mean average precision of guessing"): percent(baseline(score)),
            ("Mean F1", "Balances misses and false alarms"): Figure(score.mean_f1, score.mean_f1_interval),
            ("Every tag right", "Share of photos"): Figure(score.accuracy, score.accuracy_interval),
        }
    return measures | {
        ("Log loss", "Punishes confident mistakes; 0 is best"): f"{score.log_loss:.3f}",
        ("Calibration error", "How far probabilities are off; 0 is best"): f"{score.calibration_error:.3f}",
        ("Accepted", "Sure enough to act on"): percent(score.acceptance.accepted),
        ("Unsure", "Under the threshold"): percent(score.acceptance.unsure),
        ("Unfamiliar", "Unlike what it learned from"): percent(score.acceptance.unfamiliar),
        ("Photos scored", ""): f"{score.photos:,}",
        ("Groups", ""): f"{score.groups:,}",
    }


def by_label(run: AnyRun) -> Table:
    """Each class or tag with its counts and its held-out scores."""
    headings, scored = _label_scores(run.validation)
    sealed = any(count.test for count in run.class_counts)
    rows = []
    for count in run.class_counts:
        counts = [count.training, count.groups, count.test][: 3 if sealed else 2]
        entries = scored.get(count.label, ["Not scored", "–"])
        rows.append(Row(count.label, [*entries, *(f"{number:,}" for number in counts)]))
    return _capped([*headings, "Photos", "Groups", *["Sealed"] * sealed], rows, _LABEL_ROWS)


def _tested_by_label(score: AnyScore) -> Table:
    headings, scored = _label_scores(score)
    parts = score.classes if isinstance(score, Score) else score.tags
    rows = [Row(part.label, [*scored[part.label], f"{part.photos:,}"]) for part in parts]
    return _capped([*headings, "Photos"], rows, _LABEL_ROWS)


def _label_scores(score: AnyScore) -> tuple[list[str], dict[str, list[Entry]]]:
    if isinstance(score, Score):
        return ["Class", "Recall", "Precision"], {
            part.label: [
                Figure(part.recall, part.recall_interval),
                Figure(part.precision, part.precision_interval)
                if part.precision is not None and part.precision_interval
                else "Never chosen",
            ]
            for part in score.classes
        }
    return ["Tag", "Average precision", "F1"], {
        tag.label: [
            Figure(tag.average_precision, tag.average_precision_interval, tag.baseline_average_precision),
            Figure(tag.f1, tag.f1_interval),
        ]
        for tag in score.tags
    }


def breakdowns(run: AnyRun) -> list[tuple[str, Table]]:
    """Titled tables: one for each column that `--report-by` named, and the test score in detail."""
    tables = [(f"By {table.headings[0]}", table) for table in _by_slice(run.validation)]
    if run.test is not None:
        name, score = headlines(run)[-1]
        for table in [_tested_by_label(score), *_by_slice(score)]:
            tables.append((f"{name}: by {table.headings[0].lower()}", table))
    return tables


def _by_slice(score: AnyScore) -> list[Table]:
    columns: dict[str, list[Slice]] = {}
    for part in score.slices:
        columns.setdefault(part.by, []).append(part)
    measure = measure_name(score).capitalize() if isinstance(score, Score) else "Every tag right"
    return [
        _capped(
            [column, measure, "Photos"],
            [Row(p.value, [Figure(p.score, p.interval), f"{p.photos:,}"]) for p in parts],
            _SLICE_ROWS,
        )
        for column, parts in columns.items()
    ]


def _capped(headings: Sequence[str], rows: list[Row], limit: int) -> Table:
    """A short table keeps its order. A long one starts with the rows that most need attention."""
    if len(rows) > _ROWS_OPEN:
        rows = sorted(
            rows, key=lambda row: first.value if isinstance(first := row.entries[0], Figure) else -1
        )
    return Table(
        headings=headings,
        rows=rows[:_ROWS_OPEN],
        folded=rows[_ROWS_OPEN:limit],
        left_out=max(0, len(rows) - limit),
    )
