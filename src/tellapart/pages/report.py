"""A run's report, as one page that works offline."""

from collections.abc import Callable

from tellapart.pages import sentences
from tellapart.pages.rendering import render_page
from tellapart.records.runs import Answers, AnyRun


def render_report(run: AnyRun, answers: Answers, thumbnail: Callable[[str], bytes | None]) -> str:
    return render_page("Report", [*sentences.summary(run), *sentences.next_steps(run)])
