"""project.db: runs, their samples, each picture's side, corrections and test openings."""

import hashlib
import sqlite3
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec
from safetensors.numpy import load, save

from tellapart.project.corrections import Correction, CorrectionKey
from tellapart.project.stored import StoredAnswers, StoredRun, StoredSample
from tellapart.records.examined import Examined
from tellapart.records.runs import AnyRun, Opening, Run
from tellapart.records.samples import PhotoFacts, PhotoHeader, Sample, Side, SourceOptions
from tellapart.records.scores import AnyScore, Score, TagsScore
from tellapart.records.text import printable

_RUN_TYPES: dict[str, Any] = {"classes": Run[Score], "tags": Run[TagsScore]}
_OPENING_TYPES: dict[str, Any] = {"classes": Opening[Score], "tags": Opening[TagsScore]}


class Database:
    """Writes take effect at `commit`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def commit(self) -> None:
        self._connection.commit()

    def last_number(self) -> int:
        """0 before the first run."""
        return int(self._one("SELECT coalesce(max(number), 0) FROM runs"))

    def number_of_model(self, sha256: str) -> int | None:
        number: int | None = self._one("SELECT max(number) FROM runs WHERE model_sha256 = ?", sha256)
        return number

    def number_of_same(self, stored: StoredRun) -> int | None:
        """An earlier run that made the same model from the same photos, preferring one that was tested."""
        number: int | None = self._one(
            "SELECT number FROM runs LEFT JOIN openings ON run = number WHERE model_sha256 = ? "
            "AND fingerprint = ? ORDER BY run IS NULL, coalesce(run, -number)",
            stored.model_sha256,
            _fingerprint(stored.samples),
        )
        return number

    def run(self, number: int) -> AnyRun:
        task, record = self._connection.execute(
            "SELECT task, record FROM runs WHERE number = ?", [number]
        ).fetchone()
        run: AnyRun = msgspec.json.decode(record, type=_RUN_TYPES[task])
        opening = self._one("SELECT record FROM openings WHERE run = ?", run.inherited_from or number)
        return replace(run, test=opening and msgspec.json.decode(opening, type=_OPENING_TYPES[task]))

    def source_options(self, number: int) -> SourceOptions:
        record = self._one("SELECT source_options FROM runs WHERE number = ?", number)
        return msgspec.json.decode(record, type=SourceOptions, dec_hook=lambda _, path: Path(path))

    def samples(self, number: int) -> list[StoredSample]:
        root = Path(self._one("SELECT root FROM runs WHERE number = ?", number))
        rows = self._connection.execute(
            "SELECT locator, array_row, labels, columns, given_group, path, content, header, "
            "samples.side, known_group, "
            "held_group, fold FROM samples JOIN contents ON content = hash WHERE run = ? ORDER BY position",
            [number],
        )
        return [
            StoredSample(
                sample=Sample(
                    locator=locator,
                    file=root / (locator if row is None else locator.rpartition("#")[0]),
                    row=row,
                    labels=_labels(labels),
                    columns=msgspec.json.decode(columns),
                    group=given,
                ),
                path=path,
                content=content,
                header=_header(header),
                side=side,
                known_group=known,
                group=group,
                fold=fold,
            )
            for locator, row, labels, columns, given, path, content, header, side, known, group, fold in rows
        ]

    def answers(self, number: int, measured_on: Literal["validation", "test"]) -> StoredAnswers | None:
        arrays = self._one(
            "SELECT arrays FROM answers WHERE run = ? AND measured_on = ?", number, measured_on
        )
        return StoredAnswers(**load(arrays)) if arrays else None

    def sides(self) -> dict[str, Side]:
        """By content hash."""
        return dict(self._connection.execute("SELECT hash, side FROM contents WHERE side IS NOT NULL"))

    def contents_by_locator(self) -> dict[str, str]:
        """What was at each place in the last run."""
        query = "SELECT locator, content FROM samples WHERE run = ?"
        return dict(self._connection.execute(query, [self.last_number()]))

    def corrections(self) -> dict[CorrectionKey, Correction]:
        rows = self._connection.execute(
            "SELECT content, given_labels, only_at, exclude, labels FROM corrections"
        )
        return {
            CorrectionKey(content, _labels(given), only_at): Correction(bool(exclude), _labels(labels))
            for content, given, only_at, exclude, labels in rows
        }

    def facts(self, contents: Container[str]) -> dict[str, PhotoFacts]:
        query = (
            "SELECT hash, header, sketch, swatch, sharpness FROM contents JOIN likenesses ON content = hash"
        )
        return {
            content: PhotoFacts(header=_header(header), sketch=sketch, swatch=swatch, sharpness=sharpness)
            for content, header, sketch, swatch, sharpness in self._connection.execute(query)
            if content in contents
        }

    def looks(self) -> int:
        """How many runs have been scored on sealed photos."""
        return int(self._one("SELECT count(*) FROM openings"))

    def add_look(self, number: int) -> int:
        """Which look at the test set this run's is. A run has only one."""
        self._connection.execute(
            "INSERT OR IGNORE INTO openings VALUES (?, ?, NULL)", (number, self.looks() + 1)
        )
        return int(self._one("SELECT look FROM openings WHERE run = ?", number))

    def add_likenesses(self, photos: Examined) -> None:
        self._connection.executemany(
            "INSERT OR IGNORE INTO likenesses VALUES (?, ?, ?, ?)",
            (
                (content, f.sketch, f.swatch, f.sharpness)
                for content, f in zip(photos.hashes, photos.facts, strict=True)
            ),
        )

    def add_run(self, stored: StoredRun) -> None:
        run, execute_many = stored.run, self._connection.executemany
        execute_many(
            "INSERT INTO contents VALUES (?, ?, ?) ON CONFLICT (hash) DO UPDATE SET side = "
            "coalesce(side, excluded.side)",
            ((s.content, None if s.side == "left_out" else s.side, _json(s.header)) for s in stored.samples),
        )
        self._connection.execute(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (
                run.number,
                run.task,
                _json(replace(run, test=None)),
                _text_of(stored.root),
                _json(stored.options),
                _fingerprint(stored.samples),
                stored.model_sha256,
                stored.head,
            ),
        )
        execute_many(
            "INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((run.number, position, *_sample_row(s)) for position, s in enumerate(stored.samples)),
        )
        answers = {"validation": stored.validation, "test": stored.test}
        execute_many(
            "INSERT INTO answers VALUES (?, ?, ?)",
            ((run.number, name, save(vars(arrays))) for name, arrays in answers.items() if arrays),
        )

    def add_corrections(self, corrections: Mapping[CorrectionKey, Correction]) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self._connection.executemany(
            "REPLACE INTO corrections VALUES (?, ?, ?, ?, ?, ?)",
            (
                (key.content, _json(key.given_labels), key.only_at, new.exclude, _json(new.labels), now)
                for key, new in corrections.items()
            ),
        )

    def add_opening(self, opening: Opening[AnyScore]) -> None:
        self._connection.execute(
            "UPDATE openings SET record = ? WHERE run = ?", (_json(opening), opening.run)
        )

    def _one(self, query: str, *parameters: object) -> Any:
        return next(iter(self._connection.execute(query, parameters).fetchone() or ()), None)


def _sample_row(stored: StoredSample) -> tuple[object, ...]:
    sample = stored.sample
    place = (stored.content, sample.locator, sample.row, stored.path)
    grouping = (sample.group, stored.side, stored.known_group, stored.group, stored.fold)
    return (*place, _json(sample.labels), _json(dict(sample.columns)), *grouping)


def _fingerprint(samples: Iterable[StoredSample]) -> str:
    return hashlib.sha256(
        _json(sorted((s.content, s.sample.labels, s.side) for s in samples)).encode()
    ).hexdigest()


def _json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=_text_of).decode()


def _text_of(path: Path) -> str:
    return printable(str(path.absolute()))


def _header(text: str) -> PhotoHeader:
    return msgspec.json.decode(text, type=PhotoHeader)


def _labels(text: str) -> tuple[str, ...]:
    return msgspec.json.decode(text, type=tuple[str, ...])
