"""The lists of photos that the grid shows, a page at a time. No sealed photo is in any."""

import os
from collections.abc import Iterable, Mapping

import numpy as np

from tellapart.auditing.verdicts import NO_TAGS
from tellapart.errors import DataError
from tellapart.project.ledger import Asked, Labels
from tellapart.records.arrays import Ints, Mask
from tellapart.records.findings import Finding
from tellapart.wording import probability_text
from tellapart.workflows.studio.history import DOUBTS, REVIEWED
from tellapart.workflows.studio.standing import Standing
from tellapart.workflows.studio.views import Card, Page, Section

_CARDS_A_PAGE = 60
_SECTIONS_A_PAGE = 6
_CARDS_A_SECTION = 12
_LOOK_ALIKES = 6
_ABOUT_COPIES = ("conflict", "duplicate")


def page_of(standing: Standing, name: str, start: int) -> Page:
    """Each list is an order that decisions leave alone, and a filter. `start` is a place in the order."""
    kind, _, argument = name.partition(":")
    if kind == "clusters":
        return _clusters(standing, start)
    if kind in REVIEWED:
        return _findings(standing, kind, start)
    order, wanted = _flat_list(standing, kind, argument)
    places, next_start = _places(wanted[order], start, _CARDS_A_PAGE)
    return Page(sections=[Section(cards=cards_of(standing, order[places].tolist()))], next=next_start)


def open_counts(standing: Standing) -> dict[str, int]:
    counts = {name: int(wanted.sum()) for name, wanted in _filters(standing).items()}
    counts |= dict.fromkeys(REVIEWED, 0)
    for finding, rows in standing.history.findings:
        counts[finding.kind] += _is_open(standing, finding, rows)
    return counts | {"questions": int(standing.open.sum()), "sealed": int(standing.history.sealed.sum())}


def look_alikes(standing: Standing, row: int) -> list[Card]:
    """The labelled training photos that are most like this one."""
    order = _by_likeness(standing, row)
    return cards_of(standing, order[(standing.usable & standing.labelled)[order]][:_LOOK_ALIKES].tolist())


def cards_by_id(standing: Standing, ids: Iterable[str]) -> list[Card]:
    """How the photos on a page stand now."""
    rows = (standing.catalogue.row_of.get(photo_id) for photo_id in ids)
    return cards_of(standing, [row for row in rows if row is not None and not standing.hidden[row]])


def cards_of(standing: Standing, rows: list[int], asked: Asked = "hand") -> list[Card]:
    """A photo that was drawn at random comes with no hint, so that its label is the person's own."""
    blind = asked in ("random", "check")
    guesses = {} if blind else standing.guesses(rows)
    cards = []
    for row in rows:
        answer = None if blind else standing.doubt_about(row)
        suggested, note = guesses.get(row), None
        if answer:
            suggested = answer.labels
            note = f"The model gives its answer {probability_text(answer.probability)}."
            note += " The photo is unlike those that it learned from." * (answer.status == "unfamiliar")
        cards.append(_card(standing, row, suggested, note, asked))
    return cards


def _card(
    standing: Standing, row: int, suggested: Labels | None, note: str | None, asked: Asked = "hand"
) -> Card:
    catalogue, sample = standing.catalogue, standing.catalogue.photos[row].sample
    return Card(
        id=catalogue.ids[row],
        name=sample.locator,
        labels=standing.labels[row],
        excluded=bool(standing.excluded[row]),
        missing=not (catalogue.present[row] and os.path.isfile(sample.file)),  # noqa: PTH113 (it never raises)
        confirmed=bool(standing.confirmed[row]),
        reviewed=bool(standing.corrected[row]),
        suggested=suggested if suggested is None or set(suggested) <= set(standing.classes) else None,
        note=note,
        asked=asked,
    )


