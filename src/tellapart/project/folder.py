"""Opening a project folder, one process at a time."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from tellapart.errors import ProjectError, StorageError
from tellapart.project.database import Database
from tellapart.project.layout import DATABASE, MODEL
from tellapart.records.progress import Progress
from tellapart.storage import DRAFT_PATTERN, explaining_failure

_LOCK = ".lock"
_LEFT_BY_THE_SYSTEM = {_LOCK, ".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Project:
    folder: Path
    database: Database

    def number_of(self, model_file: Path) -> int | None:
        """The run that wrote this file. Going by the file itself, a kill cannot leave the two at odds."""
        if not model_file.is_file():
            return None
        with model_file.open("rb") as file:
            return self.database.number_of_model(hashlib.file_digest(file, "sha256").hexdigest())

    def chosen_number(self) -> int | None:
        return self.number_of(self.folder / MODEL)


def is_project(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


def check_out_folder(folder: Path) -> None:
    """Refuses a place where training could overwrite someone's files."""
    with explaining_failure(folder):
        if is_project(folder) or not folder.exists():
            return
        if not folder.is_dir() or {entry.name for entry in folder.iterdir()} - _LEFT_BY_THE_SYSTEM:
            raise ProjectError(
                f"'{folder}' holds something other than a project: give --out a new or empty folder."
            )


@contextmanager
def open_project(folder: Path, progress: Progress, *, create: bool = False) -> Iterator[Project]:
    """What is not committed when the block ends is undone, and a project with no run is removed."""
    if not create and not is_project(folder):
        raise ProjectError(f"'{folder}' is not a project: give a folder that `tellapart train --out` wrote.")
    made_folder, lock = not folder.exists(), FileLock(folder / _LOCK)
    with explaining_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
        _acquire(lock, progress)
    empty = False
    try:
        with closing(sqlite3.connect(folder / DATABASE)) as connection:
            database = Database(connection, folder / DATABASE)
            for draft in folder.glob(DRAFT_PATTERN):  # Left by a killed run.
                draft.unlink()
            try:
                yield Project(folder, database)
            finally:
                connection.rollback()
                empty = database.last_number() == 0
    except sqlite3.OperationalError as error:
        raise StorageError(
            f"Cannot write '{folder / DATABASE}' ({error}): check that the disk has room and that you may "
            "write there."
        ) from error
    except sqlite3.DatabaseError as error:
        raise ProjectError(
            f"'{folder / DATABASE}' is damaged ({error}): restore it from a backup, or train into "
            "a new folder."
        ) from error
    finally:
        if empty:
            (folder / DATABASE).unlink()
        lock.release()
        if empty and made_folder:
            with suppress(OSError):
                (folder / _LOCK).unlink(missing_ok=True)
                folder.rmdir()


def _acquire(lock: FileLock, progress: Progress) -> None:
    while True:
        try:
            lock.acquire(timeout=0.5)
            return
        except Timeout:
            progress("Waiting for another tellapart to finish with this project", 0, None)
