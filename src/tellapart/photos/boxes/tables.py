"""Boxes as the rows of a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tellapart.errors import DataError
from tellapart.photos import columns
from tellapart.photos.boxes.marking import Marking, frame_of, number
from tellapart.photos.labels import LABEL_HEADERS
from tellapart.photos.locating import Place, locate
from tellapart.photos.names import name_key, quoted
from tellapart.photos.tables import Table, TableRow, header_key
from tellapart.records.progress import Progress
from tellapart.records.samples import FRACTIONS, Box, Skipped, SourceOptions
from tellapart.records.search import is_no_target

# Header keys. The last two of the first kind are far edges, and of the second a width and a height.
_EDGES = ("xmin ymin xmax ymax", "minx miny maxx maxy", "x1 y1 x2 y2", "x0 y0 x1 y1", "left top right bottom")
_SIDES = (
    *("bboxx bboxy bboxwidth bboxheight", "left top width height"),
    *("x y w h", "x y width height"),
)
_FRAMES = ("imagewidth imageheight", "width height")
_UNNAMED = "object"
_DECIMAL_POINT = re.compile(r"\.(?!\d{3}(?!\d))")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True, kw_only=True)
class _Layout:
    paths: list[str]
    edges: list[str]
    gives_sides: bool
    label: str | None
    frame: list[str]
    in_fractions: bool
    decimal_commas: bool
    """Then a point marks thousands."""


def has_boxes(table: Table) -> bool:
    return bool(_first_present(table, _EDGES + _SIDES))


def read_box_tables(
    tables: Sequence[Table], root: Path | None, options: SourceOptions, progress: Progress
) -> Marking:
    """`root` is the folder that holds several tables."""
    marking = None
    for table in tables:
        layout = _layout(table, options)
        names = [columns.photo_name(row, layout.paths) for row in table.rows]
        located = locate(
            {name: row.number for name, row in zip(names[::-1], table.rows[::-1], strict=True) if name},
            table.path,
            labels=None,
            root=options.root,
            typed_here=table.header("probability") is not None,
            progress=progress,
        )
        marking = marking or Marking(root=options.root or root or located.root)
        marking.notes += [*table.notes, *located.notes, *_assumptions(table, layout)]
        splits = columns.splits_of(table, columns.split_column(table, ()))
        groups = columns.groups_of(table, columns.group_column(table, ()))
        for row, name, split, group in zip(table.rows, names, splits, groups, strict=True):
            if place := located.places.get(name):
                marking.add_picture(place, split=split, group=group, columns=row.cells)
                _add_row(marking, place, row, layout)
            else:
                reason = "there is no such file" if name else "the row names no file"
                marking.skipped.append(Skipped(path=name or str(table.path), reason=reason, row=row.number))
    assert marking
    return marking


def _add_row(marking: Marking, place: Place, row: TableRow, layout: _Layout) -> None:
    label = row.cells[layout.label] if layout.label else _UNNAMED
    cells = [row.cells[header] for header in layout.edges]
    if all(name_key(cell) in ("", "na", "nan", "-") for cell in cells) and (
        not layout.label or not label or is_no_target(label)
    ):
        return
    left, top, right, bottom = (
        number(cell.replace(".", "") if layout.decimal_commas else cell) for cell in cells
    )
    if layout.gives_sides:
        right, bottom = left + right, top + bottom
    frame = frame_of(*(row.cells[header] for header in layout.frame)) if layout.frame else None
    marking.add_box(
        place,
        Box(
            label=label,
            box_xyxy=(left, top, right, bottom),
            frame=FRACTIONS if layout.in_fractions else frame,
            row=row.number,
        ),
    )


def _layout(table: Table, options: SourceOptions) -> _Layout:
    if not table.rows:
        raise DataError(f"The table '{table.path}' has no rows under its header. Add a row for each box.")
    far_edges = _first_present(table, _EDGES)
    edges = far_edges or _first_present(table, _SIDES)
    paths = columns.path_columns(table, options.path_columns, edges)
    frame = _first_present(table, _FRAMES)
    frame = [] if set(frame) & set(edges) else frame
    cells = [(row, row.cells[header]) for row in table.rows for header in edges]
    # Unless another cell shows that commas are decimal marks here, 1,234 could be either.
    commas = [(row, cell) for row, cell in cells if "," in cell]
    if commas and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        raise DataError(
            f"Row {commas[0][0].number} of '{table.path}' has '{commas[0][1]}', whose comma may mark "
            "thousands or decimals. Write plain numbers, such as 1234 or 1.234."
        )
    return _Layout(
        paths=paths,
        edges=edges,
        gives_sides=not far_edges,
        label=_label_column(table, options, [*paths, *edges, *frame]),
        frame=frame,
        decimal_commas=bool(commas) and not any(_DECIMAL_POINT.search(cell) for _, cell in cells),
        in_fractions=not any(number(cell) > 1.5 for _, cell in cells),
    )


def _label_column(table: Table, options: SourceOptions, taken: list[str]) -> str | None:
    if options.label_column:
        return columns.named_column(table, options.label_column, "--label-column")
    taken = [*taken, *filter(None, [columns.split_column(table, ()), columns.group_column(table, ())])]
    called = columns.columns_called(table, (*LABEL_HEADERS, "labelname", "celltype", "name"), taken)
    others = [header for header in table.headers if header not in taken]
    if called or len(others) <= 1:
        return next(iter(called + others), None)
    raise DataError(f"Give --label-column the column of '{table.path}' with the labels: {quoted(others)}.")


def _assumptions(table: Table, layout: _Layout) -> list[str]:
    made = {
        f"{quoted(layout.edges[:2])} are read as a box's top left corner": header_key(layout.edges[0]) == "x",
        "the boxes are read as fractions of each picture, since none is larger than 1": layout.in_fractions,
        f"there is no column of labels, so every box is an '{_UNNAMED}'": layout.label is None,
    }
    return [f"In '{table.path}', {assumption}." for assumption, holds in made.items() if holds]


def _first_present(table: Table, choices: Sequence[str]) -> list[str]:
    for keys in map(str.split, choices):
        if len(headers := columns.columns_called(table, keys)) == len(keys):
            return headers
    return []
