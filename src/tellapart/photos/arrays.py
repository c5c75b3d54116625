"""Files that hold many pictures as rows."""

import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from tellapart.photos import cifar, npz
from tellapart.photos.gathering import Gathered


def is_array_file(file: Path) -> bool:
    return file.suffix.lower() in (".npz", ".bin") and os.path.isfile(file)  # noqa: PTH113 (never raises)


def count_rows(file: Path) -> int:
    return npz.count_rows(file) if _is_npz(file) else cifar.count_rows(file)


def read_row(file: Path, row: int) -> NDArray[Any]:
    """[height, width] or [height, width, channels], and read-only."""
    return npz.read_row(file, row) if _is_npz(file) else cifar.read_row(file, row)


def read_array_set(file: Path) -> Gathered:
    return npz.read_npz(file) if _is_npz(file) else cifar.read_batches(file.parent, [file])


def _is_npz(file: Path) -> bool:
    return file.suffix.lower() == ".npz"
