"""The models that `train --model` offers, and the settings of each."""

import difflib
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from tellapart.errors import SettingError
from tellapart.models.plans import Augment
from tellapart.networks import layout
from tellapart.records.experiments import SettingValue
from tellapart.records.framing import Fit
from tellapart.wording import listed

DEFAULT_MODEL = "dinov2"
NEIGHBOUR_COUNTS = tuple(range(1, 26, 2))
_SPELLINGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class OneOf:
    choices: tuple[SettingValue, ...]

    def __str__(self) -> str:
        return f"one of {', '.join(_as_typed(choice) for choice in self.choices)}"

    def read(self, text: str) -> SettingValue | None:
        if isinstance(self.choices[0], bool):
            return _SPELLINGS.get(text)
        return next((choice for choice in self.choices if str(choice) == text), None)


@dataclass(frozen=True)
class Between:
    """Whole numbers, if both ends are."""

    low: float
    high: float

    def __str__(self) -> str:
        return (
            f"a {'whole ' * isinstance(self.low + self.high, int)}number from {self.low:g} to {self.high:g}"
        )

    def read(self, text: str) -> SettingValue | None:
        with suppress(ValueError):
            value = int(text) if isinstance(self.low + self.high, int) else float(text)
            if math.isfinite(value) and self.low <= value <= self.high:
                return value
        return None


Allowed = Mapping[str, OneOf | Between]

_VOTING: Allowed = {"k": OneOf(NEIGHBOUR_COUNTS), "metric": OneOf(("l1", "l2"))}
_FROZEN: Allowed = {"head": OneOf(("linear", "knn")), **_VOTING}
_TRAINING: Allowed = {
    "augment": OneOf(get_args(Augment)),
    "dropout": Between(0.0, 0.9),
    "learning_rate": Between(1e-7, 1e6),
    "epochs": Between(1, 1000),
    "batch_size": Between(2, 4096),
}


@dataclass(frozen=True, kw_only=True)
class Rung:
    network: str
    """What turns a framed photo into the numbers that are learned from."""
    method: Literal["ridge", "knn", "softmax", "network"]
    allowed: Allowed = field(repr=False)
    side_px: int | None = None
    """None where the effort, the network or the photos decide."""
    fit: Fit = "stretch"
    smallest_side_px: int = 32


_RUNGS = {
    "colour-knn": Rung(network=layout.COLOURS, method="knn", allowed=_VOTING, side_px=64, smallest_side_px=2),
    "pixel-knn": Rung(network=layout.PIXELS, method="knn", allowed=_VOTING, side_px=32, smallest_side_px=2),
    "pixel-linear": Rung(
        network=layout.PIXELS,
        method="softmax",
        allowed={"penalty": Between(1e-6, 1e6)},
        side_px=32,
        smallest_side_px=2,
    ),
    "tiny-cnn": Rung(network=layout.PIXELS, method="network", allowed=_TRAINING, smallest_side_px=16),
    "cnn": Rung(
        network=layout.PIXELS,
        method="network",
        allowed={"width": Between(0.25, 8.0), **_TRAINING},
        smallest_side_px=16,
    ),
    "mobilenet": Rung(network=layout.MOBILENET, method="ridge", allowed=_FROZEN, side_px=224, fit="pad"),
    DEFAULT_MODEL: Rung(network=DEFAULT_MODEL, method="ridge", allowed=_FROZEN, smallest_side_px=28),
}
LADDER: list[tuple[str, dict[str, SettingValue]]] = [
    *((name, {}) for name in _RUNGS),
    (DEFAULT_MODEL, {"head": "knn"}),
    (f"{layout.TIMM}resnet18.a1_in1k", {}),
    (f"{layout.TIMM}resnet18.a1_in1k", {"finetune": True}),
]
"""What `compare` runs."""
MODEL_NAMES = (*list(_RUNGS)[:-1], f"{layout.TIMM}<name>", DEFAULT_MODEL)


def model_name(given: str) -> str:
    """As the ladder spells it."""
    name = given.strip()
    if name.lower().startswith(layout.TIMM) and len(name) > len(layout.TIMM):
        return layout.TIMM + name[len(layout.TIMM) :]
    name = name.lower().replace("_", "-").replace("color", "colour")
    if name in _RUNGS:
        return name
    hint = "".join(f" Did you mean {close}?" for close in difflib.get_close_matches(name, _RUNGS, 1))
    raise SettingError(f"There is no model '{given}': give one of {', '.join(MODEL_NAMES)}.{hint}")


def rung_of(model: str, settings: Mapping[str, SettingValue]) -> Rung:
    """`model` and `settings` have been through `model_name` and `read_settings`."""
    rung = _RUNGS.get(model) or Rung(
        network=model, method="ridge", allowed={"finetune": OneOf((False, True)), **_FROZEN, **_TRAINING}
    )
    if settings.get("finetune"):
        return Rung(network=layout.PIXELS, method="network", allowed=rung.allowed)
    return replace(rung, method="knn") if settings.get("head") == "knn" else rung


def read_settings(model: str, given: Mapping[str, object]) -> dict[str, SettingValue]:
    """`--set`'s values, checked and in their own types."""
    allowed, settings = rung_of(model, {}).allowed, {}
    for spelt, value in given.items():
        key = spelt.strip().lower().replace("-", "_")
        if key not in allowed:
            framing = " --size and --fit set the framing." if key in ("size", "side", "fit") else ""
            raise SettingError(
                f"{model} has no setting '{spelt}': it takes {listed(list(allowed))}.{framing}"
            )
        read = allowed[key].read(str(value).strip().lower())
        if read is None:
            raise SettingError(f"--set {key} is '{value}': give {allowed[key]}.")
        settings[key] = read
    _check_all_apply(rung_of(model, settings), settings)
    return {key: settings[key] for key in allowed if key in settings}


def _as_typed(value: SettingValue) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def model_text(model: str, settings: Mapping[str, SettingValue]) -> str:
    """Such as `pixel-knn k=3 metric=l1`."""
    return " ".join([model, *(f"{key}={_as_typed(value)}" for key, value in settings.items())])


def _check_all_apply(rung: Rung, settings: Mapping[str, SettingValue]) -> None:
    for key in settings:
        if key in _FROZEN and rung.method == "network":
            raise SettingError(f"--set {key} is for a frozen network: leave out that or finetune=true.")
        if key in _VOTING and rung.method != "knn":
            raise SettingError(f"--set {key} is for nearest neighbours: add --set head=knn.")
        if key in _TRAINING and rung.method != "network":
            raise SettingError(f"--set {key} is for a network that trains: add --set finetune=true.")
