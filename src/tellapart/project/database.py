"""project.db: runs, their samples, each picture's side, corrections and test openings."""

import sqlite3
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec
from safetensors.numpy import load, save

from tellapart.project.corrections import Correction, CorrectionKey
from tellapart.project.pictures import StoredPicture
from tellapart.project.rows import (
    from_json,
    header_of,
    labels_of,
    path_text,
    sample_row,
    stored_sample,
    to_json,
)
from tellapart.project.stored import StoredAnswers, StoredRun, StoredSample
from tellapart.records.examined import Examined
from tellapart.records.runs import AnyRun, Opening, Run
from tellapart.records.samples import PhotoFacts, Side, SourceOptions
from tellapart.records.scores import AnyScore, Score, TagsScore

_RUN_TYPES: dict[str, Any] = {"classes": Run[Score], "tags": Run[TagsScore]}
_OPENING_TYPES: dict[str, Any] = {"classes": Opening[Score], "tags": Opening[TagsScore]}


class Database:
    """Writes take effect at `commit`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def commit(self) -> None:
        self.connection.commit()

    def last_number(self) -> int:
        """0 before the first run."""
        return int(self._one("SELECT coalesce(max(number), 0) FROM runs"))

    def last_trained(self) -> int:
        """Runs from `--again` and `compare` keep their original's places, and write no table of decisions."""
        query = (
            "SELECT number FROM runs WHERE json_extract(record, '$.decisions') IS NOT NULL ORDER BY 1 DESC"
        )
        return int(self._one(query) or self.last_number())

    def number_of_model(self, sha256: str) -> int | None:
        number: int | None = self._one(
            "SELECT number FROM runs WHERE model_sha256 = ? ORDER BY chosen DESC, number DESC", sha256
        )
        return number

    def choose(self, number: int, model_sha256: str) -> None:
        """A later tellapart may write the same model as other bytes, so the hash is given afresh."""
        self.connection.execute(
            "UPDATE runs SET model_sha256 = ?, chosen = (SELECT max(chosen) + 1 FROM runs) WHERE number = ?",
            (model_sha256, number),
        )

    def rivals(self, run: AnyRun) -> list[int]:
        """The latest run with each choice of settings on the same data, newest first."""
        rows = self.connection.execute(
            "SELECT max(number) FROM runs WHERE fingerprint = ? "
            "AND json_extract(record, '$.inherited_from') IS NULL "
            "GROUP BY json_extract(record, '$.settings') ORDER BY 1 DESC",
            [run.fingerprint],
        )
        return [number for (number,) in rows if number != run.number]

    def number_of_same(self, stored: StoredRun) -> int | None:
        """An earlier run that made the same model from the same photos, preferring one that was tested."""
        number: int | None = self._one(
            "SELECT number FROM runs LEFT JOIN openings ON run = number WHERE fingerprint = ? "
            "AND head = ? ORDER BY run IS NULL, coalesce(run, -number)",
            stored.run.fingerprint,
            stored.head,  # Another release writes the same model as other bytes.
        )
        return number

    def run(self, number: int) -> AnyRun:
        task, record, data = self.connection.execute(
            "SELECT task, record, fingerprint FROM runs WHERE number = ?", [number]
        ).fetchone()
        run: AnyRun = msgspec.json.decode(record, type=_RUN_TYPES[task])
        opening = self._one("SELECT record FROM openings WHERE run = ?", run.inherited_from or number)
        test = opening and msgspec.json.decode(opening, type=_OPENING_TYPES[task])
        return replace(run, test=test, fingerprint=data)

    def scored_run(self, number: int) -> AnyRun:
        """That run or, for a final one, the run that it inherits its scores from."""
        run = self.run(number)
        return self.run(run.inherited_from) if run.inherited_from else run

    def stored(self, number: int) -> StoredRun:
        """Without its answers on the test photos."""
        return StoredRun(
            run=self.run(number),
            root=self.root(number),
            options=self.source_options(number),
            samples=self.samples(number),
            head=self.head(number),
            model_sha256=self._one("SELECT model_sha256 FROM runs WHERE number = ?", number),
            validation=self.answers(number, "validation"),
            test=None,
        )

    def root(self, number: int) -> Path:
        return Path(self._one("SELECT root FROM runs WHERE number = ?", number))

    def head(self, number: int) -> bytes:
        return bytes(self._one("SELECT head FROM runs WHERE number = ?", number))

    def source_options(self, number: int) -> SourceOptions:
        record = self._one("SELECT source_options FROM runs WHERE number = ?", number)
        options = from_json(record, SourceOptions)
        return replace(options, boxes=self.run(number).search is not None)

    def samples(self, number: int) -> list[StoredSample]:
        cursor = self.connection.cursor()
        cursor.row_factory = sqlite3.Row
        query = (
            "SELECT samples.*, header FROM samples JOIN contents ON content = hash WHERE run = ? "
            "ORDER BY position"
        )
        root = self.root(number)
        return [stored_sample(row, root) for row in cursor.execute(query, [number])]

    def training_samples(self, number: int) -> list[StoredSample]:
        return [stored for stored in self.samples(number) if stored.side == "train"]

    def answers(self, number: int, measured_on: Literal["validation", "test"]) -> StoredAnswers | None:
        arrays = self._one(
            "SELECT arrays FROM answers WHERE run = ? AND measured_on = ?", number, measured_on
        )
        return StoredAnswers(**load(arrays)) if arrays else None

    def sides(self) -> dict[str, Side]:
        """By content hash."""
        return dict(self.connection.execute("SELECT hash, side FROM contents WHERE side IS NOT NULL"))

    def contents_by_locator(self) -> dict[str, str]:
        """What was at each place when `train` last read the source."""
        query = "SELECT locator, content FROM samples WHERE run = ?"
        return dict(self.connection.execute(query, [self.last_trained()]))

    def corrections(self) -> dict[CorrectionKey, Correction]:
        rows = self.connection.execute(
            "SELECT content, given_labels, only_at, exclude, labels FROM corrections"
        )
        return {
            CorrectionKey(content, labels_of(given), only_at): Correction(bool(exclude), labels_of(labels))
            for content, given, only_at, exclude, labels in rows
        }

    def facts(self, contents: Container[str]) -> dict[str, PhotoFacts]:
        query = (
            "SELECT hash, header, sketch, swatch, sharpness FROM contents JOIN likenesses ON content = hash"
        )
        return {
            content: PhotoFacts(header=header_of(header), sketch=sketch, swatch=swatch, sharpness=sharpness)
            for content, header, sketch, swatch, sharpness in self.connection.execute(query)
            if content in contents
        }

    def looks(self) -> int:
        """How many runs have been scored on sealed photos."""
        return int(self._one("SELECT count(*) FROM openings"))

    def add_look(self, number: int) -> int:
        """Which look at the test set this run's is. A run has only one."""
        self.connection.execute(
            "INSERT OR IGNORE INTO openings VALUES (?, ?, NULL)", (number, self.looks() + 1)
        )
        return int(self._one("SELECT look FROM openings WHERE run = ?", number))

    def add_likenesses(self, photos: Examined) -> None:
        """A photo that no run has met is recorded with no side."""
        self.connection.executemany(
            "INSERT OR IGNORE INTO contents VALUES (?, NULL, ?)",
            zip(photos.hashes, map(to_json, photos.headers), strict=True),
        )
        self.connection.executemany(
            "INSERT OR IGNORE INTO likenesses VALUES (?, ?, ?, ?)",
            (
                (content, f.sketch, f.swatch, f.sharpness)
                for content, f in zip(photos.hashes, photos.facts, strict=True)
            ),
        )

    def add_contents(self, pictures: Iterable[StoredSample | StoredPicture]) -> None:
        """One that has a side keeps it."""
        self.connection.executemany(
            "INSERT INTO contents VALUES (?, ?, ?) ON CONFLICT (hash) DO UPDATE SET side = "
            "coalesce(side, excluded.side)",
            ((s.content, None if s.side == "left_out" else s.side, to_json(s.header)) for s in pictures),
        )

    def add_pictures(self, number: int, pictures: Sequence[StoredPicture]) -> None:
        """The whole pictures of a run on boxes. Each keeps its side, whatever is cut from it later."""
        self.add_contents(pictures)
        self.connection.execute("REPLACE INTO pictures VALUES (?, ?)", (number, to_json(pictures)))

    def pictures(self, number: int) -> list[StoredPicture]:
        """A final run has those of the run that it inherits from."""
        record = self._one("SELECT record FROM pictures WHERE run = ?", number)
        return msgspec.json.decode(record, type=list[StoredPicture])

    def add_run(self, stored: StoredRun) -> None:
        run, execute_many = stored.run, self.connection.executemany
        self.add_contents(stored.samples)
        self.connection.execute(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)",
            (
                run.number,
                run.task,
                to_json(replace(run, test=None)),
                path_text(stored.root),
                to_json(stored.options),
                stored.run.fingerprint,
                stored.model_sha256,
                stored.head,
            ),
        )
        columns = list(sample_row(stored.samples[0]))
        execute_many(
            f"INSERT INTO samples (run, position, {', '.join(columns)}) VALUES (?, ?{', ?' * len(columns)})",
            ((run.number, position, *sample_row(s).values()) for position, s in enumerate(stored.samples)),
        )
        answers = {"validation": stored.validation, "test": stored.test}
        execute_many(
            "INSERT INTO answers VALUES (?, ?, ?)",
            ((run.number, name, save(vars(arrays))) for name, arrays in answers.items() if arrays),
        )

    def add_corrections(self, corrections: Mapping[CorrectionKey, Correction]) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self.connection.executemany(
            "REPLACE INTO corrections VALUES (?, ?, ?, ?, ?, ?)",
            (
                (key.content, to_json(key.given_labels), key.only_at, new.exclude, to_json(new.labels), now)
                for key, new in corrections.items()
            ),
        )

    def add_opening(self, opening: Opening[AnyScore]) -> None:
        self.connection.execute(
            "UPDATE openings SET record = ? WHERE run = ?", (to_json(opening), opening.run)
        )

    def _one(self, query: str, *parameters: object) -> Any:
        return next(iter(self.connection.execute(query, parameters).fetchone() or ()), None)
