"""`demo`: the main job from start to finish, on drawn parts or the user's own photos."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from tellapart.errors import ProjectError, TellapartError
from tellapart.photos.walking import DEMO_MARKER
from tellapart.project.folder import open_project
from tellapart.records.predictions import Predictions
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import AnyRun
from tellapart.records.samples import Sample
from tellapart.records.search import Search
from tellapart.records.tour import Tour
from tellapart.storage import explaining_failure
from tellapart.workflows import drawn
from tellapart.workflows.loading import load
from tellapart.workflows.searching import search
from tellapart.workflows.settings import PathLike
from tellapart.workflows.touring.guiding import Guide
from tellapart.workflows.touring.searching import tray_scene
from tellapart.workflows.training import train

_PREDICTIONS_SHOWN = 6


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
    tour: Tour | None = None
    no_tour: str | None = None
    """Why there is no tour, as with tags."""


def demo(
    out: PathLike = "tellapart-demo",
    *,
    photos: PathLike | None = None,
    announce: Callable[[str], None] = lambda sentence: None,
    progress: Progress = no_progress,
) -> Demo:
    """Train, predict, search and make a tour inside `out`, on drawn factory parts or the set `photos`."""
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
            drawn.write_missing(folder, chain(drawn.part_files(), drawn.tray_files()))

    source = folder / "parts" if photos is None else Path(photos)
    project = folder / f"{source.resolve().stem}-project"
    run = train(source, project, progress=progress)
    new_photos = folder / "new-batch" if photos is None else None
    predictions = load(project).predict(new_photos or _some_training_photos(project, run), progress=progress)
    trays = _search_trays(folder, progress) if photos is None else None
    result = Demo(
        source=source, project=project, run=run, new_photos=new_photos, predictions=predictions, trays=trays
    )
    guide = Guide(folder / "tour.html", "auto", announce, progress, tray_scene(folder) if trays else None)
    try:
        return replace(result, tour=guide.write(guide.project_to_follow(project)))
    except TellapartError as error:  # All that came before still stands.
        return replace(result, no_tour=str(error))


def _search_trays(folder: Path, progress: Progress) -> TraySearch:
    boxes, project = folder / drawn.TRAY_BOXES, folder / drawn.TRAY_PROJECT
    run = train(boxes, project, size=drawn.TRAY_CROP_PX, progress=progress)
    new_tray, annotated = folder / drawn.NEW_TRAY, folder / "searched"
    found = search(project, new_tray, annotate=annotated, progress=progress)
    return TraySearch(
        boxes=boxes, project=project, run=run, new_tray=new_tray, annotated=annotated, search=found
    )


def _some_training_photos(project: Path, run: AnyRun) -> list[Sample]:
    with open_project(project, no_progress) as opened:
        samples = [stored.sample for stored in opened.database.training_samples(run.number)]
    return samples[:: -(-len(samples) // _PREDICTIONS_SHOWN)]
