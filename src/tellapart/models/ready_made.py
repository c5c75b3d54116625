"""ImageNet classifiers by name. Each is built once, as an ordinary model file in the cache."""

import hashlib
import re
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from safetensors.numpy import load_file

from tellapart.errors import ModelError, SettingError
from tellapart.models.adopted import Foreign
from tellapart.models.imagenet import PREFIX, imagenet_labels
from tellapart.models.model import Model
from tellapart.models.outside import finished, framed_graph
from tellapart.models.training import require_torch
from tellapart.networks.cache import cache_folder
from tellapart.networks.foreign import read_foreign
from tellapart.networks.graph import Graph
from tellapart.networks.mobilenet import add_mobilenet
from tellapart.networks.normalising import IMAGENET_DEVIATION, IMAGENET_MEAN
from tellapart.networks.signature import signature_of
from tellapart.networks.weights import WEIGHTS, locate_weights
from tellapart.records.adoption import Preprocessing, Sizing
from tellapart.records.framing import Fit
from tellapart.records.runs import WeightsCredit
from tellapart.storage import write_whole

BUILD_VERSION = 1
"""Raise it whenever the same name would give another file. A new release also builds them afresh."""

_BUILT_IN = "imagenet/mobilenetv2 and imagenet/squeezenet1.1 are built in."
_TIMM_FITS: dict[str, Fit] = {"center": "crop", "squash": "stretch", "border": "pad"}

_Built = tuple[Graph, Sizing, tuple[WeightsCredit, ...]]


def ready_made_model(name: str) -> Model:
    """`name` starts with `PREFIX`."""
    short = name.removeprefix(PREFIX)
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,99}", short):  # It becomes a file's name.
        raise ModelError(f"There is no model '{name}': give a timm classifier's name. {_BUILT_IN}")
    build = hashlib.sha256(f"{version('tellapart')}/{BUILD_VERSION}".encode()).hexdigest()[:12]
    path = cache_folder() / "ready-made" / f"{short}@{build}.onnx"
    if path.is_file():
        with suppress(ModelError):  # A damaged one is built again.
            return Model(path)
    graph, sizing, weights = _BUILDERS[short]() if short in _BUILDERS else _from_timm(short)
    classes = tuple(imagenet_labels().values())
    write_whole(path, finished(graph, sizing, model=name, classes=classes, weights=weights))
    _remove_other_builds(path, short)
    return Model(path)


def _remove_other_builds(path: Path, short: str) -> None:
    for other in set(path.parent.glob(f"{short}@*.onnx")) - {path}:
        with suppress(OSError):  # On Windows, another program may have it open.
            other.unlink()


def _mobilenet() -> _Built:
    sizing = Sizing(side_px=224, fit="crop", crop_fraction=0.875, resampling="bicubic")
    graph, tensors = framed_graph(sizing), load_file(locate_weights("mobilenetv2"))
    features = graph.op(
        "Identity", add_mobilenet(graph, "framed", tensors, map_name="feature_map"), name="features"
    )
    weight, bias = graph.floats(tensors["classifier.weight"].T), graph.floats(tensors["classifier.bias"])
    graph.op("Gemm", features, weight, bias, name="logits")
    return graph, sizing, (WEIGHTS["mobilenetv2"],)


def _squeezenet() -> _Built:
    steps = Preprocessing(
        sizing=Sizing(side_px=224, fit="crop", crop_fraction=0.875, resampling="bilinear"),
        channels="rgb",
        scale=1,
        mean=IMAGENET_MEAN,
        std=IMAGENET_DEVIATION,
        layout="nchw",
        scores="logits",
    )
    path = locate_weights("squeezenet1.1")
    graph, original = framed_graph(steps.sizing), read_foreign(path)
    Foreign(original, path, signature_of(original, path), steps, "classes").add_to(graph)
    return graph, steps.sizing, (WEIGHTS["squeezenet1.1"],)


def _from_timm(short: str) -> _Built:
    try:
        require_torch(f"{PREFIX}{short}, as a timm classifier,")
        from tellapart.models.training.timm_networks import imagenet_classifier

        network, linear, info = imagenet_classifier(short)
    except SettingError as error:
        raise ModelError(f"{error} {_BUILT_IN}") from error
    sizing = Sizing(
        side_px=info.side_px,
        fit=_TIMM_FITS[info.crop_mode],
        crop_fraction=min(info.crop_fraction, 1),
        resampling="bilinear" if info.interpolation == "bilinear" else "bicubic",
    )
    graph = framed_graph(sizing)
    graph.include(network.onnx, {name: name for name in ("framed", "feature_map", "features")})
    graph.op("Gemm", "features", graph.floats(linear.weights), graph.floats(linear.bias), name="logits")
    return graph, sizing, network.weights


_BUILDERS = {"mobilenetv2": _mobilenet, "squeezenet1.1": _squeezenet}
