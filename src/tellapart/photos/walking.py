"""Finding the photos under a folder, and passing over what is not meant as one."""

import heapq
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from tellapart.photos.formats import (
    PHOTO_SUFFIXES,
    SIDECAR_SUFFIXES,
    SIGNATURE_BYTES,
    format_of,
    why_unsupported,
)
from tellapart.photos.names import natural_key
from tellapart.records.progress import Progress

PROJECT_DATABASE = "project.db"
DEMO_MARKER = ".tellapart-demo"
SEARCH_MARKER = ".tellapart-search"
SORTED_MARKER = ".tellapart-sorted"

Item = TypeVar("Item")

SYSTEM_NAMES = {"__macosx", "__pycache__", "@eadir", "$recycle.bin", "system volume information"}
_STAGE = "Finding photos"
_REPORT_EVERY = 500
_NAMES_SORTED_AT_ONCE = 4096


@dataclass(frozen=True, slots=True)
class Found:
    parts: tuple[str, ...]
    """The names that lead to it from the folder that was walked."""
    problem: str | None = None
    """Why it cannot be used, where that is known without reading it."""


@dataclass(kw_only=True)
class Listing:
    files: list[Found] = field(default_factory=list)
    """In natural order."""
    folders: list[tuple[str, ...]] = field(default_factory=list)


def is_project(folder: Path) -> bool:
    return os.path.isfile(folder / PROJECT_DATABASE)  # noqa: PTH113 (`Path.is_file` raises if forbidden)


def walk(root: Path, progress: Progress) -> Listing:
    """Links are followed, except those that lead back to a folder that holds them."""
    listing = Listing()
    listing.files += reporting(_visit(str(root), (), _holders(root), listing.folders.append), progress)
    return listing


def files_under(root: Path, avoided: Path | None = None) -> Iterator[Found]:
    """The files of `walk`, one by one. Only the names in the folders that it is in are kept."""
    closed = _holders(root) | ({os.path.realpath(avoided)} if avoided else set())
    return _visit(str(root), (), closed, lambda _: None)


def reporting(files: Iterable[Item], progress: Progress) -> Iterator[Item]:
    count = 0
    progress(_STAGE, 0, None)
    for count, file in enumerate(files, 1):
        if count % _REPORT_EVERY == 0:
            progress(_STAGE, count, None)
        yield file
    progress(_STAGE, count, count)


def _holders(root: Path) -> frozenset[str]:
    real = root.resolve()
    return frozenset(str(folder) for folder in (real, *real.parents))


def _visit(
    folder: str, parts: tuple[str, ...], closed: frozenset[str], entered: Callable[[tuple[str, ...]], None]
) -> Iterator[Found]:
    try:
        names, not_plain = _names_in(folder)
    except OSError as error:
        yield Found(parts, f"the folder cannot be listed: {str(error.strerror).lower()}")
        return
    entered(parts)
    lone_stems = _stems_without_a_photo(names)
    for name in _in_natural_order(names):
        here, entry, (stem, suffix) = (*parts, name), not_plain.get(name), _stem_and_suffix(name)
        if entry and entry.is_symlink() and not os.path.exists(entry):  # noqa: PTH110 (as above)
            if suffix not in SIDECAR_SUFFIXES:
                yield Found(here, "it is a link to something that is not there")
        elif entry and entry.is_dir():
            real = os.path.realpath(entry)
            if real not in closed and not _is_ours(Path(entry)):
                yield from _visit(entry.path, here, closed | {real}, entered)
        elif entry or suffix in SIDECAR_SUFFIXES:
            continue
        elif problem := None if suffix in PHOTO_SUFFIXES else why_unsupported(suffix):
            # The RAW or the Live Photo clip beside a photo of the same name is that photo's sidecar.
            if stem in lone_stems:
                yield Found(here, problem)
        elif suffix in PHOTO_SUFFIXES or _starts_like_a_picture(Path(folder, name)):
            yield Found(here)


def _names_in(folder: str) -> tuple[list[str], dict[str, os.DirEntry[str]]]:
    """Every name, and the entries of those that are not files. An entry is several times a name's size."""
    names, not_plain = [], {}
    with os.scandir(folder) as scan:
        for entry in scan:
            if not _is_hidden(entry.name):
                names.append(entry.name)
                if not (os.path.isfile(entry) if entry.is_symlink() else entry.is_file()):  # noqa: PTH113
                    not_plain[entry.name] = entry
    return names, not_plain


def _in_natural_order(names: list[str]) -> Iterator[str]:
    """Sorted in runs and merged, since the keys of a large folder would take ten times its names' room."""
    starts = range(0, len(names), _NAMES_SORTED_AT_ONCE)
    runs = [sorted(names[start : start + _NAMES_SORTED_AT_ONCE], key=natural_key) for start in starts]
    return heapq.merge(*runs, key=natural_key)


def _stems_without_a_photo(names: list[str]) -> set[str]:
    stems = {stem for stem, suffix in map(_stem_and_suffix, names) if why_unsupported(suffix)}
    if stems:
        stems.difference_update(s for s, suffix in map(_stem_and_suffix, names) if suffix in PHOTO_SUFFIXES)
    return stems


def _is_ours(folder: Path) -> bool:
    marks = (PROJECT_DATABASE, DEMO_MARKER, SEARCH_MARKER, SORTED_MARKER)
    return any(os.path.isfile(folder / mark) for mark in marks)  # noqa: PTH113 (as above)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in SYSTEM_NAMES


def _stem_and_suffix(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.lower().rpartition(".")
    return (stem, dot + suffix) if dot else (suffix, "")


def _starts_like_a_picture(file: Path) -> bool:
    """Downloads often have no extension, or one such as `.php`."""
    try:
        with file.open("rb") as stream:
            return format_of(stream.read(SIGNATURE_BYTES)) is not None
    except OSError:
        return False
