"""The labels as a table, and as a clean copy in class folders."""

import hashlib
import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np

from tellapart.auditing.verdicts import NO_TAGS
from tellapart.errors import UnreadablePhotoError
from tellapart.photos.encoding import encoded
from tellapart.photos.folder_names import folder_names
from tellapart.photos.names import name_key
from tellapart.photos.reading import decode
from tellapart.photos.tables import write_csv
from tellapart.records.predictions import TAG_SEPARATOR
from tellapart.records.tabular import Row
from tellapart.workflows.studio.catalogue import Photo
from tellapart.workflows.studio.standing import Standing

_TAGS_TABLE, _MISSING_TABLE = "labels.csv", "missing.csv"


class _Outflow(io.RawIOBase):
    """Holds what a zip has written until it is sent."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: object, /) -> int:
        assert isinstance(data, bytes)
        self._parts.append(data)
        return len(data)

    def drain(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def csv_bytes(columns: Sequence[str], rows: Iterable[Row]) -> bytes:
    text = io.StringIO()
    write_csv(text, columns, rows)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def labels_table(standing: Standing) -> bytes:
    """Every labelled photo that is not excluded, as a table that `train` reads."""
    header = "label" if standing.catalogue.task == "classes" else "tags"
    rows = (
        {
            "path": photo.sample.path,
            header: label,
            "given_in": "studio" if standing.confirmed[row] else "source",
        }
        for row, photo, label in _kept(standing)
    )
    return csv_bytes(("path", header, "given_in"), rows)


def clean_copy(standing: Standing) -> Iterator[bytes]:
    """A zip, piece by piece. Identical files with one label are in it once."""
    kept = {(label, photo.content): photo for _, photo, label in reversed(_kept(standing))}
    labels = sorted({label for label, _ in kept})
    folders = folder_names([label or NO_TAGS for label in labels], [_TAGS_TABLE, _MISSING_TABLE])
    outflow, taken = _Outflow(), set[str]()
    listed: dict[str, list[Row]] = {_TAGS_TABLE: [], _MISSING_TABLE: []}
    with zipfile.ZipFile(outflow, "w") as archive:
        for (label, _), photo in reversed(kept.items()):
            if (data := _bytes_of(photo)) is None:
                listed[_MISSING_TABLE].append({"path": photo.sample.path, "label": label})
                continue
            archive.writestr(name := _free_name(folders[label or NO_TAGS], photo, taken), data)
            if standing.catalogue.task == "tags":
                listed[_TAGS_TABLE].append({"path": name, "tags": label})
            yield outflow.drain()
        for name, rows in listed.items():
            if rows:
                archive.writestr(name, csv_bytes(list(rows[0]), rows))
    yield outflow.drain()


def _kept(standing: Standing) -> list[tuple[int, Photo, str]]:
    return [
        (row, standing.catalogue.photos[row], TAG_SEPARATOR.join(standing.labels[row] or ()))
        for row in np.flatnonzero(standing.labelled & ~standing.excluded).tolist()
    ]


def _bytes_of(photo: Photo) -> bytes | None:
    """None if it has gone or changed. A row of an array file becomes a PNG."""
    try:
        if photo.sample.row is None:
            data = photo.sample.file.read_bytes()
            return data if hashlib.sha256(data).hexdigest() == photo.content else None
        return encoded(decode(photo.sample, min_side_px=None, white_level=None).image, "PNG")
    except (OSError, UnreadablePhotoError):
        return None


def _free_name(folder: str, photo: Photo, taken: set[str]) -> str:
    row, place = photo.sample.row, PurePosixPath(photo.sample.locator)
    stem, suffix = (place.stem, place.suffix) if row is None else (f"{photo.sample.file.stem}-{row}", ".png")
    stem, suffix = folder_names([stem])[stem], suffix if suffix[1:].isalnum() else ""
    name = f"{folder}/{stem}{suffix}"
    if name_key(name) in taken:
        name = f"{folder}/{stem}-{photo.content[:8]}{suffix}"
    taken.add(name_key(name))
    return name
