"""What a label table says of each row: a class, or tags."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from tellapart.errors import DataError
from tellapart.photos.columns import columns_called, named_column
from tellapart.photos.names import clean_name, name_key, quoted
from tellapart.photos.tables import Table, header_key
from tellapart.photos.tag_lists import commas_are_in_names, looks_like_lists, split_lists
from tellapart.records.samples import SourceOptions, Task

_CLASS_HEADERS = ("label", "class", "category", "classname", "labelname", "categoryname")
_LIST_HEADERS = ("tags", "labels")
_SUBJECT_HEADERS = ("target", "species", "breed", "diagnosis")
_LIKELY_HEADERS = (*_SUBJECT_HEADERS, "type", "classes", "classid", "tag")
LABEL_HEADERS = (*_CLASS_HEADERS, *_LIST_HEADERS, *_LIKELY_HEADERS)
_ASIDES = (
    "id",
    "index",
    "no",
    "note",
    "notes",
    "comment",
    "comments",
    "remarks",
    "caption",
    "text",
    "date",
    "url",
)

_YES = {"yes", "y", "true", "t", "x", "✓", "✔"}
_YES |= {"wahr", "vrai", "verdadero", "ja", "oui"}  # As spreadsheets in other languages save TRUE.
_NO = {"no", "n", "false", "f", "-"}
_NO |= {"falsch", "faux", "falso", "nein", "non"}
# A formula that failed is no label. `NA`, `None` and `null` are: they may be classes.
_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
_TAG_PREFIX = "probability_"
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


class NoLabelsError(DataError):
    """No column of the table stands out as holding the labels."""


@dataclass(frozen=True, kw_only=True)
class Labels:
    task: Task
    of_rows: list[tuple[str, ...] | None]
    """None for a row that has no label. A photo with no tags has `()`."""
    declared_tags: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def has_label_column(table: Table) -> bool:
    """Whether a header says outright that it holds labels. `type` may be beside the point."""
    return bool(columns_called(table, (*_CLASS_HEADERS, *_LIST_HEADERS, *_SUBJECT_HEADERS)))


def is_predictions(table: Table) -> bool:
    has_probability = any(header.lower().startswith("probability") for header in table.headers)
    return has_probability and all(table.header(name) for name in ("path", "label", "status"))


def read_labels(table: Table, options: SourceOptions, taken: Collection[str]) -> Labels:
    """`taken` are the columns that have another meaning."""
    if options.tag_columns:
        headers = list(
            dict.fromkeys(named_column(table, name, "--tag-column") for name in options.tag_columns)
        )
        if len(headers) == 1 and not _is_yes_or_no(table, headers[0]):
            return _listed_tags(table, headers[0])
        return _ticked_tags(table, headers)
    if options.label_column is not None:
        return _classes(table, named_column(table, options.label_column, "--label-column"))
    if is_predictions(table) and any(header.startswith(_TAG_PREFIX) for header in table.headers):
        return _predicted_tags(table)
    if called := columns_called(table, _CLASS_HEADERS, taken):
        header = _only(table, called)
        rivals = columns_called(table, _LIST_HEADERS, taken)
        if _is_yes_or_no(table, header):  # It may be one tag among others.
            free = [other for other in table.headers if other != header and other not in taken]
            rivals += [other for other in free if any(table.column(other)) and _is_yes_or_no(table, other)]
        return _classes(table, header, _chosen(header, rivals))
    if called := columns_called(table, _LIST_HEADERS, taken):
        return _tags_or_classes(table, _only(table, called))
    return _unnamed_labels(table, taken)


def _unnamed_labels(table: Table, taken: Collection[str]) -> Labels:
    free = [header for header in table.headers if header not in taken and not _is_aside(table, header)]
    # The row numbers that pandas and R write have no header.
    free = [header for header in free if header != "column 1" or not _all_differ(table, header)]
    filled = [header for header in free if any(table.column(header))]
    ticked = [header for header in filled if _is_yes_or_no(table, header)]
    likely = [header for header in columns_called(table, _LIKELY_HEADERS, taken) if header in filled]
    if len(ticked) > 1:
        likely = [header for header in likely if header not in ticked]

    if likely:
        header = _only(table, likely)
        return _classes(table, header, _chosen(header, [other for other in filled if other != header]))
    if len(ticked) > 1 or (
        filled and filled == ticked and not _says_no(table, ticked) and "" in table.column(ticked[0])
    ):
        # Where blank means no, an empty column is a tag that no photo has.
        unused = [] if _says_no(table, ticked) else [header for header in free if header not in filled]
        labels = _ticked_tags(table, [header for header in free if header in ticked + unused])
        return _as_guess(table, labels, [header for header in filled if header not in ticked])
    candidates = (
        filled if len(filled) == 1 else [header for header in filled if not _all_differ(table, header)]
    )
    if len(candidates) == 1:
        return _classes(table, candidates[0], (f"The column '{candidates[0]}' is read as the label.",))
    raise NoLabelsError(
        f"Cannot tell which column of '{table.path}' holds the labels: it has {quoted(table.headers)}. "
        "Name it with --label-column, or name tags with --tag-column."
    )


def _only(table: Table, headers: list[str]) -> str:
    """Columns that group the rows alike, as a class's number and its name do, are no real choice."""
    columns = [table.column(header) for header in headers]
    named = [header for header, cells in zip(headers, columns, strict=True) if not "".join(cells).isdigit()]
    pairs = len(set(zip(*columns, strict=True)))
    if len(headers) == 1 or (len(named) == 1 and all(len(set(cells)) == pairs for cells in columns)):
        return (named or headers)[0]
    raise DataError(
        f"In '{table.path}', {quoted(headers)} could each be the label. Choose with --label-column."
    )


