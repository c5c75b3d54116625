"""The report of a stored run on boxes, with some of its held-out pictures."""

from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from tellapart.errors import UnreadablePhotoError
from tellapart.pages.search_report import Shown, render_search_report
from tellapart.photos.encoding import encoded
from tellapart.photos.reading import content_hash, decode
from tellapart.project.database import Database
from tellapart.project.pictures import StoredPicture
from tellapart.project.stored import StoredRun
from tellapart.records.samples import Box
from tellapart.records.search import Found
from tellapart.searching.boxes import Marked
from tellapart.searching.drawing import shrunk
from tellapart.searching.scoring import match

_WORST, _TYPICAL = 9, 6
_LONG_SIDE_PX = 640


def search_report_of(stored: StoredRun, database: Database) -> bytes:
    run = stored.run
    pictures = [one for one in database.pictures(run.inherited_from or run.number) if one.found is not None]
    judged = sorted(
        ((_judged(picture, run.classes), picture) for picture in pictures),
        key=lambda pair: -len(pair[0].false_alarms) - len(pair[0].missed),
    )
    worst = [pair for pair in judged[:_WORST] if pair[0].false_alarms or pair[0].missed]
    others = judged[len(worst) :]
    typical = others[:: max(1, len(others) // _TYPICAL)][:_TYPICAL]
    shown = (
        [replace(one, jpeg=_jpeg(picture, stored.root, run.recipe.white_level)) for one, picture in pairs]
        for pairs in (worst, typical)
    )
    return render_search_report(run, *shown).encode()


def _judged(picture: StoredPicture, classes: tuple[str, ...]) -> Shown:
    hits: list[Found] = []
    false_alarms: list[Found] = []
    missed: list[Box] = []
    for label in classes:
        found = [one for one in picture.found or () if one.label == label]
        boxes = [box for box in picture.boxes if box.label == label]
        edges = np.array([one.box_xyxy for one in found], float).reshape(-1, 4)
        right, wrong, free = match(edges, Marked.of(boxes, [label]))
        hits += compress(found, right)
        false_alarms += compress(found, wrong)
        missed += compress((box for box in boxes if not box.ignored), free)
    return Shown(
        name=picture.locator,
        width_px=picture.header.width_px,
        height_px=picture.header.height_px,
        jpeg=None,
        hits=hits,
        false_alarms=false_alarms,
        missed=missed,
    )


def _jpeg(picture: StoredPicture, root: Path, white_level: float | None) -> bytes | None:
    sample = picture.sample(root)
    try:
        if content_hash(sample) != picture.content:
            return None
        image = decode(sample, min_side_px=_LONG_SIDE_PX, white_level=white_level).image
    except UnreadablePhotoError:
        return None
    return encoded(shrunk(image, _LONG_SIDE_PX), "JPEG", quality=80)
