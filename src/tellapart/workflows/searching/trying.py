"""Trying a classifier of crops on whole pictures: for its false alarms, and for its held-out score."""

from dataclasses import replace

import numpy as np

from tellapart.models.assembly import assemble, metadata_of
from tellapart.models.fitting import refit
from tellapart.networks.runtime import in_streams
from tellapart.records.arrays import Ints
from tellapart.records.framing import Recipe
from tellapart.records.progress import Progress
from tellapart.records.search import SearchSettings
from tellapart.searching.boxes import Detections
from tellapart.searching.head import FLOOR, above
from tellapart.searching.searcher import Searcher
from tellapart.searching.windows import boxes_of, count_windows
from tellapart.workflows.recording import Recorder
from tellapart.workflows.searching.pictures import Boxed

_PIXELS_CLASSIFIED = 150_000_000
_MOST_WINDOWS = 60_000


def alarms_of(
    recorder: Recorder, pictures: Boxed, search: SearchSettings, progress: Progress
) -> list[Detections]:
    """What it takes for objects, among a random share of each picture's windows."""
    searcher, grids = _searcher(recorder), pictures.grids(search)
    share = _affordable_windows(recorder.development.recipe) / sum(map(count_windows, grids))
    rng, found = np.random.default_rng(recorder.settings.seed), []
    for row, own in enumerate(grids):
        progress("Looking for false alarms", row, len(pictures))
        boxes = np.concatenate([some[rng.random(len(some)) < share] for some in boxes_of(own)])
        if len(boxes):
            score, _ = searcher.scanner.scan(pictures.read(row), own, in_streams)
            found.append(above(boxes, score(boxes), FLOOR))
        else:
            found.append(Detections.joined([]))
    return found


def held_out_search(
    recorder: Recorder, pictures: Boxed, search: SearchSettings, progress: Progress
) -> tuple[Ints, list[Detections]]:
    """The rows of one fold's pictures, as many as time allows, and what is found in them held out."""
    fit, grids = recorder.fit, pictures.grids(search)
    if fit.held_out_by == "one_fold":
        held_out = fit.folds == fit.folds[fit.scored[0]]
    else:
        held_out = recorder.development.sparable(fit.folds == 0)
        recorder = replace(recorder, fit=replace(fit, head=refit(fit, recorder.development, held_out)[0]))
    crops = recorder.prepared.training
    unseen = {s.locator for s in crops.subset(held_out).samples} - {
        s.locator for s in crops.subset(~held_out).samples
    }
    rows = np.flatnonzero([sample.locator in unseen for sample in pictures.photos.samples])
    windows = np.cumsum([count_windows(grids[row]) for row in rows])
    rows = rows[windows <= 2 * _affordable_windows(recorder.development.recipe)]
    searcher, found = _searcher(recorder), []
    for done, row in enumerate(rows.tolist()):
        progress("Searching held-out pictures", done, len(rows))
        found.append(searcher.sweep(pictures.read(row), grids[row], in_streams).objects)
    return rows, found


def _searcher(recorder: Recorder) -> Searcher:
    run, head = recorder.run(0, "", ""), recorder.fit.head
    return Searcher(lambda: assemble(run, head, recorder.extractor), metadata_of(run, head), exact=True)


def _affordable_windows(recipe: Recipe) -> int:
    return min(_PIXELS_CLASSIFIED // sum(view.framing.side_px**2 for view in recipe.views), _MOST_WINDOWS)
