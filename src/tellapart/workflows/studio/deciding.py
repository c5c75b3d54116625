"""A person's decisions about photos and classes, as steps. Each returns its description."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from tellapart.errors import DataError
from tellapart.photos.names import clean_name, name_key, quoted
from tellapart.project.corrections import Correction, keyed
from tellapart.project.ledger import Asked, Label, Labels, Rename, renamed
from tellapart.project.steps import Step
from tellapart.wording import clipped, counted
from tellapart.workflows.studio.standing import Standing

Action: TypeAlias = Literal["label", "exclude", "pass"]

_LONGEST_NAME = 200
_MOST_CLASSES = 2000


def decide(step: Step, standing: Standing, action: Action, photos: Mapping[str, Labels], asked: Asked) -> str:
    """`photos` gives each id its labels, which only `label` reads. `pass` also ends an exclusion."""
    wanted = {standing.row_of(photo_id): labels for photo_id, labels in photos.items()}
    if not wanted:
        raise DataError("No photo was given: select one first.")
    if standing.history.sealed[list(wanted)].any() and (asked != "random" or len(wanted) > 1):
        raise DataError("A sealed test photo gets its label only as a random question.")
    if action == "label":
        wanted = {row: _checked(labels, standing) for row, labels in wanted.items()}

    corrections = {}
    for row, labels in wanted.items():
        current = standing.labels[row]
        if current is None or (standing.history.sealed[row] and action != "pass"):
            first = Label(labels if action == "label" else None, action == "exclude", asked)
            step.label(standing.catalogue.photos[row].content, first)
        elif action == "label" and (draft := _draft(standing, row)):
            step.label(standing.catalogue.photos[row].content, draft._replace(labels=labels))
        elif action != "pass" or standing.excluded[row]:
            corrections[row] = Correction(action == "exclude", labels if action == "label" else current)
    _correct(step, standing, corrections)
    if action == "pass" and standing.excluded[list(wanted)].all():
        return f"Brought back {counted(len(wanted), 'photo')}"
    return _description(action, list(wanted.values()))


def add_class(step: Step, standing: Standing, name: str) -> str:
    name = _checked_name(name, standing)
    if same := _spelt_alike(name, standing):
        raise DataError(f"There is already {quoted([same])}: give another name.")
    if len(standing.classes) >= _MOST_CLASSES:
        raise DataError(f"The studio takes no more than {_MOST_CLASSES:,} names: merge some.")
    step.name_class(max(standing.named, default=0) + 1, name)
    return f"Added '{clipped(name)}'"


def rename_class(step: Step, standing: Standing, old: str, new: str) -> str:
    """Taking another class's name merges the two."""
    _checked_names([old], standing)
    new = _checked_name(new, standing)
    merged = _spelt_alike(new, standing)
    new = merged if merged and merged != old else new
    if new == old:
        raise DataError(f"It is called {quoted([old])} already: give another name.")
    now = {old: new}
    step.rename(len(standing.renames) + 1, Rename(old, new, standing.history.last_run))
    for position, name in standing.named.items():
        if name == old:
            step.name_class(position, new)
    for content, label in standing.first_labels.items():
        if label.labels and old in label.labels:
            step.label(content, label._replace(labels=renamed(label.labels, now)))
    for key, correction in standing.corrections.items():
        if old in key.given_labels + correction.labels:
            step.correct(key, None)
            step.correct(
                key._replace(given_labels=renamed(key.given_labels, now)),
                correction._replace(labels=renamed(correction.labels, now)),
            )
    verb, link = ("Merged", "into") if new in standing.classes else ("Renamed", "to")
    return f"{verb} '{clipped(old)}' {link} '{clipped(new)}'"


def _draft(standing: Standing, row: int) -> Label | None:
    """A label that no run has seen. Changing it follows no model's opinion, so it is not a correction."""
    photo = standing.catalogue.photos[row]
    if photo.in_source or standing.corrected[row] or photo.content in standing.history.in_run:
        return None
    return standing.first_labels[photo.content]


def _correct(step: Step, standing: Standing, decided: dict[int, Correction]) -> None:
    catalogue = standing.catalogue
    contents = {catalogue.photos[row].content for row in decided}
    rows = [twin for content in contents for twin in catalogue.rows_of[content]]
    corrections = keyed(
        {position: decided[row] for position, row in enumerate(rows) if row in decided},
        [standing.as_given(row) for row in rows],
        {position: catalogue.photos[row].content for position, row in enumerate(rows)},
        standing.corrections,
    )
    for key, correction in corrections.items():
        step.correct(key, correction)


def _checked(labels: Labels, standing: Standing) -> Labels:
    _checked_names(list(labels), standing)
    if standing.catalogue.task == "classes" and len(labels) != 1:
        raise DataError(f"A photo has one class, not {len(labels)}.")
    return renamed(labels, {})


def _checked_names(names: list[str], standing: Standing) -> None:
    if unknown := [name for name in names if name not in standing.classes]:
        raise DataError(f"There is no {quoted([clipped(unknown[0])])} any more: it may have been renamed.")


def _checked_name(name: str, standing: Standing) -> str:
    name = clean_name(name)
    if not 0 < len(name) <= _LONGEST_NAME:
        raise DataError(f"A name needs 1 to {_LONGEST_NAME} characters, not {len(name):,}.")
    if standing.catalogue.task == "tags" and ";" in name:
        raise DataError("In a table, ';' separates tags: give a name without it.")
    return name


def _spelt_alike(name: str, standing: Standing) -> str | None:
    return next((known for known in standing.classes if name_key(known) == name_key(name)), None)


def _description(action: Action, labels: list[Labels]) -> str:
    photos = counted(len(labels), "photo")
    if action != "label":
        return f"Excluded {photos}" if action == "exclude" else f"Passed over {photos}"
    return f"Labelled {photos}" + (
        f" {clipped(quoted(labels[0]))}" if len(set(labels)) == 1 and labels[0] else ""
    )
