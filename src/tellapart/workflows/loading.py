"""`load` and `predict`."""

import os
from pathlib import Path

from tellapart.models.inputs import Photos
from tellapart.models.model import Model
from tellapart.project.layout import model_file_of
from tellapart.records.predictions import Predictions
from tellapart.records.progress import Progress, no_progress


def load(model: str | os.PathLike[str]) -> Model:
    """The model in a project folder, or in a model file, which needs nothing beside it."""
    return Model(model_file_of(Path(model)))


def predict(
    model: str | os.PathLike[str], photos: Photos, *, top: int | None = None, progress: Progress = no_progress
) -> Predictions:
    """`load(model).predict(photos)`"""
    return load(model).predict(photos, top=top, progress=progress)
