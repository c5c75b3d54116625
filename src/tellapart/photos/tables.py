"""The one table reader (CSV, TSV and spreadsheets) and the one table writer."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from tellapart.errors import DataError
from tellapart.photos.formats import has_photo_suffix
from tellapart.photos.names import clean_name, name_key, quoted
from tellapart.photos.workbooks import Grid, is_workbook, read_sheets
from tellapart.storage import replacing

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})

_DELIMITERS = "\t,;|"
_TOP_ROWS = 50  # The header is among these, and they settle the delimiter.
_CELLS_ALWAYS_READ, _LACKING_FOR_EACH_GIVEN = 500_000, 100
# Apostrophes already there are matched too, so that taking one off restores any text.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[+-]?\d+)?")


@dataclass(frozen=True, slots=True)
class TableRow:
    number: int
    """As a spreadsheet numbers it: the file's first row is 1."""
    cells: Mapping[str, str]
    """By header, without spaces at the ends. Every header is there."""


@dataclass(frozen=True, kw_only=True)
class Table:
    path: Path
    headers: tuple[str, ...]
    """Distinct. A column without one is `column 1`, `column 2` and so on."""
    rows: tuple[TableRow, ...]
    """Empty rows are left out."""
    notes: tuple[str, ...] = ()

    def header(self, name: str) -> str | None:
        """The table's own spelling of a column's name, if it has that column."""
        if name in self.headers:
            return name
        return next((header for header in self.headers if header_key(header) == header_key(name)), None)

    def column(self, header: str) -> list[str]:
        return [row.cells[header] for row in self.rows]


def header_key(header: str) -> str:
    """Equal for `File Name`, `file_name` and `filename`."""
    return re.sub(r"[ _.:*#-]", "", name_key(header))


def read_table(path: Path, expected: Collection[str] = ()) -> Table:
    """Every cell as text. `expected` headers tell the header from a title, and a sheet from others."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read the table '{path}': {str(error.strerror).lower()}.") from error
    keys = {header_key(name) for name in expected}
    grid, notes = _best_sheet(path, data, keys) if is_workbook(data) else _parse_text(path, data, keys)
    numbered = [(number, row) for number, row in enumerate(map(_as_typed, grid), start=1) if any(row)]
    if not numbered:
        raise DataError(f"The table '{path}' is empty. It needs a header, and a row for each photo.")

    start = _header_place([row for _, row in numbered[:_TOP_ROWS]], keys)
    titles = numbered[start][1]
    body = [(number, row) for number, row in numbered[start + 1 :] if row != titles]
    if any(map(has_photo_suffix, titles)):  # No header: the first row already names a photo.
        body.insert(0, numbered[start])
        titles = [""] * len(titles)
    places = _name_columns(path, titles, body)
    rows = tuple(
        TableRow(number, {header: row[place] if place < len(row) else "" for header, place in places.items()})
        for number, row in body
    )
    return Table(path=path, headers=tuple(places), rows=rows, notes=notes)


def write_csv(
    target: TextIO | str | os.PathLike[str],
    columns: Sequence[str],
    rows: Iterable[Sequence[object] | Mapping[str, object]],
) -> None:
    """A row is a sequence in the order of `columns`, or a mapping. None is an empty cell.

    A file gets the byte-order mark that Excel needs to show accents, and appears only once it is
    whole. A stream gets none, since it usually feeds another program.
    """
    if not isinstance(target, str | os.PathLike):
        _write_rows(target, columns, rows)
        return
    with (
        replacing(Path(target)) as draft,
        draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as stream,
    ):
        _write_rows(stream, columns, rows)


def _write_rows(
    stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object] | Mapping[str, object]]
) -> None:
    stream.write(csv_line(columns))
    for row in rows:
        stream.write(csv_line(map(row.get, columns) if isinstance(row, Mapping) else row))


def csv_line(cells: Iterable[object]) -> str:
    """One row with its line ending. Text that a spreadsheet would run as a formula is escaped."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(_escaped, cells))
    return line.getvalue()


def _escaped(value: object) -> str:
    text = "" if value is None else str(value).replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def _as_typed(row: list[str]) -> list[str]:
    cells = (cell.strip("\ufeff\0\x1a").strip() for cell in row)
    return [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells]


