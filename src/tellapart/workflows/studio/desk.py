"""The project's database as the studio sees it: always current, and never locked for long."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tellapart.errors import ProjectError
from tellapart.photos.walking import PROJECT_DATABASE
from tellapart.project.database import Database
from tellapart.project.folder import Project, connect_beside, explaining_database
from tellapart.project.layout import MODEL
from tellapart.project.ledger import Ledger
from tellapart.project.steps import Step, Undone, last_step, undo
from tellapart.workflows.studio.catalogue import Catalogue
from tellapart.workflows.studio.history import History, history_of
from tellapart.workflows.studio.standing import Standing


class Desk:
    """Threads share it. Whatever another tab, job or process commits is seen by the next call."""

    def __init__(self, folder: Path) -> None:
        self._connection: sqlite3.Connection = connect_beside(folder)
        self._project = Project(folder, Database(self._connection), Ledger(self._connection))
        self._lock = threading.RLock()
        self._history: tuple[object, History] | None = None
        self._seen: object = None
        self.catalogue: Catalogue | None = None
        self.latest: Standing | None = None
        """As of the last call, for readers that must not wait."""
        self.revision = 0

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def standing(self) -> Standing:
        with self.reading() as (_, standing):
            return standing

    @contextmanager
    def reading(self) -> Iterator[tuple[Project, Standing]]:
        with self._transaction("BEGIN"):
            yield self._project, self._current()

    def write(self, change: Callable[[Step, Standing], str]) -> None:
        """The step is on disk when this returns, or none of it is."""
        with self._transaction("BEGIN IMMEDIATE"):
            step = Step(self._connection)
            standing, self._seen = self._current(), None
            step.finish(change(step, standing))

    def undo(self) -> Undone | None:
        with self._transaction("BEGIN IMMEDIATE"):
            self._seen = None
            return undo(self._connection)

    def last_step(self) -> str | None:
        with self._lock:
            return last_step(self._connection)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._lock, explaining_database(self._project.folder / PROJECT_DATABASE), self._connection:
            self._connection.execute(begin)
            yield

    def _current(self) -> Standing:
        if (catalogue := self.catalogue) is None:
            raise ProjectError("The photos have not been read yet: wait a moment.")
        project, model = self._project, _stamp(self._project.folder / MODEL)
        runs = project.database.last_number()  # This read makes `data_version` current.
        seen = (catalogue, model, self._connection.execute("PRAGMA data_version").fetchone())
        if self.latest is None or seen != self._seen:
            key = (catalogue, model, runs, project.ledger.runs_stamp(), project.ledger.batches())
            if self._history is None or self._history[0] != key:
                self._history = key, history_of(project, catalogue)
            self.latest, self._seen = Standing(project, self._history[1]), seen
            self.revision += 1
        return self.latest


def _stamp(file: Path) -> object:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
