"""`--sort-into`: copying or linking photos into a folder for each label. Nothing is ever replaced."""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from tellapart.errors import DataError, SettingError, StorageError
from tellapart.models.metadata import Metadata
from tellapart.photos.folder_names import folder_names
from tellapart.photos.reading import decode
from tellapart.photos.walking import SORTED_MARKER, is_project
from tellapart.records.predictions import Prediction
from tellapart.records.samples import Sample
from tellapart.storage import explaining_failure

PROGRESS_FOLDER = ".unfinished"
_LOCK = ".sorting.lock"
_DRAFT = ".sorting.part"
_APART = ("unsure", "unfamiliar")
_NO_TAGS = "no tags"
_STEM_BYTES = 200


class Sorter:
    """Making one checks the request. It writes nothing until it is `opened`."""

    def __init__(self, folder: Path, given: Sequence[Path], metadata: Metadata, *, link: bool) -> None:
        self._folder, self._link, self._white_level = folder, link, metadata.framing.white_level
        self._reserved = (*_APART, _NO_TAGS) if metadata.task == "tags" else _APART
        self._names = folder_names(metadata.classes, self._reserved)
        # Two cameras' cards have the same names inside, so each keeps its own name too.
        self._extra_parts = int(len(given) > 1 and any(path.is_dir() for path in given))
        with explaining_failure(folder):
            self._among_the_photos = self._check(given)

    @property
    def notes(self) -> list[str]:
        return [
            f"'{label}' is in the folder '{name}'." for label, name in self._names.items() if name != label
        ]

    @contextmanager
    def opened(self) -> Iterator[None]:
        lock = FileLock(self._folder / _LOCK)
        with explaining_failure(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            if self._among_the_photos:
                (self._folder / SORTED_MARKER).touch()
            try:
                lock.acquire(timeout=0)
            except Timeout:
                raise StorageError(
                    f"Another tellapart is sorting into '{self._folder}': wait, or give another folder."
                ) from None
        try:
            yield
        finally:
            lock.release()

    def place(self, sample: Sample, prediction: Prediction) -> None:
        """A photo that is there already is left alone, so a job can be run again."""
        if prediction.status == "unreadable":
            return
        if not sample.file.exists():
            raise DataError(
                f"'{sample.path}' went away before it was sorted: run the command again to go on."
            )
        names = [self._names[label] for label in prediction.labels] or [_NO_TAGS]
        for name in [prediction.status] if prediction.status in _APART else names:
            target = self._folder / name / self._relative(sample)
            with explaining_failure(target):
                self._place(sample, target)

    def _check(self, given: Sequence[Path]) -> bool:
        """True if the folder is inside one that is being read."""
        folder, real = self._folder, self._folder.resolve()
        if (folder.exists() and not folder.is_dir()) or is_project(folder):
            raise SettingError(f"Will not sort into '{folder}', which is a file or a project: give a folder.")
        filled = {(real / name).resolve() for name in (*self._names.values(), *self._reserved)}
        inside = False
        for path in given:
            at = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
            if at == real or not filled.isdisjoint((at, *at.parents)):
                raise SettingError(
                    f"Sorting into '{folder}' would add to '{path}', which is being read: give another."
                )
            inside |= at in real.parents
        if inside and folder.exists() and not (folder / SORTED_MARKER).exists() and any(folder.glob("[!.]*")):
            raise SettingError(
                f"'{folder}' is among the photos to read and holds files of its own: give --sort-into a new "
                "or empty folder."
            )
        return inside

    def _relative(self, sample: Sample) -> Path:
        parts = Path(os.path.abspath(sample.file)).parts[1:]  # noqa: PTH100 (`resolve` would follow links)
        path = Path(*parts[-(sample.locator.count("/") + 1 + self._extra_parts) :])
        return path if sample.row is None else path.with_name(f"{path.stem}-{sample.row}.png")

    def _place(self, sample: Sample, wanted: Path) -> None:
        draft, source = self._folder / _DRAFT, sample.file
        draft.unlink(missing_ok=True)  # After a kill it may still be a second name of a sorted photo.
        try:
            if sample.row is not None:
                decode(sample, min_side_px=None, white_level=self._white_level).image.save(draft, "PNG")
                source = draft
            target = _free_place(source, wanted)
            if target is None:
                return
            target.parent.mkdir(parents=True, exist_ok=True)
            if source != draft and self._link:
                _link(source, target)
                return
            if source != draft:
                shutil.copyfile(source, draft)
            _publish(draft, target, times_of=sample.file)
        finally:
            draft.unlink(missing_ok=True)


def _free_place(source: Path, wanted: Path) -> Path | None:
    """None if the photo is there already."""
    target = next(
        place
        for place in _places(source, wanted)
        if not os.path.lexists(place)
        or (place.exists() and (place.samefile(source) or filecmp.cmp(source, place, shallow=False)))
    )
    filecmp.clear_cache()  # It goes by size and time, and the draft's name is used again and again.
    return None if os.path.lexists(target) else target


def _places(source: Path, wanted: Path) -> Iterator[Path]:
    """A namesake is told apart by its content, so that it finds the same place in every run."""
    yield wanted
    with source.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()[:8]
    stem = os.fsencode(wanted.stem)[:_STEM_BYTES].decode(errors="ignore")
    for number in count(1):
        yield wanted.with_name(f"{stem}-{content}{f'-{number}' * (number > 1)}{wanted.suffix}")


def _link(source: Path, target: Path) -> None:
    try:
        target.symlink_to(source.resolve())
    except OSError:  # Windows allows symbolic links only in developer mode.
        try:
            target.hardlink_to(source)
        except OSError as error:
            raise StorageError(
                f"Cannot make the link '{target}' ({str(error.strerror).lower()}): leave out --link to copy."
            ) from error


def _publish(draft: Path, target: Path, times_of: Path) -> None:
    """The copy appears whole or not at all."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    status = times_of.stat()
    os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))
    try:
        target.hardlink_to(draft)  # Unlike renaming, this never replaces a file.
    except OSError:
        if os.path.lexists(target):
            raise
        draft.rename(target)  # Memory cards and some shares have no links.
