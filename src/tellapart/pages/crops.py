"""The crop experiment's pages: one photo with its sliders, and a labelled set."""

import base64
import io
from collections.abc import Callable
from pathlib import PureWindowsPath

from PIL import Image

from tellapart.pages.album import shared_folder
from tellapart.pages.crop_tables import grid_rows, set_sentences, variants_table
from tellapart.pages.rendering import render_page
from tellapart.records.crops import PhotoCrops, SetCrops
from tellapart.wording import source_name

STYLES = ("answers.css", "crops.css")
SCRIPTS = ("crops.js",)

SMALL_SIDE_PX = 260

_LARGE_SIDE_PX = 800
_LONGEST_ASPECT = 5


def render_photo_crops(crops: PhotoCrops, photo: Image.Image) -> str:
    """`photo` is upright, and of any size."""
    name = PureWindowsPath(crops.path).name if crops.path else "A photo"  # It takes either separator.
    return render_page(
        "crops_photo.html", styles=STYLES, scripts=SCRIPTS, name=name, crops=crops, url=photo_url(photo)
    )


def render_set_crops(crops: SetCrops, photo_at: Callable[[str], Image.Image | None]) -> str:
    """`photo_at` gives the photo of a fall's path, or None if it has gone."""
    folder = shared_folder(fall.path for fall in crops.falls)
    photos = (photo_at(fall.path) for fall in crops.falls)
    return render_page(
        "crops_set.html",
        styles=STYLES,
        name=source_name(crops.source),
        crops=crops,
        sentences=set_sentences(crops),
        table=variants_table(crops),
        grid=grid_rows(crops),
        falls=[
            (fall, fall.path.removeprefix(folder), photo_url(photo, SMALL_SIDE_PX) if photo else None)
            for fall, photo in zip(crops.falls, photos, strict=True)
        ],
    )


def photo_url(photo: Image.Image, short_side_px: int = _LARGE_SIDE_PX) -> str:
    """A data URL. It goes by the shorter side, so that a panorama's crops stay sharp."""
    scale = min(1, short_side_px / min(photo.size), _LONGEST_ASPECT * short_side_px / max(photo.size))
    width, height = (max(1, round(side * scale)) for side in photo.size)
    file = io.BytesIO()
    photo.resize((width, height), Image.Resampling.BICUBIC).save(file, "JPEG", quality=85, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
