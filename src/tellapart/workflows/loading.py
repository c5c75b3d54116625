"""`load`: opening a model."""

import os
from pathlib import Path

from tellapart.models.model import Model
from tellapart.project.layout import model_file_of, ready_made_name


def load(model: str | os.PathLike[str]) -> Model:
    """The model in a project folder, in a model file, or of a ready-made name such as `imagenet/mobilenetv2`.

    A folder or file of that name comes first.
    """
    path = Path(model)
    if name := ready_made_name(path):
        from tellapart.models.ready_made import ready_made_model  # It imports onnx, which is slow to load.

        return ready_made_model(name)
    return Model(model_file_of(path))


def as_model(model: str | os.PathLike[str] | Model) -> Model:
    return model if isinstance(model, Model) else load(model)
