"""Scores in the terminal."""

from collections.abc import Sequence
from typing import Any

from tellapart.cli import terminal
from tellapart.pages.sentences import acceptance_sentence
from tellapart.records.samples import Skipped
from tellapart.records.scores import AnyScore, Interval, Score, Scored, TagsScore
from tellapart.records.search import SearchEvaluation
from tellapart.wording import interval_text, percent

_ROWS_SHOWN = 40


def flat_json(result: Scored | SearchEvaluation) -> dict[str, Any]:
    """The score's fields beside the result's own."""
    return vars(result.score) | {name: value for name, value in vars(result).items() if name != "score"}


def show_score(headline: str, score: AnyScore) -> None:
    terminal.say(headline, "bold")
    terminal.say(acceptance_sentence(score))
    show_tables(score)


def show_tables(score: AnyScore) -> None:
    others = _show_classes(score) if isinstance(score, Score) else _show_tags(score)
    terminal.say(
        f"\n{others}, log loss {score.log_loss:.2f}, calibration error {score.calibration_error:.3f}."
    )
    measure = "balanced accuracy" if isinstance(score, Score) else "every tag right"
    for by in dict.fromkeys(part.by for part in score.slices):
        rows = [_row(s.value, s.photos, s.score, s.interval) for s in score.slices if s.by == by]
        _weakest([f"by {by}", "photos", measure, "95% interval"], rows)


def _show_classes(score: Score) -> str:
    """Returns the figures that have no column."""
    rows = [_row(c.label, c.photos, c.recall, c.recall_interval, _share(c.precision)) for c in score.classes]
    _weakest(["class", "photos", "recall", "95% interval", "precision"], rows)
    top = "".join(f", top-{k} {percent(share)}" for k, share in score.top_k_accuracy.items() if k > 1)
    return (
        f"Plain accuracy {percent(score.accuracy)} (always the commonest class: "
        f"{percent(score.baseline_accuracy)}){top}"
    )


def _show_tags(score: TagsScore) -> str:
    rows = []
    for tag in score.tags:
        f1 = percent(tag.f1), interval_text(tag.f1_interval)
        rows.append(_row(tag.label, tag.photos, tag.average_precision, tag.average_precision_interval, *f1))
    _weakest(["tag", "photos", "average precision", "95% interval", "F1", "its 95% interval"], rows)
    return f"Mean F1 {percent(score.mean_f1)}, every tag right on {percent(score.accuracy)} of photos"


def _row(name: str, photos: int, value: float, interval: Interval, *more: str) -> tuple[float, list[str]]:
    return value, [name, f"{photos:,}", percent(value), interval_text(interval), *more]


def show_caveats(skipped: Sequence[Skipped], notes: Sequence[str]) -> None:
    lines = [f"{f'Row {s.row}, ' if s.row else ''}{s.path}: {s.reason}" for s in skipped[:_ROWS_SHOWN]]
    if len(skipped) > _ROWS_SHOWN:
        lines.append(f"and {len(skipped) - _ROWS_SHOWN:,} more, which --json lists")
    terminal.section(f"Skipped ({len(skipped):,})", lines)
    terminal.section("Notes", notes)


def _weakest(headers: Sequence[str], rows: Sequence[tuple[float, list[str]]]) -> None:
    """Every row in order or, if there are too many, those with the lowest score."""
    shown = rows if len(rows) <= _ROWS_SHOWN else sorted(rows)[:_ROWS_SHOWN]
    terminal.say()
    terminal.table(headers, [cells for _, cells in shown], numbers=headers[1:])
    if len(shown) < len(rows):
        terminal.say(f"These are the weakest {len(shown)} of {len(rows):,}; --json lists them all.")


def _share(fraction: float | None) -> str:
    return "none given" if fraction is None else percent(fraction)
