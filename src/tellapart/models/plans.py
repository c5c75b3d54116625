"""What a network will be and how it will train. Nothing here needs PyTorch."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

from tellapart.networks.layout import TIMM

Augment: TypeAlias = Literal["none", "shift", "flip", "full"]
MOST_LEARNED_BYTES = 900_000_000
"""What a run learned is one value in its project, and SQLite takes up to a gigabyte."""


@dataclass(frozen=True, kw_only=True)
class NetworkPlan:
    """Every field after `architecture` is a setting, whose range is in `ladder`."""

    architecture: str
    """`tiny-cnn`, `cnn` or `timm/<name>`."""
    side_px: int
    width: float
    """Multiplies the number of filters."""
    augment: Augment
    """Each includes the one before: small shifts, then left-right mirrors, then quarter turns."""
    dropout: float
    learning_rate: float
    """AdamW's, at its peak."""
    epochs: int
    batch_size: int

    @property
    def pretrained(self) -> bool:
        return self.architecture.startswith(TIMM)


def default_plan(
    architecture: str, side_px: int | None, photos: int, largest_photo_side_px: int
) -> NetworkPlan:
    """Fixed by the size of the set alone, so no held-out photo has a say."""
    if architecture.startswith(TIMM):
        # These shrink a picture 32 times, so a small photo has to be enlarged to leave them a map.
        usual_side_px = _within(32 * math.ceil(largest_photo_side_px / 32), 96, 224)
        learning_rate, epochs, largest_batch = 2e-4, _within(10_000 // photos, 3, 8), 32
    else:
        usual_side_px = _within(largest_photo_side_px, 16, 32 if architecture == "tiny-cnn" else 64)
        learning_rate, epochs, largest_batch = 5e-3, _within(200_000 // photos, 20, 60), 128
    return NetworkPlan(
        architecture=architecture,
        side_px=usual_side_px if side_px is None else side_px,
        width=1.0,
        augment="shift",  # A mirror would turn a left arrow into a right one.
        dropout=0.0,
        learning_rate=learning_rate,
        epochs=epochs,
        batch_size=_within(16 * (photos // 500), 16, largest_batch),
    )


def _within(value: int, least: int, most: int) -> int:
    return max(least, min(value, most))
