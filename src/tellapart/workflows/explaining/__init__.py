"""`explain`: what in a photo led to a model's answer, and which training photos it is like."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tellapart.errors import DataError
from tellapart.explaining.agreement import check_framing
from tellapart.explaining.heatmaps import Explainer
from tellapart.models.inputs import InMemory, Photos, each_photo, pixels_of
from tellapart.models.model import Model
from tellapart.models.naming import column_of
from tellapart.networks.cache import Cache
from tellapart.pages.answers import whole_photo_notes
from tellapart.pages.explanations import PAGE_PHOTOS, render_explanations
from tellapart.records.explanations import Explanations
from tellapart.records.framing import Recipe
from tellapart.records.progress import Progress, no_progress
from tellapart.records.samples import Sample
from tellapart.records.text import printable
from tellapart.storage import write_whole
from tellapart.workflows.behind import training_behind
from tellapart.workflows.explaining.drawing import check_png_folder, explain_each, png_paths
from tellapart.workflows.explaining.look_alikes import TrainingPhotos
from tellapart.workflows.loading import as_model
from tellapart.workflows.outputs import check_output
from tellapart.workflows.settings import PathLike

MOST_PHOTOS = 2000
_MOST_GB_IN_MEMORY = 1

_NO_LOOK_ALIKES = (
    "There are no look-alikes: they are a project's training photos, which a model alone does not hold. "
    "If it came from a project, give that folder."
)


def explain(
    model: PathLike | Model,
    photos: Photos,
    *,
    label: str | None = None,
    html: PathLike | None = None,
    png: PathLike | None = None,
    progress: Progress = no_progress,
) -> Explanations:
    """A heatmap, the likeliest labels and the most similar training photos, for up to 2,000 photos.

    Each heatmap is for `label`, or else for the photo's likeliest one. `html` is a page to write, of the
    first 100 photos, and `png` a folder in which to write each heatmap as a picture.
    """
    page, folder = (None if path is None else Path(path) for path in (html, png))
    if page:
        check_output(page, page=True)
    if folder:
        check_png_folder(folder)
    model = as_model(model)
    check_framing(model)
    column = None if label is None else column_of(label, model.classes, "--class")
    items = _listed(photos, model.metadata.framing, progress)

    with ExitStack() as stack:
        training, notes = None, [_NO_LOOK_ALIKES]
        if behind := training_behind(model, progress):
            training = TrainingPhotos(behind, model, stack.enter_context(Cache()), progress)
            items, notes = training.without_sealed(items)
        if page and len(items) > PAGE_PHOTOS:
            notes.append(f"The page holds the first {PAGE_PHOTOS} of {len(items):,} photos. --png takes all.")
            items = items if folder else items[:PAGE_PHOTOS]
        explainer = Explainer(model)
        del model  # Its own copy of the network is not needed.
        drawn = explain_each(
            explainer, items, column, png_paths(items, folder), PAGE_PHOTOS if page else 0, progress
        )
        explained = [each.explanation for each in drawn]
        if training:
            alikes, more_notes = training.look_alikes(items, drawn)
            explained = [
                replace(one, look_alikes=found) for one, found in zip(explained, alikes, strict=True)
            ]
            notes += more_notes
        result = Explanations(
            method=explainer.method,
            photos=tuple(explained),
            page=printable(str(page)) if page else None,
            notes=(*notes, *whole_photo_notes(explainer.metadata)),
        )
        if page:
            pictures = [each.pictures for each in drawn[:PAGE_PHOTOS]]
            thumbnail = training.thumbnail if training else lambda path: None
            write_whole(page, render_explanations(result, explainer.metadata, pictures, thumbnail).encode())
    return result


def _listed(photos: Photos, recipe: Recipe, progress: Progress) -> list[Sample | InMemory]:
    items: list[Sample | InMemory] = []
    held_bytes = 0
    for item in each_photo(photos, progress):
        if not isinstance(item, Sample):
            item = pixels_of(item, recipe)  # An iterator may reuse or close it once it is asked for the next.
            held_bytes += item.nbytes
        items.append(item)
        if len(items) > MOST_PHOTOS:
            raise DataError(f"`explain` takes up to {MOST_PHOTOS:,} photos at a time: give fewer.")
        if held_bytes > _MOST_GB_IN_MEMORY * 1e9:
            raise DataError(f"These pictures take over {_MOST_GB_IN_MEMORY} GB: give fewer, or their paths.")
    if not items:
        raise DataError("There are no photos to explain: give photos, or folders of them.")
    return items
