"""Finding the photos under a folder, and passing over what is not meant as one."""

import os
from dataclasses import dataclass, field
from pathlib import Path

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

_SYSTEM_NAMES = {"__macosx", "__pycache__", "@eadir", "$recycle.bin", "system volume information"}
_STAGE = "Finding photos"
_REPORT_EVERY = 500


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
    progress(_STAGE, 0, None)
    real = root.resolve()
    _visit(str(root), (), frozenset(str(folder) for folder in (real, *real.parents)), listing, progress)
    progress(_STAGE, len(listing.files), len(listing.files))
    return listing


def _visit(
    folder: str, parts: tuple[str, ...], above: frozenset[str], listing: Listing, progress: Progress
) -> None:
    try:
        with os.scandir(folder) as scan:
            entries = [entry for entry in scan if not _is_hidden(entry.name)]
    except OSError as error:
        listing.files.append(Found(parts, f"the folder cannot be listed: {str(error.strerror).lower()}"))
        return
    listing.folders.append(parts)
    entries.sort(key=lambda entry: natural_key(entry.name))
    names = [_stem_and_suffix(entry.name) for entry in entries]
    photo_stems = {stem for stem, suffix in names if suffix in PHOTO_SUFFIXES}

    for entry, (stem, suffix) in zip(entries, names, strict=True):
        here = (*parts, entry.name)
        if entry.is_symlink() and not os.path.exists(entry):  # noqa: PTH110 (as above)
            if suffix not in SIDECAR_SUFFIXES:
                listing.files.append(Found(here, "it is a link to something that is not there"))
        elif entry.is_dir():
            real = os.path.realpath(entry)
            if real not in above and not _is_ours(Path(entry)):
                _visit(entry.path, here, above | {real}, listing, progress)
        elif not entry.is_file() or suffix in SIDECAR_SUFFIXES:
            continue
        elif problem := None if suffix in PHOTO_SUFFIXES else why_unsupported(suffix):
            # The RAW or the Live Photo clip beside a photo of the same name is that photo's sidecar.
            if stem not in photo_stems:
                listing.files.append(Found(here, problem))
        elif suffix in PHOTO_SUFFIXES or _starts_like_a_picture(Path(entry)):
            listing.files.append(Found(here))
            if len(listing.files) % _REPORT_EVERY == 0:
                progress(_STAGE, len(listing.files), None)


def _is_ours(folder: Path) -> bool:
    return is_project(folder) or os.path.isfile(folder / DEMO_MARKER)  # noqa: PTH113 (as above)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_NAMES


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
