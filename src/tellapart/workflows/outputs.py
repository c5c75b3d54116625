"""Keeping a table or a page from being written over something that matters."""

from pathlib import Path

from tellapart.errors import SettingError
from tellapart.photos.formats import PHOTO_SUFFIXES, RAW_SUFFIXES, SIGNATURE_BYTES, format_of

_PAGES = {".html", ".htm"}
_NEVER_WRITTEN = (
    PHOTO_SUFFIXES | RAW_SUFFIXES | {".onnx", ".db", ".npz", ".bin", ".xlsx", ".xlsm", ".xls", ".ods"}
)


def check_output(output: Path, *inputs: Path, page: bool = False) -> None:
    """`--csv *.jpg`, with the table's name forgotten, would otherwise replace the first photo."""
    if output.is_dir():
        raise SettingError(f"'{output}' is a folder: give the name of a file to write.")
    other_kind = {".csv", ".tsv"} if page else _PAGES
    if output.suffix.lower() in _NEVER_WRITTEN | other_kind or _holds_a_photo(output):
        usual = ".html for a page" if page else ".csv for a table, or .json or .jsonl for JSON"
        raise SettingError(f"Will not write to '{output}': give a name that ends in {usual}.")
    if output.exists() and any(given.exists() and output.samefile(given) for given in inputs):
        raise SettingError(f"Will not write over '{output}', which is being read: give another name.")


def check_page_name(page: Path, option: str) -> None:
    if page.suffix.lower() not in _PAGES:
        raise SettingError(f"A browser would not open '{page}': give {option} a name that ends in .html.")


def _holds_a_photo(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return format_of(file.read(SIGNATURE_BYTES)) is not None
