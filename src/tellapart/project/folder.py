"""Opening a project folder, one process at a time."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from tellapart.errors import ProjectError, StorageError
from tellapart.photos.walking import PROJECT_DATABASE, is_project
from tellapart.project.database import Database
from tellapart.project.layout import MODEL
from tellapart.project.ledger import Ledger
from tellapart.project.migrating import connect
from tellapart.records.progress import Progress
from tellapart.storage import DRAFT_PATTERN, explaining_failure

_LOCK = ".lock"
_WRITER_WAIT_S = 60  # The studio writes its decisions without the lock, beside a run.
_LEFT_BY_THE_SYSTEM = {_LOCK, ".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Project:
    folder: Path
    database: Database
    ledger: Ledger

    def number_of(self, model_file: Path) -> int | None:
        """The run that wrote this file. Going by the file itself, a kill cannot leave the two at odds."""
        if not model_file.is_file():
            return None
        with model_file.open("rb") as file:
            return self.database.number_of_model(hashlib.file_digest(file, "sha256").hexdigest())

    def chosen_number(self) -> int | None:
        return self.number_of(self.folder / MODEL)

    def current_number(self) -> int:
        """The chosen run or, if its file has gone, the last. 0 before the first."""
        return self.chosen_number() or self.database.last_number()


def check_out_folder(folder: Path) -> None:
    """Refuses a place where training could overwrite someone's files."""
    with explaining_failure(folder):
        if is_project(folder) or not folder.exists():
            return
        if not folder.is_dir() or not _holds_only(folder, set()):
            raise ProjectError(
                f"'{folder}' holds something other than a project: give --out a new or empty folder."
            )


@contextmanager
def open_project(folder: Path, progress: Progress, *, create: bool = False) -> Iterator[Project]:
    """What is not committed when the block ends is undone, and a failed first run leaves nothing."""
    if not create and not is_project(folder):
        raise ProjectError(f"'{folder}' is not a project: give a folder that `tellapart train --out` wrote.")
    made_folder, path = not folder.exists(), folder / PROJECT_DATABASE
    with explaining_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with _locked(folder, progress):
            new = not path.exists()
            try:
                with explaining_database(path), closing(connect(path)) as connection:
                    connection.execute(f"PRAGMA busy_timeout = {_WRITER_WAIT_S * 1000}")
                    yield Project(folder, Database(connection), Ledger(connection))
            except BaseException:
                if new and _holds_only(folder, {PROJECT_DATABASE}):
                    path.unlink(missing_ok=True)
                raise
    finally:
        with suppress(OSError):
            if made_folder and _holds_only(folder, set()):
                (folder / _LOCK).unlink(missing_ok=True)
                folder.rmdir()


def connect_beside(folder: Path) -> sqlite3.Connection:
    """A connection that takes no lock on the folder, for short transactions from one thread at a time."""
    path = folder / PROJECT_DATABASE
    with explaining_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
    if not all(os.access(place, os.W_OK) for place in (folder, path) if place.exists()):
        raise StorageError(f"Cannot write '{path}': copy the project to a folder where you may write.")
    with explaining_database(path):
        connect(path).close()
        return sqlite3.connect(path, timeout=_WRITER_WAIT_S, check_same_thread=False)


@contextmanager
def reading_beside(folder: Path) -> Iterator[Project]:
    with closing(connect_beside(folder)) as connection, explaining_database(folder / PROJECT_DATABASE):
        yield Project(folder, Database(connection), Ledger(connection))


def _holds_only(folder: Path, names: set[str]) -> bool:
    return {entry.name for entry in folder.iterdir()} <= names | _LEFT_BY_THE_SYSTEM


@contextmanager
def explaining_database(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise StorageError(
            f"Cannot write '{path}' ({error}): check that the disk has room and that you may write there."
        ) from error
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise ProjectError(
            f"'{path}' is damaged ({error}): restore it from a backup, or train into a new folder."
        ) from error


@contextmanager
def _locked(folder: Path, progress: Progress) -> Iterator[None]:
    if not os.access(folder, os.W_OK):  # It can still be read, and nothing here can change it.
        yield
        return
    lock = FileLock(folder / _LOCK)
    with explaining_failure(folder):
        _acquire(lock, progress)
    try:
        for draft in folder.glob(DRAFT_PATTERN):  # Left by a killed run.
            draft.unlink()
        yield
    finally:
        lock.release()


def _acquire(lock: FileLock, progress: Progress) -> None:
    while True:
        try:
            lock.acquire(timeout=0.5)
            return
        except Timeout:
            progress("Waiting for another tellapart to finish with this project", 0, None)
