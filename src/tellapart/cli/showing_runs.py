"""A training run in the terminal."""

from pathlib import Path
from typing import Any

from tellapart.cli import terminal
from tellapart.cli.showing_scores import show_caveats, show_tables
from tellapart.pages import advice, run_words, sentences
from tellapart.project.layout import MODEL, REPORT
from tellapart.records.runs import AnyRun
from tellapart.records.text import printable


def run_json(run: AnyRun, project: Path) -> dict[str, Any]:
    return {"model": printable(str(project / MODEL)), "report": printable(str(project / REPORT)), **vars(run)}


def show_run(run: AnyRun, project: Path) -> None:
    if run.search:
        from tellapart.cli.showing_searches import show_search_run

        show_search_run(run)
    else:
        _show_scores(run)
    terminal.say(f"\nWrote {project / MODEL} and {project / REPORT} in {run.seconds:.1f} s.")


def _show_scores(run: AnyRun) -> None:
    terminal.say(f"Run {run.number}. {run_words.counts_sentence(run.counts)}", "bold")
    terminal.section("How good it is", sentences.summary(run))
    show_tables(run.validation)
    terminal.section(f"The model: {run.settings.model}", run_words.model_sentences(run))
    terminal.section("Catching", sentences.catch_sentences(run))
    terminal.section("Test", [sentences.opening_sentence(run.test)] if run.test else [])
    terminal.section("Groups", run_words.group_sentences(run))
    show_caveats(run.skipped, run.notes)
    terminal.section("What to do next", advice.next_steps(run))
