"""Scores in the terminal."""

from collections.abc import Sequence
from typing import Any

from tellapart.cli import terminal
from tellapart.pages.sentences import acceptance_sentence
from tellapart.records.samples import Skipped
from tellapart.records.scores import AnyScore, Score, Scored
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
    if isinstance(score, Score):
        headers = ["class", "photos", "recall", "95% interval", "precision"]
        rows = [
            (
                c.recall,
                [
                    c.label,
                    f"{c.photos:,}",
                    percent(c.recall),
                    interval_text(c.recall_interval),
                    _share(c.precision),
                ],
            )
            for c in score.classes
        ]
        top = "".join(f", top-{k} {percent(share)}" for k, share in score.top_k_accuracy.items() if k > 1)
        others = (
            f"Plain accuracy {percent(score.accuracy)} (always the commonest class: "
            f"{percent(score.baseline_accuracy)}){top}"
        )
    else:
        headers = ["tag", "photos", "average precision", "95% interval", "F1", "its 95% interval"]
        rows = [
            (
                t.average_precision,
                [
                    t.label,
                    f"{t.photos:,}",
                    percent(t.average_precision),
                    interval_text(t.average_precision_interval),
                    percent(t.f1),
                    interval_text(t.f1_interval),
                ],
            )
            for t in score.tags
        ]
        others = f"Mean F1 {percent(score.mean_f1)}, every tag right on {percent(score.accuracy)} of photos"
    _weakest(headers, rows)
    terminal.say(
        f"\n{others}, log loss {score.log_loss:.2f}, calibration error {score.calibration_error:.3f}."
    )
    for by in dict.fromkeys(part.by for part in score.slices):
        _weakest(
            [
                f"by {by}",
                "photos",
                "balanced accuracy" if isinstance(score, Score) else "every tag right",
                "95% interval",
            ],
            [
                (s.score, [s.value, f"{s.photos:,}", percent(s.score), interval_text(s.interval)])
                for s in score.slices
                if s.by == by
            ],
        )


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
