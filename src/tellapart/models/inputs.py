"""The forms in which Python callers hand over photos."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import IOBase
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tellapart.errors import DataError, UnreadablePhotoError
from tellapart.photos.reading import Decoded, decode, from_memory
from tellapart.photos.sources import photos_at
from tellapart.photos.walking import reporting
from tellapart.records.arrays import Pixels
from tellapart.records.framing import Recipe
from tellapart.records.progress import Progress
from tellapart.records.samples import Sample
from tellapart.records.text import printable

InMemory: TypeAlias = Image.Image | NDArray[Any]
Photo: TypeAlias = str | os.PathLike[str] | Sample | InMemory
Photos: TypeAlias = Photo | Iterable[Photo]

# Resizing goes one side at a time, so a strip one pixel wide takes memory for all of its length.
_LONGEST_SIDE_PX = 250_000


class Listed:
    """Photos that have been checked and counted, but not kept: folders are walked again as they are used."""

    def __init__(self, photos: Photos, progress: Progress, avoided: Path | None = None) -> None:
        """A mistyped path is reported here, before any answer. The folder `avoided` is not entered."""
        self.given, self._avoided = list(each_given(photos)), avoided
        self._folders = [item for item in self.given if isinstance(item, Path) and os.path.isdir(item)]  # noqa: PTH112
        self.count = sum(1 for _ in reporting(self._each(strictly=True), progress))
        self.files = self.count - sum(not isinstance(item, Path | Sample) for item in self.given)
        """How many of them are not in memory."""

    def __iter__(self) -> Iterator[Sample | InMemory]:
        yield from self._each(strictly=False)
        self.check_folders()

    def check_folders(self, *, a_photo_failed: bool = False) -> None:
        """A drive that was unplugged must not pass for so many unreadable photos.

        It may leave an empty folder in its place, but so does a caller who moves each photo that is answered.
        """
        for folder in self._folders:
            if not os.path.isdir(folder) or (a_photo_failed and _is_empty(folder)):  # noqa: PTH112
                raise DataError(
                    f"The folder '{folder}' has gone: bring it back, and run the command again to go on."
                )

    def _each(self, *, strictly: bool) -> Iterator[Sample | InMemory]:
        for item in self.given:
            if not isinstance(item, Path):
                yield item
            elif strictly or os.path.lexists(item) or item in self._folders:
                yield from photos_at(item, self._avoided)
            else:  # Deleted since it was counted, so it gets its row as unreadable.
                yield Sample(locator=printable(item.name), file=item)


def _is_empty(folder: Path) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return next(entries, None) is None
    return False


def each_photo(photos: Photos, progress: Progress) -> Iterator[Sample | InMemory]:
    """One item a picture. A folder gives its photos, and a 4-D array its rows."""
    for item in each_given(photos):
        yield from reporting(photos_at(item), progress) if isinstance(item, Path) else [item]


def each_given(photos: Photos) -> Iterator[Path | Sample | InMemory]:
    if isinstance(photos, bytes | IOBase):
        raise DataError(
            "A photo is a path, a Pillow image or an array: open a file's bytes with `PIL.Image.open`."
        )
    if isinstance(photos, str | os.PathLike):
        if not os.fspath(photos):
            raise DataError("The path of a photo is empty.")
        yield Path(photos)
    elif isinstance(photos, Sample):
        yield photos
    elif isinstance(photos, Image.Image):
        with suppress(OSError):  # `from_memory` meets the same error, and explains it.
            photos.load()  # Here, since two streams must not load the same open file at once.
        yield photos
    elif isinstance(photos, np.ndarray) and photos.ndim != 4 and photos.dtype.kind not in "OU":
        yield photos
    elif hasattr(photos, "__array__") and not isinstance(photos, np.ndarray):  # A pandas column, or a tensor.
        yield from each_given(np.asarray(photos))
    elif isinstance(photos, Iterable):
        for photo in photos:
            yield from each_given(photo)
    else:
        raise DataError(f"A photo is a path, a Pillow image or an array, not {type(photos).__name__}.")


def pixels_of(item: Sample | InMemory, recipe: Recipe) -> Pixels:
    """What the model file takes as `image`."""
    if isinstance(item, Sample):
        return np.asarray(decode_for(item, recipe).image)
    return np.asarray(from_memory(item, white_level=recipe.white_level))


def decode_for(sample: Sample, recipe: Recipe) -> Decoded:
    photo = decode(sample, min_side_px=recipe.decode_side_px, white_level=recipe.white_level)
    if max(photo.image.size) > _LONGEST_SIDE_PX:
        raise UnreadablePhotoError(sample.path, f"it is over {_LONGEST_SIDE_PX:,} pixels long; cut it up")
    return photo
