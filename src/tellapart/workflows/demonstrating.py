"""`demo`: the main job from start to finish, on drawn parts or the user's own photos."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from tellapart.errors import ProjectError
from tellapart.photos.drawing import PART_KINDS, draw_part, draw_stray, new_batch
from tellapart.photos.tables import write_csv
from tellapart.photos.trays import draw_tray
from tellapart.photos.walking import DEMO_MARKER
from tellapart.project.folder import open_project
from tellapart.records.predictions import Predictions
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import AnyRun
from tellapart.records.samples import Sample
from tellapart.records.search import BOX_COLUMNS, Search
from tellapart.storage import explaining_failure
from tellapart.workflows.loading import load
from tellapart.workflows.searching import search
from tellapart.workflows.settings import PathLike
from tellapart.workflows.training import train

_DAYS = 20
_PARTS_OF_A_KIND_A_DAY = 3
_TRAYS, _TEST_TRAYS = 16, 4
_PREDICTIONS_SHOWN = 6
TRAY_CROP_PX = 112
"""Plain parts need no more, and the demo stays quick."""


@dataclass(frozen=True, kw_only=True)
class TraySearch:
    boxes: Path
    project: Path
    run: AnyRun
    new_tray: Path
    annotated: Path
    search: Search


@dataclass(frozen=True, kw_only=True)
class Demo:
    source: Path
    project: Path
    run: AnyRun
    new_photos: Path | None
    """The drawn batch that was predicted. None with the user's own photos."""
    predictions: Predictions
    trays: TraySearch | None = None
    """None with the user's own photos."""


def demo(
    out: PathLike = "tellapart-demo", *, photos: PathLike | None = None, progress: Progress = no_progress
) -> Demo:
    """Train, predict and search inside `out`, on drawn factory parts. Or train on the set `photos`."""
    folder = Path(out)
    with explaining_failure(folder):
        if folder.exists() and not (folder / DEMO_MARKER).exists() and any(folder.iterdir()):
            raise ProjectError(
                f"'{folder}' holds something other than the demo: give --out a new or empty folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        (folder / DEMO_MARKER).touch()
        if photos is None:
            progress("Drawing parts", 0, None)
            for name, content in chain(_drawn_files(), _tray_files()):
                if not (folder / name).exists():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(content)

    source = folder / "parts" if photos is None else Path(photos)
    project = folder / f"{source.resolve().stem}-project"
    run = train(source, project, progress=progress)
    new_photos = folder / "new-batch" if photos is None else None
    predictions = load(project).predict(new_photos or _some_training_photos(project, run), progress=progress)
    trays = _search_trays(folder, progress) if photos is None else None
    return Demo(
        source=source, project=project, run=run, new_photos=new_photos, predictions=predictions, trays=trays
    )


def _search_trays(folder: Path, progress: Progress) -> TraySearch:
    boxes, project = folder / "trays" / "boxes.csv", folder / "trays-project"
    run = train(boxes, project, size=TRAY_CROP_PX, progress=progress)
    new_tray, annotated = folder / "new-tray.jpg", folder / "searched"
    found = search(project, new_tray, annotate=annotated, progress=progress)
    return TraySearch(
        boxes=boxes, project=project, run=run, new_tray=new_tray, annotated=annotated, search=found
    )


def _some_training_photos(project: Path, run: AnyRun) -> list[Sample]:
    with open_project(project, no_progress) as opened:
        samples = [stored.sample for stored in opened.database.samples(run.number) if stored.side == "train"]
    return samples[:: -(-len(samples) // _PREDICTIONS_SHOWN)]


def _drawn_files() -> Iterator[tuple[str, bytes]]:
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


def _tray_files() -> Iterator[tuple[str, bytes]]:
    rng, table = np.random.default_rng(1), io.StringIO()
    rows: list[list[object]] = []
    for day in range(1, _TRAYS + 1):
        name, side = f"tray{day:02}.jpg", "test" if day > _TRAYS - _TEST_TRAYS else "train"
        tray, boxes = draw_tray(new_batch(rng), rng)
        rows += [[name, box.label, *map(int, box.box_xyxy), side] for box in boxes]
        yield f"trays/{name}", _jpeg(tray, day, 30)
    write_csv(table, ["path", "label", *BOX_COLUMNS, "split"], rows)
    yield "trays/boxes.csv", table.getvalue().encode()
    yield "new-tray.jpg", _jpeg(draw_tray(new_batch(rng), rng, 7)[0], _TRAYS + 1, 30)


def _jpeg(image: Image.Image, day: int, minute: int) -> bytes:
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "Drawn bench camera"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2026:03:{day:02} 09:{minute:02}:00"
    file = io.BytesIO()
    image.save(file, "JPEG", quality=90, exif=exif)
    return file.getvalue()
