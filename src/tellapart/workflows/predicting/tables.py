"""A table of predictions that grows row by row, as CSV or JSON Lines."""

import codecs
import errno
import os
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal, TypeAlias

import msgspec

from tellapart.photos.tables import csv_line
from tellapart.records.predictions import Prediction, PredictionColumns
from tellapart.storage import explaining_failure
from tellapart.workflows.predicting.journal import Journal

Writer: TypeAlias = Callable[[Prediction], None]

STDOUT = Path("-")
_READ_BYTES = 1 << 20


@dataclass(frozen=True)
class Layout:
    form: Literal["csv", "jsonl"]
    columns: PredictionColumns

    def header(self) -> bytes:
        return _csv_bytes(self.columns.headers()) if self.form == "csv" else b""

    def line(self, prediction: Prediction) -> bytes:
        row = self.columns.row(prediction)
        return _csv_bytes(list(row.values())) if self.form == "csv" else msgspec.json.encode(row) + b"\n"


class _Rows:
    def __init__(self, file: BinaryIO, layout: Layout, name: Path, start: bytes = b"") -> None:
        self._file, self._layout, self._name = file, layout, name
        self.count = self.size = self.checksum = 0
        self._write(start + layout.header())

    def add(self, prediction: Prediction) -> None:
        self._write(self._layout.line(prediction))
        self.count += 1

    def _write(self, line: bytes) -> None:
        # A reader that has had enough, such as `head`, is no fault of the disk's.
        with nullcontext() if self._name == STDOUT else explaining_failure(self._name):
            self._file.write(line)
            self._file.flush()
        self.size, self.checksum = self.size + len(line), zlib.crc32(line, self.checksum)


def is_stream(path: Path) -> bool:
    """A pipe or a device, in which no job can go on."""
    with explaining_failure(path):
        return path == STDOUT or (path.exists() and not path.is_file())


def progress_folder(table: Path) -> Path:
    final = table.resolve()
    return final.with_name(f"{final.name}.unfinished")


@contextmanager
def open_stream(path: Path, layout: Layout) -> Iterator[Writer]:
    with nullcontext(sys.stdout.buffer) if path == STDOUT else _opened(path, path) as file:
        yield _Rows(file, layout, path).add


@contextmanager
def open_table(path: Path, layout: Layout, journal: Journal) -> Iterator[Writer]:
    """Rows go straight into `path`, unless a file is there that must stay whole until this one is."""
    final, written = path.resolve(), _place_for_rows(path, journal)

    def add(prediction: Prediction) -> None:
        rows.add(prediction)
        if written == final:  # By this, the next run tells the file from a finished or a foreign one.
            journal.note("table", f"{rows.size} {rows.checksum}")

    with _opened(written, path) as file:
        # Excel needs a byte-order mark to show accents.
        rows = _Rows(file, layout, path, codecs.BOM_UTF8 if layout.form == "csv" else b"")
        try:
            yield add
        except BaseException:
            if not rows.count:
                file.close()
                written.unlink(missing_ok=True)
            raise
        with explaining_failure(path):
            os.fsync(file.fileno())
    journal.note("table", "")
    journal.save()
    if written != final:
        with explaining_failure(path):
            with suppress(FileNotFoundError):
                shutil.copymode(final, written)
            written.replace(final)


def _place_for_rows(path: Path, journal: Journal) -> Path:
    final, draft = path.resolve(), progress_folder(path) / "rows.txt"
    with explaining_failure(path):
        if final.exists() and not os.access(final, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        draft.unlink(missing_ok=True)
        return draft if final.exists() and not _is_unfinished(final, journal.noted("table")) else final


@contextmanager
def _opened(path: Path, name: Path) -> Iterator[BinaryIO]:
    with explaining_failure(name):
        file = path.open("wb")
    try:
        yield file
    finally:
        with suppress(OSError):  # Every row was flushed, so this could only repeat an error.
            file.close()


def _is_unfinished(file: Path, mark: str | None) -> bool:
    if not mark:
        return False
    left, expected = map(int, mark.split())
    checksum = 0
    with file.open("rb") as stream:
        while part := stream.read(min(left, _READ_BYTES)):
            left, checksum = left - len(part), zlib.crc32(part, checksum)
    return (left, checksum) == (0, expected)


def _csv_bytes(cells: list[str]) -> bytes:
    return csv_line(cells).encode(errors="backslashreplace")
