"""A foreign classifier's preprocessing, from what its graph states and its user gives. Nothing is guessed."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from tellapart.errors import SettingError
from tellapart.models.adopted import ACTIVATIONS
from tellapart.networks.graph import UINT8
from tellapart.networks.signature import Signature
from tellapart.records.adoption import Channels, Layout, Preprocessing, Resampling, Scores, Sizing
from tellapart.records.framing import Fit
from tellapart.records.samples import Task

_LARGEST_SIDE_PX = 2048
_CHOICES = {"fit": Fit, "channels": Channels, "layout": Layout, "scores": Scores, "resampling": Resampling}

# Each option's value for a torchvision ImageNet network, and what it means.
_NEEDED = {
    "labels": ("labels.txt", "the outputs' names in order: a file with one a line, a,b,c or imagenet"),
    "size": ("224", "the side of the square input, in pixels"),
    "fit": ("crop", "how a photo becomes a square: stretch, pad or crop"),
    "channels": ("rgb", "the order of the colours: rgb or bgr, or grey"),
    "layout": ("nchw", "channels first, nchw, or last, nhwc"),
    "scale": ("1", "the value of white before the mean is taken off: 1 or 255"),
    "mean": ("0.485,0.456,0.406", "taken off each channel; 0 for none"),
    "std": ("0.229,0.224,0.225", "what each channel is then divided by; 1 for none"),
    "scores": ("logits", "what the network gives: logits or probabilities"),
}


def settle(
    signature: Signature, given: Mapping[str, Any], task: Task
) -> tuple[Preprocessing, tuple[str, ...]]:
    """`given` has a value or None for each option. Also returns the options that the graph settled."""
    given = {name: value for name, value in given.items() if value is not None}
    _check_choices(given)
    given |= {name: _numbers(name, given[name]) for name in ("mean", "std") if name in given}
    stated = _stated(signature, given.get("layout"), task)
    for name in stated.keys() & given.keys():
        same = (
            set(given[name]) == set(stated[name]) if name in ("mean", "std") else given[name] == stated[name]
        )
        if not same:
            raise SettingError(
                f"--{name} is {shown(given[name])}, but the network's graph says {shown(stated[name])}: "
                "leave the option out."
            )
    values = given | stated
    _check_complete(values)
    if values["layout"] not in signature.layouts() or len(signature.sides(values["layout"])) > 1:
        raise SettingError(
            f"--layout is {values['layout']}, which the input's shape rules out: give the other."
        )
    count = 1 if values["channels"] == "grey" else 3
    if signature.channels(values["layout"]) not in (count, None):
        raise SettingError("--channels is grey, but the network takes three: give rgb or bgr.")
    _check_numbers(values, count)
    sizing = Sizing(
        side_px=int(values["size"]),
        fit=values["fit"],
        crop_fraction=float(values["crop_fraction"]),
        resampling=values["resampling"],
    )
    mean, std = (values[name] * (count // len(values[name])) for name in ("mean", "std"))
    rest = {name: values[name] for name in ("channels", "layout", "scores")}
    return Preprocessing(sizing=sizing, scale=float(values["scale"]), mean=mean, std=std, **rest), tuple(
        stated
    )


def shown(value: object) -> str:
    """As it would be typed."""
    if isinstance(value, tuple):
        return ",".join(map(shown, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def _stated(signature: Signature, layout: Layout | None, task: Task) -> dict[str, Any]:
    stated: dict[str, Any] = {}
    layouts = signature.layouts()
    if len(layouts) == 1:
        stated["layout"] = layout = layouts[0]
    if layout is not None and layout in layouts:
        if sides := signature.sides(layout):
            stated["size"] = min(sides)
        if signature.channels(layout) == 1:
            stated["channels"] = "grey"
    if signature.input_type == UINT8:  # Bytes can hold nothing but the pixels themselves.
        stated |= {"scale": 255, "mean": (0.0,), "std": (1.0,)}
    if signature.last_step in ACTIVATIONS.values():
        if signature.last_step != ACTIVATIONS[task]:
            raise SettingError(
                "The network ends in a Sigmoid, so each output is a yes or no of its own: give --tags."
                if task == "classes"
                else "The network ends in a Softmax, so it gives one class a photo: leave out --tags."
            )
        stated["scores"] = "probabilities"
    elif signature.last_step == "LogSoftmax":
        stated["scores"] = "logits"
    return stated


def _check_choices(given: Mapping[str, Any]) -> None:
    for name, choices in _CHOICES.items():
        if name in given and given[name] not in get_args(choices):
            raise SettingError(f"--{name} is '{given[name]}': give one of {', '.join(get_args(choices))}.")


def _check_complete(values: Mapping[str, Any]) -> None:
    missing = {name: needed for name, needed in _NEEDED.items() if name not in values}
    if not missing:
        return
    if values.get("channels") == "grey":
        missing |= {name: ("0.5", missing[name][1]) for name in ("mean", "std") if name in missing}
    meanings = "".join(f"\n  --{name:<9} {meaning}" for name, (_, meaning) in missing.items())
    example = " ".join(f"--{name} {value}" for name, (value, _) in missing.items())
    raise SettingError(
        f"The network's graph does not state the following, and a guess would give wrong answers:{meanings}\n"
        f"Take them from the code that trained it. For example:\n  {example}"
    )


def _numbers(name: str, given: str | float | Sequence[float]) -> tuple[float, ...]:
    parts = given.split(",") if isinstance(given, str) else given if hasattr(given, "__len__") else [given]
    try:
        return tuple(map(float, parts))  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        raise SettingError(f"--{name} is '{given}': give numbers, such as {_NEEDED[name][0]}.") from error


def _check_numbers(values: Mapping[str, Any], channels: int) -> None:
    mean, std, scale = values["mean"], values["std"], values["scale"]
    each = "one number" if channels == 1 else "one number, or three"
    rules = (
        ("size", 1 <= values["size"] <= _LARGEST_SIDE_PX, f"1 to {_LARGEST_SIDE_PX} pixels"),
        ("crop_fraction", 0.5 <= values["crop_fraction"] <= 1, "0.5 to 1, such as 0.875 for 224 of 256"),
        ("scale", 0 < scale < math.inf, "the value of white, such as 1 or 255"),
        ("mean", len(mean) in (1, channels) and all(map(math.isfinite, mean)), each),
        ("std", len(std) in (1, channels) and all(0 < x < math.inf for x in std), f"{each}, above 0"),
        ("mean", all(x <= scale for x in mean), f"it in the units of --scale, where white is {scale:g}"),
    )
    for name, holds, wanted in rules:
        if not holds:
            raise SettingError(f"--{name.replace('_', '-')} is {shown(values[name])}: give {wanted}.")
