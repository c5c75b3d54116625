"""Choosing a folder in the page, since a browser will not tell a server where one is."""

import os
from dataclasses import dataclass
from pathlib import Path

from tellapart.errors import DataError
from tellapart.photos.formats import has_photo_suffix
from tellapart.photos.names import natural_key
from tellapart.records.text import printable

_MOST_FOLDERS = 500


@dataclass(frozen=True, kw_only=True)
class Folder:
    path: str
    parent: str | None
    folders: dict[str, str]
    """Their paths, by name."""
    photos: int
    """Directly inside it."""


def typed_path(text: str) -> Path:
    """File managers copy a path with quotation marks around it."""
    path = Path(os.path.expanduser(text.strip().strip('"')))  # noqa: PTH111 (it never raises)
    if not text.strip() or not os.path.exists(path):  # noqa: PTH110 (as above)
        raise DataError(f"There is no folder '{printable(text)}': check the path.")
    return path.resolve()


def browse(text: str, otherwise: Path) -> Folder:
    path = typed_path(text) if text else otherwise.resolve()
    try:
        with os.scandir(path) as scan:
            entries = [(entry.name, os.path.isdir(entry)) for entry in scan]  # noqa: PTH112 (as above)
    except OSError as error:
        raise DataError(f"Cannot look into '{path}': {str(error.strerror).lower()}.") from error
    names = sorted((name for name, inside in entries if inside and not name.startswith(".")), key=natural_key)
    return Folder(
        path=printable(str(path)),
        parent=None if path.parent == path else printable(str(path.parent)),
        folders={printable(name): printable(str(path / name)) for name in names[:_MOST_FOLDERS]},
        photos=sum(not inside and has_photo_suffix(name) for name, inside in entries),
    )
