"""The experiment log and comparisons in the terminal."""

from pathlib import Path

from tellapart.cli import terminal
from tellapart.pages.experiments import VERDICTS, description, difference_text, verdict_sentences
from tellapart.project.layout import MODEL
from tellapart.records.experiments import Comparison
from tellapart.records.logbook import Logbook, Repeat, held_out_score, sealed_score, training_photos
from tellapart.records.runs import AnyRun
from tellapart.records.scores import Interval
from tellapart.wording import interval_text, percent

_FINGERPRINT_SHOWN = 7


def show_logbook(logbook: Logbook, project: Path) -> None:
    terminal.table(
        ["run", "when (UTC)", "model", "data", "photos", "held-out score", "test", "time"],
        (_log_row(run, logbook.chosen) for run in logbook.runs),
        numbers=["run", "photos", "test", "time"],
    )
    if logbook.chosen:
        terminal.say(f"\n* Run {logbook.chosen} is the project's model, {project / MODEL}.")
    terminal.say("Runs with the same data learned from the same photos and labels.")
    if logbook.repeat:
        terminal.say(_repeat_sentence(logbook.repeat), "bold")


def show_comparison(comparison: Comparison, project: Path) -> None:
    rows = (
        [
            _marked(standing.run, comparison.chosen),
            standing.description,
            _estimate(standing.score, standing.interval),
            difference_text(standing.difference),
            VERDICTS[standing.verdict],
            f"{standing.seconds:,.1f} s",
        ]
        for standing in comparison.standings
    )
    headers = ["run", "model", comparison.measure, "points from the best", "verdict", "time"]
    terminal.table(headers, rows, numbers=["run", "time"])
    star = "* The project's model. " if comparison.chosen else ""
    terminal.say(f"\n{star}Intervals are 95% ones, and guessing scores {percent(comparison.baseline)}.")
    terminal.say("\n".join(verdict_sentences(comparison)))
    _show_splits(comparison)
    terminal.section("Notes", comparison.notes)
    best = comparison.standings[0].run
    if any(s.run == comparison.chosen and s.verdict == "worse" for s in comparison.standings):
        terminal.commands(
            "To make the best one the project's model",
            [f"tellapart runs {terminal.argument(project)} --use {best}"],
        )


def _show_splits(comparison: Comparison) -> None:
    rows = [
        [
            s.description,
            " ".join(f"{percent(score):>4}" for score in s.splits),
            f"{100 * (max(s.splits) - min(s.splits)):.0f}",
        ]
        for s in comparison.standings
        if s.splits
    ]
    if rows:
        terminal.say("\nHow much a single split would have mattered", "bold")
        terminal.table(
            ["model", "score on each split", "range, in points"], rows, numbers=["range, in points"]
        )


def _log_row(run: AnyRun, chosen: int | None) -> list[str]:
    final = f", final from run {run.inherited_from}" if run.inherited_from else ""
    grouped = "".join(f" --group-by {key}" for key in run.settings.group_by)
    held_out, sealed = held_out_score(run), sealed_score(run)
    return [
        _marked(run.number, chosen),
        f"{run.created_at:%Y-%m-%d %H:%M}",
        description(run.settings) + grouped + final,
        run.fingerprint[:_FINGERPRINT_SHOWN],
        f"{training_photos(run):,}",
        "AP50 " * bool(run.search) + _estimate(*held_out) if held_out else "not measured",
        "" if sealed is None else percent(sealed),
        f"{run.seconds:,.1f} s",
    ]


def _repeat_sentence(repeat: Repeat) -> str:
    if repeat.same:
        return f"Run {repeat.run} repeats run {repeat.original}, and gave the same numbers."
    return (
        f"Run {repeat.run} repeats run {repeat.original}, but its numbers differ. Another machine, device or "
        "version of a library can cause that: --json gives each run's versions."
    )


def _marked(number: int, chosen: int | None) -> str:
    return f"{'*' * (number == chosen)}{number}"


def _estimate(value: float, interval: Interval) -> str:
    return f"{percent(value)} ({interval_text(interval)})"
