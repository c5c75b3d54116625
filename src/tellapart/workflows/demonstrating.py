"""`demo`: the main job from start to finish, on drawn parts or the user's own photos."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from tellapart.errors import ProjectError
from tellapart.photos.drawing import PART_KINDS, draw_part, draw_stray, new_batch
from tellapart.photos.walking import DEMO_MARKER
from tellapart.project.folder import open_project
from tellapart.records.predictions import Predictions
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import AnyRun
from tellapart.records.samples import Sample
from tellapart.storage import explaining_failure
from tellapart.workflows.loading import load
from tellapart.workflows.settings import PathLike
from tellapart.workflows.training import train

_DAYS = 20
_PARTS_OF_A_KIND_A_DAY = 3
_PREDICTIONS_SHOWN = 6


@dataclass(frozen=True, kw_only=True)
class Demo:
    source: Path
    project: Path
    run: AnyRun
    new_photos: Path | None
    """The drawn batch that was predicted. None with the user's own photos."""
    predictions: Predictions


def demo(
    out: PathLike = "tellapart-demo", *, photos: PathLike | None = None, progress: Progress = no_progress
) -> Demo:
    """Train and predict inside `out`, on drawn factory parts or on the labelled set `photos`."""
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
            for name, jpeg in _drawn_files():
                if not (folder / name).exists():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(jpeg)

    source = folder / "parts" if photos is None else Path(photos)
    project = folder / f"{source.resolve().stem}-project"
    run = train(source, project, progress=progress)
    new_photos = folder / "new-batch" if photos is None else None
    predictions = load(project).predict(new_photos or _some_training_photos(project, run), progress=progress)
    return Demo(source=source, project=project, run=run, new_photos=new_photos, predictions=predictions)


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


def _jpeg(image: Image.Image, day: int, minute: int) -> bytes:
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "Drawn bench camera"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2026:03:{day:02} 09:{minute:02}:00"
    file = io.BytesIO()
    image.save(file, "JPEG", quality=90, exif=exif)
    return file.getvalue()
