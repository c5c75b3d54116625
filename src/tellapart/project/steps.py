"""Decisions, each written as one step that can be undone."""

import sqlite3
from datetime import UTC, datetime
from typing import NamedTuple, TypeAlias

import msgspec

from tellapart.project.corrections import Correction, CorrectionKey
from tellapart.project.ledger import Label, Rename
from tellapart.project.rows import to_json

_Cells: TypeAlias = list[str | int | None]

_STEPS_KEPT = 500
# Each table's key, and its other columns.
_COLUMNS = {
    "labels": (("content",), ("labels", "exclude", "asked", "made_at")),
    "corrections": (("content", "given_labels", "only_at"), ("exclude", "labels", "made_at")),
    "classes": (("position",), ("name",)),
    "renames": (("number",), ("old", "new", "after_run")),
}


class _Change(NamedTuple):
    table: str
    key: _Cells
    before: _Cells | None
    after: _Cells | None


class Undone(NamedTuple):
    description: str
    contents: list[str]
    """The pictures that it was about."""


class Step:
    """Changes rows within the connection's transaction, and remembers what they held. None deletes."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._changes: list[_Change] = []
        self._now = datetime.now(UTC).isoformat(timespec="seconds")

    def label(self, content: str, label: Label | None) -> None:
        labels = None if label is None or label.labels is None else to_json(label.labels)
        self._put("labels", [content], label and [labels, int(label.exclude), label.asked, self._now])

    def correct(self, key: CorrectionKey, correction: Correction | None) -> None:
        self._put(
            "corrections",
            [key.content, to_json(key.given_labels), key.only_at],
            correction and [int(correction.exclude), to_json(correction.labels), self._now],
        )

    def name_class(self, position: int, name: str | None) -> None:
        self._put("classes", [position], None if name is None else [name])

    def rename(self, number: int, rename: Rename) -> None:
        self._put("renames", [number], list(rename))

    def finish(self, description: str) -> None:
        row = self._connection.execute(
            "INSERT INTO steps (description, changes) VALUES (?, ?)", (description, to_json(self._changes))
        )
        self._connection.execute("DELETE FROM steps WHERE number <= ? - ?", (row.lastrowid, _STEPS_KEPT))

    def _put(self, table: str, key: _Cells, after: _Cells | None) -> None:
        self._changes.append(_Change(table, key, _read(self._connection, table, key), after))
        _write(self._connection, table, key, after)


def last_step(connection: sqlite3.Connection) -> str | None:
    """The description of what `undo` would undo."""
    row = connection.execute("SELECT description FROM steps ORDER BY number DESC").fetchone()
    return str(row[0]) if row else None


def undo(connection: sqlite3.Connection) -> Undone | None:
    """A row that has changed since, as by `train --corrections`, stays as it is."""
    row = connection.execute("SELECT number, description, changes FROM steps ORDER BY number DESC").fetchone()
    if row is None:
        return None
    changes = msgspec.json.decode(row[2], type=list[_Change])
    for table, key, before, after in reversed(changes):
        if _read(connection, table, key) == after:
            _write(connection, table, key, before)
    connection.execute("DELETE FROM steps WHERE number = ?", [row[0]])
    return Undone(row[1], [str(c.key[0]) for c in changes if c.table in ("labels", "corrections")])


def _read(connection: sqlite3.Connection, table: str, key: _Cells) -> _Cells | None:
    query = f"SELECT {', '.join(_COLUMNS[table][1])} FROM {table} WHERE {_matching(table)}"
    row = connection.execute(query, key).fetchone()
    return list(row) if row else None


def _write(connection: sqlite3.Connection, table: str, key: _Cells, cells: _Cells | None) -> None:
    if cells is None:
        connection.execute(f"DELETE FROM {table} WHERE {_matching(table)}", key)
        return
    columns = [*_COLUMNS[table][0], *_COLUMNS[table][1]]
    query = f"REPLACE INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    connection.execute(query, [*key, *cells])


def _matching(table: str) -> str:
    return " AND ".join(f"{column} = ?" for column in _COLUMNS[table][0])
