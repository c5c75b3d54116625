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

from tellapart.errors import DataError
from tellapart.photos.reading import decode, from_memory
from tellapart.photos.sources import find_photos
from tellapart.records.arrays import Pixels
from tellapart.records.framing import Recipe
from tellapart.records.progress import Progress
from tellapart.records.samples import Sample

InMemory: TypeAlias = Image.Image | NDArray[Any]
Photo: TypeAlias = str | os.PathLike[str] | Sample | InMemory
Photos: TypeAlias = Photo | Iterable[Photo]


def each_photo(photos: Photos, progress: Progress) -> Iterator[Sample | InMemory]:
    """One item a picture. A folder gives its photos, and a 4-D array its rows."""
    if isinstance(photos, bytes | IOBase):
        raise DataError(
            "A photo is a path, a Pillow image or an array: open a file's bytes with `PIL.Image.open`."
        )
    if isinstance(photos, str | os.PathLike):
        if not os.fspath(photos):
            raise DataError("The path of a photo is empty.")
        yield from find_photos([Path(photos)], progress)
    elif isinstance(photos, Sample):
        yield photos
    elif isinstance(photos, Image.Image):
        with suppress(OSError):  # `from_memory` meets the same error, and explains it.
            photos.load()  # Here, since two streams must not load the same open file at once.
        yield photos
    elif isinstance(photos, np.ndarray) and photos.ndim != 4 and photos.dtype.kind not in "OU":
        yield photos
    elif hasattr(photos, "__array__") and not isinstance(photos, np.ndarray):  # A pandas column, or a tensor.
        yield from each_photo(np.asarray(photos), progress)
    elif isinstance(photos, Iterable):
        for photo in photos:
            yield from each_photo(photo, progress)
    else:
        raise DataError(f"A photo is a path, a Pillow image or an array, not {type(photos).__name__}.")


def pixels_of(item: Sample | InMemory, recipe: Recipe) -> Pixels:
    """What the model file takes as `image`."""
    if isinstance(item, Sample):
        image = decode(item, min_side_px=recipe.decode_side_px, white_level=recipe.white_level).image
    else:
        image = from_memory(item, white_level=recipe.white_level)
    return np.asarray(image)
