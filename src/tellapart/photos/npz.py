"""NumPy's `.npz`: one or more stacks of pictures, each with its labels. Nothing is ever unpickled.

A file's rows are numbered through all its stacks: train, then validation, then test.
"""

import math
import re
import threading
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from tellapart.errors import DataError
from tellapart.photos.gathering import Gathered
from tellapart.photos.names import clean_name, quoted, shared_name_notes
from tellapart.photos.splits import split_named
from tellapart.records.samples import Sample, Skipped, Split
from tellapart.records.text import printable

_PICTURE_WORDS = {"x", "image", "images", "imgs", "data", "photos", "arr0"}
_LABEL_WORDS = {"y", "label", "labels", "target", "targets", "tags", "arr1"}
_NAME_KEYS = ("class_names", "classes", "label_names", "target_names", "tag_names", "names")
_ORDER: tuple[Split | None, ...] = (None, "train", "validation", "test")
_SIDE_IN_KEY = re.compile(r"train(?:ing)?|val(?:id(?:ation)?)?|test")
_BEST_COMPRESSION = 1100  # Deflate cannot pass 1,032 to 1.
# zipfile raises RuntimeError for a password or an unknown method, and NumPy the last two for a header.
_DAMAGE = (
    ValueError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    RuntimeError,
    SyntaxError,
    tokenize.TokenError,
)

_loading = threading.Lock()  # Or every thread would unpack its own copy of a stack.


@dataclass(frozen=True, kw_only=True)
class _Stack:
    key: str
    rows: int
    split: Split | None
    label_keys: tuple[str, ...]


def count_rows(file: Path) -> int:
    return sum(stack.rows for stack in _stacks(file, _version(file)))


def read_row(file: Path, row: int) -> NDArray[Any]:
    version = _version(file)
    for stack in _stacks(file, version):
        if row < stack.rows:
            with _loading:
                picture: NDArray[Any] = _pictures(file, version, stack.key)[row]
            channels_first = picture.ndim == 3 and picture.shape[2] not in (1, 3, 4)
            return picture.transpose(1, 2, 0) if channels_first else picture
        row -= stack.rows
    raise DataError("the file has no such row")


def read_npz(file: Path) -> Gathered:
    gathered = Gathered(root=file.parent)
    labelled: list[tuple[int, Split | None, tuple[str, ...] | None]] = []
    start = 0
    with _archive(file) as archive:
        stacks = _stacks(file, _version(file))
        names = _class_names(archive, [stack.rows for stack in stacks])
        gathered.notes += shared_name_notes(names or ())
        for stack in stacks:
            if stack.split == "test" and not stack.label_keys and start:
                gathered.notes.append(f"'{stack.key}' has no labels, so its pictures are not used.")
            else:
                rows = _labels(file, stack, archive, names, gathered)
                labelled += [(start + index, stack.split, labels) for index, labels in enumerate(rows)]
            start += stack.rows

    if any(labels is not None and len(labels) != 1 for _, _, labels in labelled):
        gathered.task = "tags"
    else:
        gathered.declared_tags.clear()
    for row, split, labels in labelled:
        if labels is None:
            gathered.skipped.append(Skipped(path=f"{file}#{row}", reason="it has no label"))
        else:
            locator = f"{printable(file.name)}#{row}"
            gathered.samples.append(Sample(locator=locator, file=file, row=row, labels=labels, split=split))
    if not gathered.samples:
        raise DataError(f"'{file}' has no labelled pictures. Fill in its labels.")
    return gathered


def _class_names(archive: Any, rows: list[int]) -> list[str] | None:
    """An array with an entry for each picture, such as its file name, does not name the classes."""
    for key in _NAME_KEYS:
        if key in archive:
            names = [_text(name) for name in archive[key].ravel().tolist()]
            doubtful = key == "names" or len(set(names)) < len(names)
            if not (doubtful and len(names) in (*rows, sum(rows))):
                return names
    return None


def _labels(
    file: Path, stack: _Stack, archive: Any, names: list[str] | None, gathered: Gathered
) -> list[tuple[str, ...] | None]:
    if len(stack.label_keys) != 1:
        raise DataError(
            f"Cannot tell which array of '{file}' labels '{stack.key}': it has {quoted(list(archive))}. "
            "Save it with np.savez(file, images=..., labels=...)."
        )
    key = stack.label_keys[0]
    values = archive[key]
    if values.ndim not in (1, 2) or len(values) != stack.rows or 0 in values.shape[1:]:
        raise DataError(
            f"'{file}' has {stack.rows:,} pictures, but '{key}' has the shape {values.shape}. "
            "Give each picture one label."
        )
    if values.dtype.kind not in "biufUS" or (values.dtype.kind == "f" and np.isinf(values).any()):
        raise DataError(f"'{key}' in '{file}' does not hold labels. Save whole numbers or text.")
    if values.ndim == 2 and values.shape[1] > 1:
        if not np.isin(values, (0, 1)).all():
            raise DataError(f"'{key}' in '{file}' has several columns, so it must hold only 0 and 1.")
        tags = [_named(file, column, names) for column in range(values.shape[1])]
        gathered.declared_tags += tags
        return [tuple(tags[column] for column in np.flatnonzero(row)) for row in values]
    labels = [_named(file, value, names) for value in values.ravel().tolist()]
    return [(label,) if label else None for label in labels]


