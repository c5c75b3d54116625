"""How a classifier that was trained elsewhere must be fed and read."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from tellapart.records.framing import Fit
from tellapart.records.samples import Task
from tellapart.records.tabular import Row, Tabular

Channels: TypeAlias = Literal["rgb", "bgr", "grey"]
Layout: TypeAlias = Literal["nchw", "nhwc"]
Scores: TypeAlias = Literal["logits", "probabilities"]
Resampling: TypeAlias = Literal["bicubic", "bilinear"]


@dataclass(frozen=True, kw_only=True)
class Sizing:
    """From a photo to a square, as PyTorch's and Pillow's usual steps do it."""

    side_px: int
    fit: Fit
    crop_fraction: float
    """The photo is fitted to a square of `side_px / crop_fraction`, whose middle is kept."""
    resampling: Resampling


@dataclass(frozen=True, kw_only=True)
class Preprocessing:
    sizing: Sizing
    channels: Channels
    scale: float
    """The value of white before the mean is taken off: 1 or 255, as a rule."""
    mean: tuple[float, ...]
    std: tuple[float, ...]
    """Like `mean`, one for each channel in the order of `channels`."""
    layout: Layout
    scores: Scores
    """What the network gives."""


@dataclass(frozen=True, kw_only=True)
class Adoption(Tabular):
    """What was recorded in an adopted model's file."""

    model: str
    """The path of the new file."""
    task: Task
    classes: tuple[str, ...] = field(repr=False)
    preprocessing: Preprocessing
    stated: tuple[str, ...]
    """The options that the network's own graph settled."""

    def rows(self) -> list[Row]:
        steps, sizing = self.preprocessing, self.preprocessing.sizing
        values = {
            "size": sizing.side_px,
            "fit": sizing.fit,
            "crop_fraction": sizing.crop_fraction,
            "resampling": sizing.resampling,
        } | {name: value for name, value in vars(steps).items() if name != "sizing"}
        return [
            {"setting": name, "value": value, "from_graph": name in self.stated}
            for name, value in values.items()
        ]
