"""`fetch`: getting the weights ahead of time."""

import shutil
import warnings
from collections.abc import Callable
from pathlib import Path

from tellapart.errors import SettingError, WeightsError
from tellapart.models.imagenet import PREFIX
from tellapart.models.recipes import recipe_for
from tellapart.models.training import require_torch
from tellapart.networks.layout import TIMM
from tellapart.networks.npm import ONNXRUNTIME_WEB, copy_package, locate_package
from tellapart.networks.weights import DEFAULT_WEIGHTS, download_weights, locate_weights, offline_file_name
from tellapart.records.runs import Effort, Settings
from tellapart.storage import replacing
from tellapart.workflows.loading import load
from tellapart.workflows.settings import Names, PathLike, check_settings, names

_WEIGHTS_OF = {
    "mobilenet": "mobilenetv2",
    "imagenet/mobilenetv2": "mobilenetv2",
    "imagenet/squeezenet1.1": "squeezenet1.1",
}


def fetch(
    to: PathLike | None = None,
    *,
    effort: Effort | None = None,
    model: Names | None = None,
    warn: Callable[[str], None] = warnings.warn,
) -> list[Path]:
    """Download the weights that `model` needs, and return where they are.

    With no `model`, those are the default model's: for `effort`, or for every effort. With neither,
    the runtime of exported pages is fetched as well, and `warn` is told if that fails.

    With `to`, they are also copied into that folder. TELLAPART_WEIGHTS can then name it on a
    machine with no network.
    """
    folder, models = None if to is None else Path(to), names(model)
    needed = [item for name in models or ["dinov2"] for item in _needs(name, effort)]
    paths = [_fetch_one(item, folder) for item in dict.fromkeys(needed)]
    if not models and not effort:
        try:
            copy_package(ONNXRUNTIME_WEB, folder) if folder else locate_package(ONNXRUNTIME_WEB)
        except WeightsError as error:
            warn(f"The weights are ready, but not the runtime for exported pages and the tour. {error}")
    return paths


def _needs(model: str, effort: Effort | None) -> list[str]:
    """Names of our pinned weights or, for what timm supplies, the model's own."""
    if model == "dinov2" and effort:
        check_settings(settings := Settings(effort=effort))
        return [view.network for view in recipe_for(settings).views]
    if model == "dinov2":
        return list(DEFAULT_WEIGHTS)
    if model in _WEIGHTS_OF or model.startswith((PREFIX, TIMM)):
        return [_WEIGHTS_OF.get(model, model)]
    raise SettingError(
        f"--model is '{model}': give dinov2, {', '.join(_WEIGHTS_OF)}, timm/NAME or imagenet/NAME. "
        "The other models need no weights."
    )


def _fetch_one(name: str, folder: Path | None) -> Path:
    if name.startswith(PREFIX):  # Its model file then serves by itself, with no PyTorch.
        path, file_name = load(name).path, f"{name.removeprefix(PREFIX)}.onnx"
    elif name.startswith(TIMM):
        require_torch(f"--model {name}")
        from tellapart.models.training import timm_weights

        path = timm_weights.weights_file(name, download=folder is not None)
        file_name = timm_weights.offline_file_name(name)
    else:
        path, file_name = download_weights(name) if folder else locate_weights(name), offline_file_name(name)
    if folder is None:
        return path
    with replacing(folder / file_name) as draft:
        shutil.copyfile(path, draft)
    return folder / file_name