def _best_sheet(path: Path, data: bytes, keys: set[str]) -> tuple[Grid, tuple[str, ...]]:
    sheets = read_sheets(path, data)
    if not sheets:
        return [], ()
    name = max(sheets, key=lambda name: _fitness(sheets[name][:_TOP_ROWS], keys)[:2])
    others = [other for other in sheets if other != name]
    notes = (f"Only the sheet '{name}' of '{path}' is read, not {quoted(others)}.",) if others else ()
    return sheets[name], notes


def _parse_text(path: Path, data: bytes, keys: set[str]) -> tuple[Grid, tuple[str, ...]]:
    text, notes = _decode(path, data)
    # Excel obeys this line and hides it.
    if declared := re.match(r'"?sep=([^"\r\n])"?[,;\t]*(\r\n|\r|\n)', text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda delimiter: _fitness(_top_rows(text, delimiter), keys))
    grid: Grid = []
    try:
        grid.extend(
            csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
        )
    except csv.Error as error:
        raise DataError(
            f"Row {len(grid) + 1} of '{path}' has a quotation mark that does not end with its cell. "
            "Close it or remove it."
        ) from error
    return grid, notes


def _decode(path: Path, data: bytes) -> tuple[str, tuple[str, ...]]:
    from bs4 import UnicodeDammit

    if not data.strip(b"\xef\xbb\xbf\xff\xfe"):  # Nothing, or only a byte-order mark.
        return "", ()
    # A byte-order mark, else these in order. Guessing by letter statistics garbled short UTF-8 tables.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if encoding.startswith("utf") and not decoded.contains_replacement_characters:
        return text, ()
    word = re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text)
    if encoding != "windows-1252" or decoded.contains_replacement_characters or word is None:
        raise DataError(f"'{path}' is neither Unicode nor Western European text. Save it as 'CSV UTF-8'.")
    return text, (f"'{path}' is not UTF-8. If '{word[0]}' is misspelt here, save it as 'CSV UTF-8'.",)


def _top_rows(text: str, delimiter: str) -> Grid:
    # Short enough that no cell can pass the csv module's size limit.
    lines = io.StringIO(text[:100_000], newline="")
    return list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), _TOP_ROWS))


def _fitness(rows: Grid, keys: set[str]) -> tuple[bool, int, int]:
    """How much these rows look like the table that is wanted. Larger is better."""
    wide = [row for row in rows if len(row) > 1]
    names_photos = any(has_photo_suffix(cell.strip()) for row in wide for cell in row)
    known = max((_known(row, keys) for row in wide), default=0)
    return known > 0 or names_photos, known, max(Counter(map(len, wide)).values(), default=0)


def _known(row: list[str], keys: set[str]) -> int:
    return len(keys & {header_key(cell) for cell in row})


def _header_place(rows: Grid, keys: set[str]) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    # The header is not below the first row that names a photo, whatever later cells say.
    first_photo = next(
        (place for place, row in enumerate(rows) if filled[place] > 1 and any(map(has_photo_suffix, row))),
        None,
    )
    above = range(len(rows) if first_photo is None else first_photo)
    wide = [place for place in above if filled[place] > 1]
    if known := [place for place in wide if _known(rows[place], keys)]:
        return max(known, key=lambda place: (_known(rows[place], keys), filled[place]))
    if first_photo is not None:
        return wide[-1] if wide else first_photo
    usual = Counter(filled).most_common(1)[0][0]
    return next((place for place in wide if filled[place] >= usual - 1), 0)


def _name_columns(path: Path, titles: list[str], body: list[tuple[int, list[str]]]) -> dict[str, int]:
    for number, row in body:
        if any(row[len(titles) :]):
            raise DataError(
                f"Row {number} of '{path}' has {len(row)} cells, but the header has {len(titles)}. "
                "Put quotation marks around a cell that holds the separator."
            )
    given = sum(len(row) for _, row in body)
    if len(titles) * len(body) > _CELLS_ALWAYS_READ + _LACKING_FOR_EACH_GIVEN * given:
        raise DataError(
            f"The header of '{path}' has {len(titles):,} cells, and its rows have far fewer. "
            "Remove the columns that are not used."
        )
    places: dict[str, int] = {}
    for place, title in enumerate(titles):
        if not title and not any(place < len(row) and row[place] for _, row in body):
            continue
        header = clean_name(title) or f"column {place + 1}"
        if header in places:
            raise DataError(f"'{path}' has two columns named '{header}'. Rename or remove one.")
        places[header] = place
    return places
