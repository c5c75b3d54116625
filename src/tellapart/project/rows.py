"""Records as the columns of project.db hold them."""

import sqlite3
from pathlib import Path
from typing import TypeVar

import msgspec

from tellapart.project.stored import StoredSample, file_of
from tellapart.records.samples import Edges, PhotoHeader, Sample
from tellapart.records.text import printable

Record = TypeVar("Record")


def sample_row(stored: StoredSample) -> dict[str, object]:
    sample = stored.sample
    return {
        "content": stored.content,
        "locator": sample.locator,
        "array_row": sample.row,
        "crop": sample.crop and to_json(sample.crop),
        "path": stored.path,
        "labels": to_json(sample.labels),
        "columns": to_json(dict(sample.columns)),
        "given_group": sample.group,
        "scores": sample.scores,
        "side": stored.side,
        "known_group": stored.known_group,
        "held_group": stored.group,
        "fold": stored.fold,
    }


def stored_sample(row: sqlite3.Row, root: Path) -> StoredSample:
    locator = row["locator"]
    return StoredSample(
        sample=Sample(
            locator=locator,
            file=file_of(root, locator, row["array_row"]),
            row=row["array_row"],
            crop=row["crop"] and msgspec.json.decode(row["crop"], type=Edges),
            labels=labels_of(row["labels"]),
            columns=msgspec.json.decode(row["columns"]),
            group=row["given_group"],
            scores=bool(row["scores"]),
        ),
        path=row["path"],
        content=row["content"],
        header=header_of(row["header"]),
        side=row["side"],
        known_group=row["known_group"],
        group=row["held_group"],
        fold=row["fold"],
    )


def to_json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=path_text).decode()


def from_json(text: str, kind: type[Record]) -> Record:
    return msgspec.json.decode(text, type=kind, dec_hook=lambda _, path: Path(path))


def path_text(path: Path) -> str:
    return printable(str(path.absolute()))


def header_of(text: str) -> PhotoHeader:
    return msgspec.json.decode(text, type=PhotoHeader)


def labels_of(text: str) -> tuple[str, ...]:
    return msgspec.json.decode(text, type=tuple[str, ...])
