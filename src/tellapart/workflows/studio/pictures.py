"""A photo as a browser can show it: small, large, whole, or under its heatmap."""

import threading
from pathlib import Path
from typing import Literal, TypeAlias

from PIL import Image

from tellapart.errors import DataError, ProjectError, UnreadablePhotoError
from tellapart.explaining.heatmaps import Explainer
from tellapart.explaining.overlays import overlay
from tellapart.models.inputs import pixels_of
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.photos.encoding import encoded
from tellapart.photos.reading import content_hash, decode
from tellapart.records.progress import no_progress
from tellapart.workflows.examining import Examiner
from tellapart.workflows.loading import load
from tellapart.workflows.studio.catalogue import Photo
from tellapart.workflows.studio.standing import Standing, UnknownPhotoError

Size: TypeAlias = Literal["small", "large", "whole", "heatmap"]

_LARGE_SIDE_PX = 1024
_WHOLE_SIDE_PX = 16_000  # Browsers draw nothing larger.


class Pictures:
    """Threads share it."""

    def __init__(self, folder: Path, cache: Cache) -> None:
        self._folder, self._cache = folder, cache
        self._explainer: tuple[int, Explainer] | None = None
        self._explaining = threading.Lock()
        self._decoding = threading.Semaphore(2)  # A whole photo can take hundreds of megabytes.

    def jpeg(self, standing: Standing, photo_id: str, size: Size) -> bytes:
        row = standing.row_of(photo_id)
        photo, recipe = standing.catalogue.photos[row], standing.catalogue.examined.recipe
        try:
            if size == "small":
                examiner = Examiner(Extractor(recipe), self._cache, no_progress)
                if thumbnail := examiner.thumbnail(photo.sample, photo.content):
                    return thumbnail
            # Another picture may have taken its name, and must not be given its label.
            elif content_hash(photo.sample) == photo.content:
                if size == "heatmap":
                    return _jpeg(self._heatmap(standing, row, photo))
                return self._scaled(photo, size, recipe.white_level)
        except UnreadablePhotoError:
            pass
        raise UnknownPhotoError(f"'{photo.sample.path}' has gone missing. Its label is kept.")

    def _scaled(self, photo: Photo, size: Size, white_level: float | None) -> bytes:
        side_px = _LARGE_SIDE_PX if size == "large" else _WHOLE_SIDE_PX
        with self._decoding:
            image = decode(photo.sample, min_side_px=side_px, white_level=white_level).image
            image.thumbnail((side_px, side_px))
            return _jpeg(image)

    def _heatmap(self, standing: Standing, row: int, photo: Photo) -> Image.Image:
        if standing.history.sealed[row]:
            raise DataError("No model is asked about a sealed test photo.")
        if (run := standing.history.run) is None:
            raise ProjectError("A heatmap needs a model: train one first.")
        with self._explaining:
            if self._explainer is None or self._explainer[0] != run.number:
                self._explainer = run.number, Explainer(load(self._folder))
            pixels = pixels_of(photo.sample, run.recipe)
            return overlay(Image.fromarray(pixels), self._explainer[1].explain(pixels)[0])


def _jpeg(image: Image.Image) -> bytes:
    return encoded(image, "JPEG", quality=92, subsampling=0)
