"""How a photo of any size becomes a network's square input."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Fit: TypeAlias = Literal["stretch", "pad", "crop"]
Region: TypeAlias = tuple[float, float, float, float]

WHOLE_PHOTO: Region = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True, kw_only=True)
class Framing:
    side_px: int
    fit: Fit
    region: Region
    """Left, top, right and bottom, as fractions of the upright photo. It is cut out before the fit."""


@dataclass(frozen=True, kw_only=True)
class View:
    """One frozen network looking at one framing of the photo."""

    network: str
    framing: Framing


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Everything that decides a photo's features."""

    views: tuple[View, ...]
    white_level: float | None
    """The value shown as white in 16-bit and float files. None lets each file set its own."""

    @property
    def decode_side_px(self) -> int:
        """The shorter side below which a large photo must not be shrunk while it is decoded."""
        sides = []
        for view in self.views:
            left, top, right, bottom = view.framing.region
            sides.append(2 * view.framing.side_px / min(right - left, bottom - top))
        return round(max(sides))
