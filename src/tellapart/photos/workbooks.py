"""Excel and OpenDocument sheets as grids of text."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from tellapart.errors import DataError

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

Grid: TypeAlias = list[list[str]]


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_sheets(path: Path, data: bytes) -> dict[str, Grid]:
    """The visible sheets that hold anything, each from its cell A1."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(BytesIO(data))
        grids = {
            sheet.name: _grid(book, sheet.name)
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }
    except calamine.CalamineError as error:
        raise DataError(
            f"Cannot open the workbook '{path}': it is damaged, has a password, or is not a workbook. "
            "Save it again as .xlsx or CSV."
        ) from error
    return {name: grid for name, grid in grids.items() if any(map(any, grid))}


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
