"""Excel and OpenDocument sheets as grids of text."""

import re
import zipfile
import zlib
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from tellapart.errors import DataError

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

Grid: TypeAlias = list[list[str]]

# A cell that holds something, and is not only coloured.
_FILLED_CELL = re.compile(
    rb"<(?:\w{1,9}:)?c\s[^<>]{0,200}?\br=.([A-Za-z]{1,20})(\d{1,20})[^<>]{0,200}(?<!/)>"
)
_CELLS_ALWAYS_READ, _EMPTY_FOR_EACH_FILLED = 500_000, 1000


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_sheets(path: Path, data: bytes) -> dict[str, Grid]:
    """The visible sheets that hold anything, each from its cell A1."""
    import python_calamine as calamine

    try:
        _check_extent(path, data)
        book = calamine.CalamineWorkbook.from_filelike(BytesIO(data))
        grids = {
            sheet.name: _grid(book, sheet.name)
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }
    except BaseException as error:
        # A panic in calamine is no Exception, and has no class to import.
        damage = (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
        panicked = type(error).__name__ == "PanicException"
        if isinstance(error, DataError) or not (panicked or isinstance(error, damage)):
            raise
        raise DataError(
            f"Cannot open the workbook '{path}': it is damaged, has a password, or is not a workbook. "
            "Save it again as .xlsx or CSV."
        ) from error
    return {name: grid for name, grid in grids.items() if any(map(any, grid))}


def _check_extent(path: Path, data: bytes) -> None:
    """calamine takes memory for every cell up to the last one, and ends the process if there is none."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(BytesIO(data)) as archive:
        for name in archive.namelist():
            if not re.search(r"worksheets.[^/]*\.xml$", name, re.IGNORECASE):
                continue
            cells = _FILLED_CELL.findall(archive.read(name))
            last_row = max((int(row) for _, row in cells), default=0)
            letters = max({column.upper() for column, _ in cells} or {b""}, key=lambda c: (len(c), c))
            width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
            if last_row * width > _CELLS_ALWAYS_READ + _EMPTY_FOR_EACH_FILLED * len(cells):
                raise DataError(
                    f"A sheet of '{path}' reaches to column {letters.decode()} and row {last_row:,}, but is "
                    "nearly empty. Delete the stray cells, or save the table as CSV."
                )


def _grid(book: "CalamineWorkbook", name: str) -> Grid:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument's are not reported.
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    grid = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    # A label merged down several rows is shown beside each of them, but stored in the first.
    for (top, left), (bottom, _) in merged:
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = grid[top][left]
    return grid


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"  # The class 1 is not "1.0".
    return str(cell)