def _named(file: Path, value: object, names: list[str] | None) -> str:
    if isinstance(value, float):
        if np.isnan(value):
            return ""
        value = int(value) if value.is_integer() else value
    if names is None or not isinstance(value, int | float):
        return _text(value)
    if isinstance(value, float) or not 0 <= value < len(names):
        raise DataError(
            f"'{file}' has the label {value}, but names {len(names)} classes. Number them from 0."
        )
    if not names[value]:
        raise DataError(f"'{file}' has the label {value}, whose name is empty. Name every class.")
    return names[value]


def _text(value: object) -> str:
    return clean_name(value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value))


def _version(file: Path) -> tuple[int, int, int]:
    status = file.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=16)
def _stacks(file: Path, version: object) -> tuple[_Stack, ...]:
    with _archive(file) as archive:
        shapes = {
            name.removesuffix(".npy"): _shape(file, archive.zip, name) for name in archive.zip.namelist()
        }
    stacks = []
    for side in _ORDER:
        keys = [key for key in shapes if _side_and_word(key)[0] == side]
        pictures = _likeliest([key for key in keys if _holds_pictures(shapes[key])], _PICTURE_WORDS)
        if len(pictures) > 1:
            raise DataError(
                f"In '{file}', {quoted(pictures)} could each be the pictures. Call them 'images'."
            )
        if pictures:
            others = [key for key in keys if len(shapes[key]) in (1, 2) and key not in _NAME_KEYS]
            label_keys = tuple(_likeliest(others, _LABEL_WORDS))
            stacks.append(
                _Stack(key=pictures[0], rows=shapes[pictures[0]][0], split=side, label_keys=label_keys)
            )
    if not stacks:
        held = quoted([f"{key} {shape}" for key, shape in shapes.items()]) or "nothing"
        raise DataError(f"'{file}' holds {held}. Pictures need the shape (count, height, width[, channels]).")
    return tuple(stacks)


@lru_cache(maxsize=3)  # One file's three sides.
def _pictures(file: Path, version: object, key: str) -> NDArray[Any]:
    with _archive(file) as archive:
        pictures: NDArray[Any] = archive[key]
    pictures.flags.writeable = False
    return pictures


@contextmanager
def _archive(file: Path) -> Iterator[Any]:
    try:
        with file.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
            yield archive
    except DataError:
        raise
    except _DAMAGE as error:
        if "allow_pickle" in str(error):
            raise DataError(
                f"'{file}' holds Python objects, which are not safe to load. "
                "Save numbers or text: labels.astype(str)."
            ) from error
        raise DataError(f"'{file}' is damaged, or is not an .npz file. Save it again.") from error


def _shape(file: Path, archive: zipfile.ZipFile, name: str) -> tuple[int, ...]:
    """NumPy takes the memory that a header asks for before it reads, so the file must be able to fill it."""
    with archive.open(name) as member:
        read_header = (
            npy.read_array_header_1_0 if npy.read_magic(member) == (1, 0) else npy.read_array_header_2_0
        )
        shape, _, dtype = read_header(member)
    held = min(archive.getinfo(name).file_size, _BEST_COMPRESSION * file.stat().st_size)
    needed = math.prod(shape) * (0 if dtype.hasobject else max(dtype.itemsize, 1))
    if needed > held or not all(0 <= side < 2**31 for side in shape):
        raise ValueError(f"{name} is too short for the shape {shape}")
    return shape


def _holds_pictures(shape: tuple[int, ...]) -> bool:
    coloured = len(shape) == 4 and bool({shape[1], shape[3]} & {1, 3, 4})
    return (len(shape) == 3 or coloured) and 0 not in shape[1:]


def _side_and_word(key: str) -> tuple[Split | None, str]:
    """`x_train`, `trainX` and `train_images` all give the side, and a word for what they hold."""
    key = re.sub(r"[ _-]", "", key.lower())
    side = _SIDE_IN_KEY.search(key)
    return (split_named(side[0]), key.replace(side[0], "")) if side else (None, key)


def _likeliest(keys: list[str], words: set[str]) -> list[str]:
    return [key for key in keys if _side_and_word(key)[1] in words] or keys
