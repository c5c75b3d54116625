"""Sets whose labels are in a table."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from tellapart.errors import DataError
from tellapart.photos import columns
from tellapart.photos.gathering import Gathered
from tellapart.photos.labels import LABEL_HEADERS, Labels, NoLabelsError, is_predictions, read_labels
from tellapart.photos.locating import Located, Place, locate
from tellapart.photos.names import name_key, quoted
from tellapart.photos.tables import Table, header_key, read_table
from tellapart.records.progress import Progress
from tellapart.records.samples import Sample, Skipped, SourceOptions
from tellapart.records.text import printable

_NO_FILE = "the row names no file"


def open_table(path: Path, options: SourceOptions) -> Table:
    return read_table(path, [*_asked(options), *options.path_columns, *columns.PATH_HEADERS, *LABEL_HEADERS])


def _asked(options: SourceOptions) -> list[str]:
    return [*options.tag_columns, *filter(None, [options.label_column])]


def read_label_table(table: Table, options: SourceOptions, progress: Progress) -> Gathered:
    """Each row becomes a sample or is skipped, and at least one becomes a sample."""
    path = table.path
    if not table.rows:
        raise DataError(f"The table '{path}' has no rows under its header. Add a row for each photo.")

    taken = [header for name in _asked(options) if (header := table.header(name))]
    path_headers = columns.path_columns(table, options.path_columns, taken)
    table, totals = _without_totals(table, path_headers[-1])
    split_header, group_header = columns.split_column(table, taken), columns.group_column(table, taken)
    # The label may also be a part of the path, as in `--path-column label --path-column file`.
    others = [path_headers[-1], *filter(None, [split_header, group_header])]
    labels = read_labels(
        table, options, others + columns.columns_called(table, ("folder", "dir", "directory"))
    )

    names = [columns.photo_name(row, path_headers) for row in table.rows]
    first_rows: dict[str, int] = {}
    label_keys = {}
    for name, row, row_labels in zip(names, table.rows, labels.of_rows, strict=True):
        if name and row_labels is not None:
            first_rows.setdefault(name, row.number)
            label_keys[name] = tuple(map(name_key, row_labels))
    located = locate(
        first_rows,
        path,
        labels=label_keys,
        root=options.root,
        typed_here=is_predictions(table),
        progress=progress,
    )

    gathered = Gathered(
        root=located.root,
        task=labels.task,
        notes=[*table.notes, *labels.notes, *located.notes],
        declared_tags=list(labels.declared_tags),
    )
    if (
        split_header is None
        and (unused := table.header("split"))
        and unused not in [*taken, *labels.declared_tags]
    ):
        gathered.notes.append(
            f"The column '{unused}' does not say train, validation or test, and is not used."
        )
    _add_rows(gathered, table, names, labels, located, split_header, group_header)
    gathered.skipped += totals
    _note_several_classes(gathered)
    if not gathered.samples:
        raise _nothing_usable(table, first_rows, located)
    return gathered


def _without_totals(table: Table, path_header: str) -> tuple[Table, list[Skipped]]:
    """A last row of sums would make columns of 0 and 1 look like something else."""
    *rows, last = table.rows
    if not rows or header_key(last.cells[path_header]) not in ("", "total", "totals", "sum", "grandtotal"):
        return table, []
    totals = Skipped(path=str(table.path), reason=_NO_FILE, row=last.number)
    return replace(table, rows=tuple(rows)), [totals]


def _add_rows(
    gathered: Gathered,
    table: Table,
    names: list[str],
    labels: Labels,
    located: Located,
    split_header: str | None,
    group_header: str | None,
) -> None:
    splits, groups = columns.splits_of(table, split_header), columns.groups_of(table, group_header)
    seen: dict[object, tuple[int, int]] = {}
    for row, name, row_labels, split, group in zip(
        table.rows, names, labels.of_rows, splits, groups, strict=True
    ):
        place = located.places.get(name)
        if not name:
            reason = _NO_FILE
        elif row_labels is None:
            reason = "the row has no label"
        elif place is None:
            reason = located.reasons.get(name, "there is no such file")
        # One photo under two classes, or on two sides, stays twice: the audit reports those.
        elif (key := (place, split, name_key(row_labels[0]) if labels.task == "classes" else None)) in seen:
            index, number = seen[key]
            reason = f"it repeats row {number}"
            first = gathered.samples[index]
            if labels.task == "tags" and not set(row_labels) <= set(first.labels):
                gathered.samples[index] = replace(first, labels=first.labels + row_labels)
                reason += ", which takes its tags"
        else:
            seen[key] = len(gathered.samples), row.number
            gathered.samples.append(
                Sample(
                    locator=locator_of(place, located.root),
                    file=place.file,
                    row=place.row,
                    labels=row_labels,
                    split=split,
                    columns=row.cells,
                    group=group,
                )
            )
            continue
        gathered.skipped.append(Skipped(path=name or str(table.path), reason=reason, row=row.number))


def _note_several_classes(gathered: Gathered) -> None:
    counts = Counter((sample.locator, sample.split) for sample in gathered.samples)
    if several := [locator for (locator, _), count in counts.items() if count > 1]:
        gathered.notes.append(
            f"Rows give more than one class to {quoted(several)}. If the labels are tags, give --tag-column."
        )


def locator_of(place: Place, root: Path) -> str:
    try:
        relative = os.path.relpath(place.file, root)
    except ValueError:  # On another drive.
        relative = str(place.file)
    locator = printable(relative.replace(os.sep, "/"))
    return locator if place.row is None else f"{locator}#{place.row}"


def _nothing_usable(table: Table, first_rows: dict[str, int], located: Located) -> DataError:
    if not first_rows:
        return NoLabelsError(f"No row of '{table.path}' has both a file and a label. Fill in the labels.")
    name, number = next(iter(first_rows.items()))
    return DataError(
        f"None of the photos in '{table.path}' is under '{located.root.absolute()}': "
        f"row {number} names '{name}'. Give their folder with --root, or their column with --path-column."
    )
