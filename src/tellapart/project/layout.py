"""The names of the files in a project folder."""

from pathlib import Path, PureWindowsPath

from tellapart.errors import ModelError

MODEL = "model.onnx"
REPORT = "report.html"
DECISIONS = "decisions.csv"


def ready_made_name(model: Path) -> str | None:
    """`imagenet/NAME` on any system, if `model` is of that form and nothing on disk has its name."""
    parts = PureWindowsPath(model).parts  # It takes either separator.
    if len(parts) != 2 or parts[0].lower() != "imagenet" or model.suffix.lower() == ".onnx" or model.exists():
        return None
    return "/".join(parts).lower()


def model_file_of(model: Path) -> Path:
    """`model` is a project folder or a model file."""
    path = model / MODEL if model.is_dir() else model
    if path.is_file():
        return path
    if model.is_dir():
        raise ModelError(f"'{model}' holds no {MODEL}: give a folder that `tellapart train --out` wrote.")
    raise ModelError(f"There is no project or model file '{model}': check the path.")
