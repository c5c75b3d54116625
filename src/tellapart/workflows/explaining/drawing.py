"""Explaining photos one by one, and keeping only small pictures of them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.special import entr

from tellapart.errors import DataError, SettingError, UnreadablePhotoError
from tellapart.explaining.heatmaps import Explainer
from tellapart.explaining.overlays import overlay, pictures_of
from tellapart.models.inputs import InMemory, pixels_of
from tellapart.networks.runtime import in_streams
from tellapart.pages.explanations import PICTURE_SIDE_PX
from tellapart.photos.folder_names import folder_names
from tellapart.photos.formats import PHOTO_SUFFIXES
from tellapart.photos.names import name_key
from tellapart.records.arrays import Floats
from tellapart.records.explanations import Explanation, Pictures
from tellapart.records.predictions import Prediction
from tellapart.records.progress import Progress
from tellapart.records.samples import Sample, Task
from tellapart.records.text import printable
from tellapart.storage import replacing

_SMALLEST_PNG_PX, _LARGEST_PNG_PX = 448, 1024


@dataclass(frozen=True)
class Drawn:
    explanation: Explanation
    features: Floats | None = None
    pictures: Pictures | None = None


def explain_each(
    explainer: Explainer,
    items: Sequence[Sample | InMemory],
    column: int | None,
    pngs: Sequence[Path | None],
    pictured: int,
    progress: Progress,
) -> list[Drawn]:
    """Only the first `pictured` keep their pictures."""

    def one(index: int) -> Drawn:
        return _explain(explainer, items[index], column, pngs[index], index < pictured)

    drawn = []
    for each in in_streams(one, range(len(items))):
        drawn.append(each)
        progress("Explaining", len(drawn), len(items))
    if not any(each.explanation.heatmap for each in drawn):
        first = drawn[0].explanation.prediction
        raise DataError(f"Cannot read '{first.path}': {first.reason}. Give a photo that opens.")
    return drawn


def check_png_folder(folder: Path) -> None:
    if folder.is_file() or (folder.suffix.lower() in PHOTO_SUFFIXES and not folder.is_dir()):
        raise SettingError(f"--png is '{folder}', which names a file: give a folder, such as heatmaps.")


def png_paths(items: Sequence[Sample | InMemory], folder: Path | None) -> Sequence[Path | None]:
    """Names that differ from each other and from everything in `folder`, even where case is ignored."""
    if folder is None:
        return [None] * len(items)
    taken = {name_key(entry.name) for entry in folder.iterdir()} if os.access(folder, os.R_OK) else set()
    paths = []
    for number, item in enumerate(items, 1):
        stem = _stem(item) if isinstance(item, Sample) else f"photo-{number}"
        names = (f"{stem}-heatmap{f'-{again}' if again > 1 else ''}.png" for again in count(1))
        paths.append(folder / next(name for name in names if name_key(name) not in taken))
        taken.add(name_key(paths[-1].name))
    return paths


def _stem(sample: Sample) -> str:
    (stem,) = folder_names([sample.file.stem]).values()
    return stem if sample.row is None else f"{stem}-{sample.row}"


def _explain(
    explainer: Explainer, item: Sample | InMemory, column: int | None, png: Path | None, pictured: bool
) -> Drawn:
    path = item.path if isinstance(item, Sample) else None
    try:
        pixels = pixels_of(item, explainer.metadata.framing)
    except UnreadablePhotoError as error:
        failed = Prediction.unreadable(path, error.reason)
        return Drawn(Explanation(prediction=failed, entropy_bits=None, heatmap=None))
    traced, photo = explainer.trace(pixels, column), Image.fromarray(pixels)
    heatmap, prediction = explainer.records_of(traced, path)
    if png:
        side_px = min(max(_SMALLEST_PNG_PX, *photo.size), _LARGEST_PNG_PX)
        with replacing(png) as draft:
            overlay(photo, heatmap, side_px).save(draft, "PNG", compress_level=2)
    explanation = Explanation(
        prediction=prediction,
        entropy_bits=_entropy_bits(traced.probabilities, explainer.metadata.task),
        heatmap=heatmap,
        picture=printable(str(png)) if png else None,
    )
    pictures = pictures_of(photo, heatmap, PICTURE_SIDE_PX) if pictured else None
    return Drawn(explanation, traced.features, pictures)


def _entropy_bits(probabilities: Floats, task: Task) -> float:
    outcomes = probabilities if task == "classes" else np.concatenate([probabilities, 1 - probabilities])
    return round(float(entr(outcomes.clip(0, 1)).sum() / np.log(2)), 6)
