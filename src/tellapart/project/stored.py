"""What the project's database keeps of a run."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.runs import AnyRun
from tellapart.records.samples import PhotoHeader, Sample, Side, SourceOptions


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredSample:
    sample: Sample
    path: str
    """As the run's records name it."""
    content: str
    header: PhotoHeader
    side: Side
    known_group: int | None = None
    group: int | None = None
    fold: int | None = None


@dataclass(frozen=True, kw_only=True)
class StoredAnswers:
    positions: Ints
    """Among the run's samples."""
    logits: Floats
    unfamiliar: Mask


@dataclass(frozen=True, kw_only=True)
class StoredRun:
    run: AnyRun
    root: Path
    options: SourceOptions
    samples: list[StoredSample]
    head: bytes
    model_sha256: str
    validation: StoredAnswers | None
    test: StoredAnswers | None


def file_of(root: Path, locator: str, row: int | None) -> Path:
    return root / (locator if row is None else locator.rpartition("#")[0])


def fingerprint(samples: Iterable[StoredSample]) -> str:
    """Of the photos, their labels and their sides, in any order."""
    described = sorted((stored.content, stored.sample.labels, stored.side) for stored in samples)
    return hashlib.sha256(msgspec.json.encode(described)).hexdigest()