def _chosen(header: str, others: list[str]) -> tuple[str, ...]:
    if not others:
        return ()
    return (
        f"The column '{header}' is read as the label, not {quoted(others)}. --label-column changes that.",
    )


def _classes(table: Table, header: str, notes: tuple[str, ...] = ()) -> Labels:
    cells = table.column(header)
    usable = {cell for cell in set(cells) if clean_name(cell) and cell not in _ERRORS}
    if example := looks_like_lists(usable):
        notes += (
            f"'{example}' is read as one class. If it is a list of tags, give --tag-column '{header}'.",
        )
    return _one_class_each([(cell,) if cell in usable else None for cell in cells], notes)


def _one_class_each(of_rows: list[tuple[str, ...] | None], notes: tuple[str, ...]) -> Labels:
    """`1.0` beside `1` is one number that two programs wrote. `1.10` and `01` may be codes, and stay."""
    names = {row[0] for row in of_rows if row}
    whole = {
        name: match[1] for name in names if (match := _WHOLE_NUMBER.fullmatch(name)) and match[1] in names
    }
    if whole:
        notes += (f"'{min(whole)}' and '{whole[min(whole)]}' are one class, as are numbers like them.",)
    of_rows = [(whole.get(row[0], row[0]),) if row else None for row in of_rows]
    return Labels(task="classes", of_rows=of_rows, notes=notes)


def _listed_tags(table: Table, header: str) -> Labels:
    cells = table.column(header)
    lists, notes = split_lists(set(cells) - _ERRORS, header)
    if not any(lists.values()):
        raise NoLabelsError(f"The column '{header}' of '{table.path}' is empty. Fill in the tags.")
    return Labels(task="tags", of_rows=[lists.get(cell) for cell in cells], notes=notes)


def _tags_or_classes(table: Table, header: str) -> Labels:
    tags = _listed_tags(table, header)
    if header_key(header) == "tags":
        return tags
    if not any(len(row or ()) > 1 for row in tags.of_rows):
        return _one_class_each(tags.of_rows, tags.notes)
    if commas_are_in_names(set(table.column(header))):
        note = f"Commas under '{header}' are read as part of class names. --tag-column changes that."
        return _classes(table, header, (note,))
    return tags


def _predicted_tags(table: Table) -> Labels:
    tags = tuple(
        header.removeprefix(_TAG_PREFIX) for header in table.headers if header.startswith(_TAG_PREFIX)
    )
    labels, statuses = (table.column(str(table.header(name))) for name in ("label", "status"))
    of_rows = [
        None if status == "unreadable" else tuple(filter(None, map(str.strip, label.split(";"))))
        for label, status in zip(labels, statuses, strict=True)
    ]
    return Labels(task="tags", of_rows=of_rows, declared_tags=tags)


def _ticked_tags(table: Table, headers: list[str]) -> Labels:
    says_no = _says_no(table, headers)
    of_rows: list[tuple[str, ...] | None] = []
    gaps = []
    for row in table.rows:
        answers = {header: _answer(row.cells[header]) for header in headers}
        for header, answer in answers.items():
            if answer == "other":
                raise DataError(
                    f"Row {row.number} of '{table.path}' has '{row.cells[header]}' under the tag '{header}'. "
                    "Write 1 or 0 there."
                )
        if says_no and set(answers.values()) == {
            "blank"
        }:  # Among rows of 0 and 1, nobody has labelled this one.
            of_rows.append(None)
            continue
        if says_no and "blank" in answers.values():
            gaps.append(row.number)
        of_rows.append(tuple(header for header, answer in answers.items() if answer == "yes"))
    notes = (f"An empty tag cell is read as no, first in row {gaps[0]} of '{table.path}'.",) if gaps else ()
    return Labels(task="tags", of_rows=of_rows, declared_tags=tuple(headers), notes=notes)


def _as_guess(table: Table, tags: Labels, others: list[str]) -> Labels:
    columns, notes = quoted(tags.declared_tags), tags.notes
    one_each = len(tags.declared_tags) > 1 and all(row is None or len(row) == 1 for row in tags.of_rows)
    if one_each:
        notes += (f"Each row of '{table.path}' has exactly one of {columns}, so they are read as classes.",)
    if others:
        notes += (f"The labels are read from {columns}, not {quoted(others)}. --label-column changes that.",)
    return Labels(
        task="classes" if one_each else "tags",
        of_rows=tags.of_rows,
        declared_tags=() if one_each else tags.declared_tags,
        notes=notes,
    )


@lru_cache(maxsize=256)
def _answer(cell: str) -> Literal["yes", "no", "blank", "other"]:
    word, number = name_key(cell), None
    with suppress(ValueError):
        number = float(word.replace(",", "."))
    if number == 1 or word in _YES:
        return "yes"
    if number == 0 or word in _NO:
        return "no"
    return "other" if word else "blank"


def _is_aside(table: Table, header: str) -> bool:
    """`date` and `text` may also be tags."""
    answers = set(map(_answer, set(table.column(header))))
    return header_key(header) in _ASIDES and ("other" in answers or answers == {"blank"})


def _is_yes_or_no(table: Table, header: str) -> bool:
    """One slip must not turn a tag into some other column: `_ticked_tags` reports it by its row."""
    cells = [cell for cell in table.column(header) if cell]
    odd = [cell for cell in cells if _answer(cell) == "other"]
    return len(odd) <= max(len(cells) // 20, len(cells) >= 4)


def _says_no(table: Table, headers: list[str]) -> bool:
    return any(_answer(cell) == "no" for header in headers for cell in set(table.column(header)))


def _all_differ(table: Table, header: str) -> bool:
    return len(set(map(name_key, table.column(header)))) == len(table.rows)
