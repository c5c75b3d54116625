"""CIFAR-10's binary batches: each record is a label byte, then a red, a green and a blue plane."""

import re
from pathlib import Path

import numpy as np

from tellapart.errors import DataError
from tellapart.photos.gathering import Gathered
from tellapart.photos.names import clean_name, natural_key, shared_name_notes
from tellapart.records.arrays import Pixels
from tellapart.records.samples import Sample, Split

_RECORD_BYTES = 1 + 3 * 32 * 32
_BATCH = re.compile(r"(data_batch_\d+|test_batch)\.bin", re.IGNORECASE)
_CLASSES = ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")


def batches_in(folder: Path) -> list[Path]:
    """Also those in the folder that the archive unpacks to."""
    for place in (folder, folder / "cifar-10-batches-bin"):
        if batches := [file for file in place.glob("*.bin") if _BATCH.fullmatch(file.name)]:
            return sorted(batches, key=lambda file: natural_key(file.name))
    return []


def count_rows(file: Path) -> int:
    size = file.stat().st_size
    if size == 0 or size % _RECORD_BYTES:
        raise DataError(
            f"'{file}' is not a whole CIFAR-10 batch: its {size:,} bytes are not records of "
            f"{_RECORD_BYTES:,}. Download it again."
        )
    return size // _RECORD_BYTES


def read_row(file: Path, row: int) -> Pixels:
    with file.open("rb") as stream:
        stream.seek(row * _RECORD_BYTES)
        record = stream.read(_RECORD_BYTES)
    if len(record) < _RECORD_BYTES:
        raise DataError("the file has no such row")
    return np.frombuffer(record, np.uint8, offset=1).reshape(3, 32, 32).transpose(1, 2, 0)


def read_batches(root: Path, batches: list[Path]) -> Gathered:
    gathered = Gathered(root=root)
    names = _class_names(batches[0].parent)
    gathered.notes += shared_name_notes(names)
    for file in batches:
        labels = np.memmap(file, np.uint8, "r", shape=(count_rows(file), _RECORD_BYTES))[:, 0].tolist()
        if max(labels) >= len(names):
            raise DataError(
                f"'{file}' has the label {max(labels)}, but there are {len(names)} classes. "
                "List them in 'batches.meta.txt' beside it, one a line."
            )
        # A batch given alone is just a set of photos.
        split: Split | None = (
            None if len(batches) == 1 else "test" if "test" in file.name.lower() else "train"
        )
        locator = file.relative_to(root).as_posix()
        gathered.samples += [
            Sample(locator=f"{locator}#{row}", file=file, row=row, labels=(names[label],), split=split)
            for row, label in enumerate(labels)
        ]
    return gathered


def _class_names(folder: Path) -> tuple[str, ...]:
    listed = folder / "batches.meta.txt"
    if not listed.is_file():
        return _CLASSES
    return tuple(filter(None, map(clean_name, listed.read_text("utf-8-sig", "replace").splitlines())))
