"""One picture, searched with every window and stride that the page's sliders offer."""

import math
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from statistics import median

from tellapart.networks.cache import cache_folder
from tellapart.networks.runtime import in_streams
from tellapart.pages.tour.contents import Searched
from tellapart.photos.reading import decode
from tellapart.project.database import Database
from tellapart.project.layout import MODEL
from tellapart.records.progress import Progress
from tellapart.records.runs import AnyRun
from tellapart.records.samples import Sample
from tellapart.records.search import PictureSearch
from tellapart.searching.searcher import Searcher
from tellapart.searching.windows import Asked
from tellapart.workflows import drawn
from tellapart.workflows.loading import load
from tellapart.workflows.training import train

TRAY_FORECAST = "A search model is trained too, on drawn trays. That happens only once on this computer."

_TRAY_OBJECT_PX = 64
_WINDOWS, _STRIDES = (0.75, 1, 1.25, 1.5), (1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)  # Of an object's side.
_OBJECTS_ACROSS, _OBJECTS_DOWN = 8, 6
_MOST_PASSES = 1200


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A search model, and a picture for it."""

    model: Path
    picture: Sample
    object_px: float
    is_drawn: bool


def tray_scene(folder: Path) -> Scene:
    """`folder` has the demo's trays and their project."""
    picture = Sample(locator=drawn.NEW_TRAY, file=folder / drawn.NEW_TRAY)
    return Scene(model=folder / drawn.TRAY_PROJECT, picture=picture, object_px=_TRAY_OBJECT_PX, is_drawn=True)


def trays_are_ready() -> bool:
    return (_tray_folder() / drawn.TRAY_PROJECT / MODEL).is_file()


def cached_tray_scene(progress: Progress) -> Scene:
    folder = _tray_folder()
    if not trays_are_ready() or not (folder / drawn.NEW_TRAY).is_file():
        drawn.write_missing(folder, drawn.tray_files())
        train(
            folder / drawn.TRAY_BOXES, folder / drawn.TRAY_PROJECT, size=drawn.TRAY_CROP_PX, progress=progress
        )
    return tray_scene(folder)


def own_scene(project: Path, run: AnyRun, database: Database) -> Scene:
    """The busiest training picture of a run on boxes. Of a large one, only a part around an object."""
    pictures = [picture for picture in database.pictures(run.number) if picture.side == "train"]
    picture = max(pictures, key=lambda picture: len(picture.boxes))
    boxes, header = [box.box_xyxy for box in picture.boxes], picture.header
    side_px = median(math.sqrt((right - left) * (bottom - top)) for left, top, right, bottom in boxes)
    left, right = _around(boxes[0][0], _OBJECTS_ACROSS * side_px, header.width_px)
    top, bottom = _around(boxes[0][1], _OBJECTS_DOWN * side_px, header.height_px)
    sample = replace(picture.sample(database.root(run.number)), crop=(left, top, right, bottom), boxes=None)
    return Scene(model=project, picture=sample, object_px=side_px, is_drawn=False)


def search_scene(scene: Scene, progress: Progress) -> Searched:
    model = load(scene.model)
    picture = decode(scene.picture, min_side_px=None, white_level=model.metadata.framing.white_level).image
    searcher = Searcher(lambda: model.file, model.metadata)
    windows, strides = (
        sorted({min(max(round(share * scene.object_px), 1), *picture.size) for share in shares})
        for shares in (_WINDOWS, _STRIDES)
    )
    plans = {
        (window, stride): searcher.plan(picture.size, Asked(windows=((window, window),), stride=stride), "it")
        for window, stride in product(windows, strides)
    }
    # An exact search runs the network for each window, so it goes without the shortest strides.
    while (
        searcher.exact and len(strides) > 2 and sum(grids[0].count for grids in plans.values()) > _MOST_PASSES
    ):
        strides = strides[1:]
        plans = {key: grids for key, grids in plans.items() if key[1] in strides}

    def one(key: tuple[int, int]) -> PictureSearch:
        return searcher.record(None, searcher.sweep(picture, plans[key], map, keep_scores=True), raw=True)

    searcher.scanner.start()
    searches = {}
    for key, search in zip(plans, in_streams(one, plans), strict=True):
        searches[key] = search
        progress("Searching a picture", len(searches), len(plans))
    start = windows[min(1, len(windows) - 1)], strides[max(len(strides) - 4, 0)]
    return Searched(
        picture=picture, is_drawn=scene.is_drawn, classes=searcher.classes, searches=searches, start=start
    )


def _tray_folder() -> Path:
    return cache_folder() / "tours" / "drawn"


def _around(at: float, length: float, whole: int) -> tuple[int, int]:
    start = round(min(max(at - length / 2, 0), max(whole - length, 0)))
    return start, min(start + round(length), whole)
