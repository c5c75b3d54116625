"""The crop experiment's pages: one photo with its sliders, and a labelled set."""

from collections.abc import Callable
from pathlib import PureWindowsPath

from PIL import Image

from tellapart.pages.album import shared_folder
from tellapart.pages.crop_tables import grid_rows, set_sentences, variants_table
from tellapart.pages.data_urls import photo_url
from tellapart.pages.rendering import render_page
from tellapart.records.crops import PhotoCrops, SetCrops
from tellapart.wording import source_name

STYLES = ("answers.css", "crops.css")
SCRIPTS = ("crops.js",)

SMALL_SIDE_PX = 260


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
