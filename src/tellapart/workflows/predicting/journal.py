"""The answers that an unfinished job has so far, so that the same command can go on from them.

The table is never read back. It is written afresh from here, so neither a half-written line nor a
photo that has come, gone or changed since needs any care of its own.
"""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tellapart.errors import StorageError
from tellapart.photos.stamps import stamp_of
from tellapart.records.predictions import Prediction
from tellapart.records.samples import Sample
from tellapart.storage import explaining_failure

# Hidden, so that listing photos never opens it: closing any handle on a file drops its POSIX locks.
_FILE = ".journal.db"
_SAVE_EVERY_S = 0.5
_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS answers (
    job BLOB, photo BLOB, stamp TEXT NOT NULL, prediction BLOB NOT NULL, PRIMARY KEY (job, photo)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value);
COMMIT;
"""


class Entry(NamedTuple):
    """A photo as it was before it was read, and its answer if it has one."""

    sample: Sample
    stamp: str | None
    saved: bytes | None

    def prediction(self) -> Prediction:
        return msgspec.msgpack.decode(self.saved or b"", type=Prediction)


class Journal:
    """Answers under another model or other options are never given back, but are kept until a job ends."""

    def __init__(self, database: sqlite3.Connection, settings: object) -> None:
        self._database, self._saved_at = database, time.monotonic()
        self._job = hashlib.sha256(msgspec.json.encode(settings)).digest()[:12]
        self.holds_another_job = any(
            database.execute(f"SELECT 1 FROM answers WHERE job {side} ?", [self._job]).fetchone()
            for side in "<>"
        )

    def look_up(self, sample: Sample) -> Entry:
        found = stamp_of(sample.file)
        # Not its device or inode, which a drive may get anew when it is plugged in again.
        stamp = found and f"{found.size} {found.modified_ns} {found.changed_ns}"
        query = "SELECT prediction FROM answers WHERE job = ? AND photo = ? AND stamp = ?"
        row = self._database.execute(query, (self._job, _name(sample), stamp)).fetchone()
        return Entry(sample, stamp, row and row[0])

    def add(self, entry: Entry, prediction: Prediction) -> None:
        """An unreadable photo is tried again, since the fault may have been its drive's."""
        if entry.stamp and prediction.status != "unreadable":
            row = (self._job, _name(entry.sample), entry.stamp, msgspec.msgpack.encode(prediction))
            self._database.execute("REPLACE INTO answers VALUES (?, ?, ?, ?)", row)
            self._save_if_due()

    def noted(self, name: str) -> Any:
        row = self._database.execute("SELECT value FROM notes WHERE name = ?", [name]).fetchone()
        return row and row[0]

    def note(self, name: str, value: float | str) -> None:
        self._database.execute("REPLACE INTO notes VALUES (?, ?)", (name, value))
        self._save_if_due()

    def save(self) -> None:
        self._database.commit()
        self._saved_at = time.monotonic()

    def _save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= _SAVE_EVERY_S:
            self.save()


@contextmanager
def open_journal(folder: Path, settings: object) -> Iterator[Journal]:
    """One process at a time. It is removed once the job has ended well, or failed before any answer."""
    with explaining_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
    spent = False
    try:
        with closing(sqlite3.connect(folder / _FILE, timeout=0.2)) as database:
            database.executescript(_SCHEMA)
            try:
                yield Journal(database, settings)
                spent = True
            except BaseException:
                with suppress(sqlite3.Error):
                    database.commit()
                    spent = not database.execute("SELECT 1 FROM answers").fetchone()
                raise
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise StorageError(
                f"Another tellapart is at work on '{folder}': wait for it, or write somewhere else."
            ) from error
        raise StorageError(
            f"Cannot keep the job's progress in '{folder}' ({error}): free some disk space, or delete that "
            "folder to start afresh."
        ) from error
    finally:
        if spent:
            with suppress(OSError):
                (folder / _FILE).unlink()
                folder.rmdir()


def _name(sample: Sample) -> bytes:
    """As the table names it, and where that is."""
    return os.fsencode(f"{sample.file.absolute()}\0{sample.path}")
