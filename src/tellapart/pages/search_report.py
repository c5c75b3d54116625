"""The report of a run that learned from boxes."""

from collections.abc import Sequence
from dataclasses import dataclass

from tellapart.pages import model_card, search_words
from tellapart.pages.data_urls import jpeg_url
from tellapart.pages.rendering import render_page
from tellapart.pages.score_tables import Figure, Row, Table, sealed_title
from tellapart.records.runs import AnyRun
from tellapart.records.samples import Box
from tellapart.records.search import Found, SearchScore
from tellapart.wording import source_name

_LISTED = 200


@dataclass(frozen=True, kw_only=True)
class Shown:
    """A picture with what is marked in it and what was found, as `boxes.html` draws it."""

    name: str
    width_px: int
    height_px: int
    jpeg: bytes | None
    """A smaller copy. None if the picture has gone."""
    hits: Sequence[Found] = ()
    false_alarms: Sequence[Found] = ()
    missed: Sequence[Box] = ()

    @property
    def url(self) -> str | None:
        return None if self.jpeg is None else jpeg_url(self.jpeg)


def render_search_report(run: AnyRun, worst: Sequence[Shown], typical: Sequence[Shown]) -> str:
    assert run.search
    scores = {"On held-out pictures": run.search.validation}
    if run.test:
        scores[sealed_title(run.test.look)] = run.test.search
    return render_page(
        "search_report.html",
        styles=["boxes.css"],
        run=run,
        name=source_name(run.source),
        scores=[(title, score, _by_class(score)) for title, score in scores.items() if score],
        worst=worst,
        typical=typical,
        words=search_words,
        facts=model_card.facts(run),
        listed=_LISTED,
    )


def _by_class(score: SearchScore) -> Table:
    rows = [
        Row(
            one.label,
            [
                Figure(one.ap50, one.ap50_interval),
                Figure(one.recall, one.recall_interval),
                Figure(one.precision or 0, one.precision_interval)
                if one.precision_interval
                else "none found",
                f"{one.count_error:.2f}",
            ],
            f"{one.boxes:,} boxes, threshold {one.threshold:.2f}",
        )
        for one in score.classes
    ]
    return Table(headings=["Class", "AP50", "Recall", "Precision", "Count off by"], rows=rows)
