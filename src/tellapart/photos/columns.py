"""Which columns of a label table name the photo, its side and its group."""

from collections.abc import Collection

from tellapart.errors import DataError
from tellapart.photos.formats import has_photo_suffix
from tellapart.photos.names import clean_name, name_key, quoted
from tellapart.photos.splits import split_named
from tellapart.photos.tables import Table, TableRow, header_key
from tellapart.records.samples import Split

# Header keys, the likeliest first.
_FILE_HEADERS = (
    *("path", "filepath", "imagepath", "imgpath", "photopath"),
    *("filename", "fname", "file", "imagefile", "imagename", "imgname", "image", "img", "photo", "picture"),
    *("paths", "filepaths", "filenames", "files", "images", "photos"),
)
PATH_HEADERS = (*_FILE_HEADERS, "imageid", "imgid", "photoid", "id", "idcode", "name")
_SPLIT_HEADERS = ("split", "set", "subset", "dataset", "datasplit", "partition", "usage")
_GROUP_HEADERS = ("group", "groupid")


def named_column(table: Table, name: str, flag: str) -> str:
    header = table.header(name)
    if header is None:
        raise DataError(f"'{table.path}' has no column '{name}'. Give {flag} one of {quoted(table.headers)}.")
    return header


def columns_called(table: Table, keys: Collection[str], taken: Collection[str] = ()) -> list[str]:
    """In the order of `keys`."""
    free = [header for header in table.headers if header not in taken]
    return [header for key in keys for header in free if header_key(header) == key]


def path_columns(table: Table, given: Collection[str], taken: Collection[str]) -> list[str]:
    if given:
        return [named_column(table, name, "--path-column") for name in given]
    holding = [header for header in table.headers if header not in taken and _holds_files(table, header)]
    if len(holding) == 1:
        return holding
    if not holding:
        # Ids without an extension look like any other text, so only the header can tell.
        if called := columns_called(table, PATH_HEADERS, taken):
            return called[:1]
        raise DataError(
            f"No column of '{table.path}' names photos. Give --path-column one of {quoted(table.headers)}."
        )
    called = [header for header in columns_called(table, _FILE_HEADERS) if header in holding]
    if called and all(_repeats(table, other, called[0]) for other in called[1:]):
        return called[:1]
    raise DataError(f"In '{table.path}', {quoted(holding)} all name photos. Choose one with --path-column.")


def photo_name(row: TableRow, headers: list[str]) -> str:
    cells = [row.cells[header] for header in headers]
    return "/".join(filter(None, cells)) if cells[-1] else ""


def split_column(table: Table, taken: Collection[str]) -> str | None:
    """A column called `set` may hold anything, so it must also name a side."""
    called = columns_called(table, _SPLIT_HEADERS, taken)
    return next((header for header in called if any(map(split_named, set(table.column(header))))), None)


def group_column(table: Table, taken: Collection[str]) -> str | None:
    return next(iter(columns_called(table, _GROUP_HEADERS, taken)), None)


def splits_of(table: Table, header: str | None) -> list[Split | None]:
    if header is None:
        return [None] * len(table.rows)
    sides = {cell: split_named(cell) for cell in set(table.column(header))}
    for row in table.rows:
        if (cell := row.cells[header]) and sides[cell] is None:
            raise DataError(
                f"Row {row.number} of '{table.path}' has '{cell}' under '{header}'. "
                "Write train, validation or test there."
            )
    return [sides[cell] for cell in table.column(header)]


def groups_of(table: Table, header: str | None) -> list[str | None]:
    if header is None:
        return [None] * len(table.rows)
    first_spelling: dict[str, str] = {}
    return [
        first_spelling.setdefault(name_key(cell), clean_name(cell)) or None for cell in table.column(header)
    ]


def _holds_files(table: Table, header: str) -> bool:
    cells = [cell for cell in table.column(header) if cell]
    files = sum(has_photo_suffix(cell) and not cell.startswith(("http://", "https://")) for cell in cells)
    return files > len(cells) / 2


def _repeats(table: Table, name: str, path: str) -> bool:
    return all(row.cells[path].endswith(row.cells[name]) for row in table.rows)