def _filters(standing: Standing) -> Mapping[str, Mask]:
    unsealed, present = ~standing.history.sealed, standing.catalogue.present
    return {
        "all": standing.shown,
        "unlabelled": standing.shown & present & ~standing.labelled,
        "excluded": unsealed & standing.excluded,
        "missing": unsealed & ~present,
    } | {status: said & standing.askable for status, said in standing.history.statuses.items()}


def _flat_list(standing: Standing, kind: str, argument: str) -> tuple[Ints, Mask]:
    everyone, filters = np.arange(len(standing.labels)), _filters(standing)
    waiting = standing.usable & ~standing.labelled
    if kind in filters:
        return standing.history.doubt_order if kind in DOUBTS else everyone, filters[kind]
    if kind == "class" and argument in standing.classes:
        return everyone, standing.shown & standing.truth[:, standing.classes.index(argument)]
    if kind == "cluster" and argument in map(str, range(len(standing.catalogue.clusters))):
        return standing.catalogue.clusters[int(argument)], waiting
    if kind == "like":
        return _by_likeness(
            standing, standing.row_of(argument)
        ), waiting if waiting.any() else standing.usable
    raise DataError("There is no such list any more: choose another.")


def _by_likeness(standing: Standing, row: int) -> Ints:
    if standing.history.sealed[row]:
        raise DataError("No model is asked about a sealed test photo.")
    if not standing.catalogue.present[row]:
        return np.empty(0, int)
    points = standing.catalogue.points
    order = np.argsort(-(points @ points[row]))
    others: Ints = order[order != row]
    return others


def _clusters(standing: Standing, start: int) -> Page:
    waiting = standing.usable & ~standing.labelled
    clusters = [rows[waiting[rows]] for rows in standing.catalogue.clusters]
    places, next_start = _places((len(rows) > 0 for rows in clusters), start, _SECTIONS_A_PAGE)
    sections = [
        Section(
            title=f"Cluster {place + 1}",
            cards=cards_of(standing, clusters[place][:_CARDS_A_SECTION].tolist()),
            photos=len(clusters[place]),
            whole=f"cluster:{place}" if len(clusters[place]) > _CARDS_A_SECTION else None,
        )
        for place in places
    ]
    return Page(sections=sections, next=next_start)


def _findings(standing: Standing, kind: str, start: int) -> Page:
    findings = [(finding, rows) for finding, rows in standing.history.findings if finding.kind == kind]
    together = kind in _ABOUT_COPIES
    places, next_start = _places(
        (_is_open(standing, *found) for found in findings),
        start,
        _SECTIONS_A_PAGE if together else _CARDS_A_PAGE,
    )
    sections = []
    for place in places:
        finding, rows = findings[place]
        suggested = _suggested(standing, finding)
        cards = [_card(standing, row, suggested, finding.reason) for row in rows[:_CARDS_A_PAGE]]
        about = Section(cards=cards, title=f"Picture {place + 1}", note=finding.reason, photos=len(rows))
        sections.append(about if together else Section(cards=cards))
    return Page(sections=sections, next=next_start)


def _suggested(standing: Standing, finding: Finding) -> Labels | None:
    text, run = finding.suggested_label, standing.history.run
    if text is None or run is None:
        return None
    labels = (text,) if run.task == "classes" else () if text == NO_TAGS else tuple(text.split(";"))
    return standing.called_now(labels, run.number)


def _is_open(standing: Standing, finding: Finding, rows: list[int]) -> bool:
    kept = [row for row in rows if not standing.excluded[row]]
    if finding.kind == "conflict":
        return len({frozenset(standing.labels[row] or ()) for row in kept}) > 1
    return len(kept) > (finding.kind == "duplicate") and not standing.corrected[kept].all()


def _places(wanted: Mask | Iterable[bool], start: int, count: int) -> tuple[Ints, int | None]:
    mask = wanted if isinstance(wanted, np.ndarray) else np.fromiter(wanted, bool)
    places = start + np.flatnonzero(mask[start:])
    return places[:count], int(places[count]) if len(places) > count else None
