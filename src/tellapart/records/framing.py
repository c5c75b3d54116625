"""How a photo of any size becomes a network's square input."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Fit: TypeAlias = Literal["stretch", "pad", "crop"]
Region: TypeAlias = tuple[float, float, float, float]

WHOLE_PHOTO: Region = (0.0, 0.0, 1.0, 1.0)


def middle_of(box: Region, share: float) -> Region:
    """That share of its width and of its height."""
    left, top, right, bottom = box
    across, down = ((1 - share) / 2 * extent for extent in (right - left, bottom - top))
    return left + across, top + down, right - across, bottom - down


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
    centred: bool = False
    """Whether DINOv2's patches are also pooled with more weight on the middle."""
    spots: int = 0
    """How many of the patches that stand out are kept singly. Only one view of a recipe keeps any."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Everything that decides a photo's features."""

    views: tuple[View, ...]
    white_level: float | None
    """The value shown as white in 16-bit and float files. None lets each file set its own."""

    def share_seen(self, view: View) -> float:
        """Of the first view's region, across and down. A later view sees all of it, or its middle."""
        (left, _, right, _), first = view.framing.region, self.views[0].framing.region
        return (right - left) / (first[2] - first[0])

    @property
    def decode_side_px(self) -> int:
        """The shorter side below which a large photo must not be shrunk while it is decoded."""
        sides = []
        for view in self.views:
            left, top, right, bottom = view.framing.region
            sides.append(2 * view.framing.side_px / min(right - left, bottom - top))
        return round(max(sides))
