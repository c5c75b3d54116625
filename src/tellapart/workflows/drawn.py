"""The drawn sets that the demo and the tour use, as files."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from tellapart.photos.drawing import PART_KINDS, draw_part, draw_stray, new_batch
from tellapart.photos.encoding import encoded
from tellapart.photos.tables import write_csv
from tellapart.photos.trays import draw_tray
from tellapart.records.search import BOX_COLUMNS
from tellapart.storage import write_whole

TRAY_BOXES, NEW_TRAY, TRAY_PROJECT = "trays/boxes.csv", "new-tray.jpg", "trays-project"
TRAY_CROP_PX = 112
"""Plain parts need no more, and the demo stays quick."""

_DAYS = 20
_PARTS_OF_A_KIND_A_DAY = 3
_TRAYS, _TEST_TRAYS = 16, 4


def write_missing(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    for name, content in files:
        if not (folder / name).exists():
            write_whole(folder / name, content)


def part_files() -> Iterator[tuple[str, bytes]]:
    rng = np.random.default_rng(0)
    for day in range(1, _DAYS + 1):
        batch = new_batch(rng)
        for number, kind in enumerate(PART_KINDS * _PARTS_OF_A_KIND_A_DAY, 1):
            yield (
                f"parts/{kind}/day{day:02}-{number:02}.jpg",
                _jpeg(part := draw_part(kind, batch, rng), day, number),
            )
        if day == 1:  # The faults that real sets have, for the audit to find.
            yield f"parts/{kind}/planted-copy.jpg", _jpeg(part.resize((200, 200)), day, 20)
            yield "parts/good/planted-wrong-label.jpg", _jpeg(draw_part("cracked", batch, rng), day, 21)
            yield "parts/good/planted-stray.jpg", _jpeg(draw_stray(batch, rng), day, 22)
    day, batch = _DAYS + 1, new_batch(rng)
    for number, kind in enumerate(PART_KINDS * 2, 1):
        yield f"new-batch/{number}-{kind}.jpg", _jpeg(draw_part(kind, batch, rng), day, number)
    yield "new-batch/7-not-a-part.jpg", _jpeg(draw_stray(batch, rng), day, 7)


def tray_files() -> Iterator[tuple[str, bytes]]:
    rng, table = np.random.default_rng(1), io.StringIO()
    rows: list[list[object]] = []
    for day in range(1, _TRAYS + 1):
        name, side = f"tray{day:02}.jpg", "test" if day > _TRAYS - _TEST_TRAYS else "train"
        tray, boxes = draw_tray(new_batch(rng), rng)
        rows += [[name, box.label, *map(int, box.box_xyxy), side] for box in boxes]
        yield f"trays/{name}", _jpeg(tray, day, 30)
    write_csv(table, ["path", "label", *BOX_COLUMNS, "split"], rows)
    yield TRAY_BOXES, table.getvalue().encode()
    yield NEW_TRAY, _jpeg(draw_tray(new_batch(rng), rng, 7)[0], _TRAYS + 1, 30)


def _jpeg(image: Image.Image, day: int, minute: int) -> bytes:
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "Drawn bench camera"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2026:03:{day:02} 09:{minute:02}:00"
    return encoded(image, "JPEG", quality=90, exif=exif)
