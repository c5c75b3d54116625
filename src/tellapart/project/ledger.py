"""The studio's part of project.db: batches of new photos, the labels that people gave them, and names."""

import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from tellapart.photos.names import natural_key
from tellapart.project.database import Database
from tellapart.project.rows import from_json, path_text, to_json
from tellapart.records.predictions import Status
from tellapart.records.runs import Settings
from tellapart.records.samples import Side, Skipped, SourceOptions, Task

Asked: TypeAlias = Literal["hand", "doubt", "check", "random"]
"""Picked by the user, doubted by a model, drawn from a batch's accepted photos, or drawn from all."""
Labels: TypeAlias = tuple[str, ...]

_LABELS = msgspec.json.Decoder(Labels)


@dataclass(frozen=True, kw_only=True)
class Setup:
    source: Path | None = None
    """The labelled set, if the project has one."""
    options: SourceOptions = field(default_factory=SourceOptions)
    settings: Settings = field(default_factory=Settings)
    task: Task = "classes"
    """These two hold until a run or a source says otherwise."""


@dataclass(frozen=True, kw_only=True)
class Batch:
    number: int
    root: Path
    added_at: datetime
    skipped: tuple[Skipped, ...] = ()
    sorted_by: int | None = None
    """The run whose answers its photos have."""


class Answer(NamedTuple):
    labels: Labels
    probability: float
    status: Status


class Arrival(NamedTuple):
    batch: int
    content: str
    locator: str
    side: Side
    answer: Answer | None = None


class Label(NamedTuple):
    labels: Labels | None
    exclude: bool
    asked: Asked


class Rename(NamedTuple):
    old: str
    new: str
    after_run: int


class Ledger:
    """Writes take effect when the connection commits."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def setup(self) -> Setup | None:
        row = self._connection.execute("SELECT record FROM setup").fetchone()
        return from_json(row[0], Setup) if row else None

    def batches(self) -> list[Batch]:
        rows = self._connection.execute("SELECT record FROM batches ORDER BY number")
        return [from_json(record, Batch) for (record,) in rows]

    def arrivals(self) -> list[Arrival]:
        """By batch, then by content."""
        decode = msgspec.json.Decoder(Answer).decode
        rows = self._connection.execute(
            "SELECT batch, content, locator, side, answer FROM arrivals ORDER BY batch, content"
        )
        return [
            Arrival(batch, content, at, side, said and decode(said))
            for batch, content, at, side, said in rows
        ]

    def sides(self) -> dict[str, Side]:
        """Those given on arrival, by content hash."""
        return dict(self._connection.execute("SELECT content, side FROM arrivals"))

    def labels(self) -> dict[str, Label]:
        rows = self._connection.execute("SELECT content, labels, exclude, asked FROM labels")
        return {
            content: Label(labels and _LABELS.decode(labels), bool(exclude), asked)
            for content, labels, exclude, asked in rows
        }

    def classes(self) -> dict[int, str]:
        """By position."""
        return dict(self._connection.execute("SELECT position, name FROM classes ORDER BY position"))

    def renames(self) -> list[Rename]:
        rows = self._connection.execute("SELECT old, new, after_run FROM renames ORDER BY number")
        return [Rename(*row) for row in rows]

    def renames_since(self, run: int) -> list[Rename]:
        """Those that a run's names lack. One from `--again` or `compare` has its original's names."""
        rows = self._connection.execute(
            "SELECT old, new, after_run FROM renames WHERE after_run >= (SELECT min(number) FROM runs "
            "WHERE fingerprint = (SELECT fingerprint FROM runs WHERE number = ?)) ORDER BY number",
            [run],
        )
        return [Rename(*row) for row in rows]

    def last_places(self, contents: Iterable[str], root: Path) -> list[tuple[str, str, Labels]]:
        """The content, locator and labels that these pictures last had in a run on the set at `root`."""
        rows = self._connection.execute(
            "SELECT content, locator, labels, max(run) FROM samples JOIN runs ON run = number "
            "WHERE root = ? AND content IN (SELECT value FROM json_each(?)) GROUP BY content",
            (path_text(root), to_json(list(contents))),
        )
        return [(content, locator, _LABELS.decode(labels)) for content, locator, labels, _ in rows]

    def models_in_turn(self, most: int) -> list[int]:
        """The runs that have been the project's model, the latest first. Early releases chose every run."""
        rows = self._connection.execute(
            "SELECT number FROM runs WHERE chosen OR NOT EXISTS (SELECT 1 FROM runs AS earlier "
            "WHERE earlier.chosen AND earlier.number < runs.number) "
            "ORDER BY chosen DESC, number DESC LIMIT ?",
            [most],
        )
        return [number for (number,) in rows]

    def runs_stamp(self) -> object:
        """Changes when another run is chosen, or the test set is opened."""
        query = "SELECT max(chosen), (SELECT count(record) FROM openings) FROM runs"
        return self._connection.execute(query).fetchone()

    def put_setup(self, setup: Setup) -> None:
        self._connection.execute("REPLACE INTO setup VALUES (1, ?)", [to_json(setup)])

    def put_batch(self, batch: Batch, arrivals: Iterable[Arrival] = ()) -> None:
        self._connection.execute("REPLACE INTO batches VALUES (?, ?)", (batch.number, to_json(batch)))
        self._connection.executemany(
            "REPLACE INTO arrivals VALUES (?, ?, ?, ?, ?)",
            ((*arrival[:4], arrival.answer and to_json(arrival.answer)) for arrival in arrivals),
        )


def known_sides(database: Database) -> dict[str, Side]:
    """By content hash. A photo that came in through the studio has a side before any run has met it."""
    return Ledger(database.connection).sides() | database.sides()


def renaming(names: Iterable[str], renames: Iterable[Rename]) -> dict[str, str]:
    """What each of a source's or a run's names is called now."""
    now = {name: name for name in names}
    for old, new, _ in renames:
        now = {name: new if called == old else called for name, called in now.items()}
    return now


def renamed(labels: Labels, now: Mapping[str, str]) -> Labels:
    """Two tags that were merged become one."""
    names = {now.get(label, label) for label in labels}
    return tuple(sorted(names, key=natural_key) if len(names) > 1 else names)
