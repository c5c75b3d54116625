"""Why a model answered as it did."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from tellapart.records.framing import Region
from tellapart.records.predictions import Prediction
from tellapart.records.tabular import Row, Tabular

Method: TypeAlias = Literal["activation", "relevance", "occlusion"]


@dataclass(frozen=True, kw_only=True)
class Heatmap:
    """How much each part of a photo speaks for one label."""

    label: str
    method: Method
    values: tuple[tuple[float, ...], ...] = field(repr=False)
    """Row by row from the top, in units of the logit."""
    box: Region
    """Where the grid lies, as fractions of the upright photo. Padding takes it past 0 and 1."""
    seen: Region
    """The part of the photo that the model saw."""
    logit: float
    bias: float | None
    """For an activation map, the mean of `values` plus this is `logit`. None for other methods."""

    @property
    def flat(self) -> bool:
        return min(map(min, self.values)) == max(map(max, self.values))


@dataclass(frozen=True)
class Pictures:
    """A photo and its heatmap, as JPEGs of one size."""

    photo: bytes
    heatmap: bytes


@dataclass(frozen=True, kw_only=True)
class LookAlike:
    """A training photo that is like the one explained."""

    path: str
    similarity: float
    """The cosine of their features: 1 for the same picture."""
    same_photo: bool
    missing: bool
    """It has been moved, changed or deleted since training."""


@dataclass(frozen=True, kw_only=True)
class LookAlikes:
    label: str
    photos: tuple[LookAlike, ...]
    """The most alike first."""


@dataclass(frozen=True, kw_only=True)
class Explanation:
    prediction: Prediction
    entropy_bits: float | None
    """0 for certainty, and 1 for an even split between two. For tags, the sum over every yes or no."""
    heatmap: Heatmap | None
    """Like the entropy, None if the photo is unreadable."""
    look_alikes: tuple[LookAlikes, ...] = ()
    picture: str | None = None
    """The PNG that was written."""


@dataclass(frozen=True, kw_only=True)
class Explanations(Tabular):
    """One explanation for each photo, in the order given."""

    method: Method
    photos: tuple[Explanation, ...] = field(repr=False)
    page: str | None
    notes: tuple[str, ...]

    def rows(self) -> list[Row]:
        return [
            {name: getattr(photo.prediction, name) for name in ("path", "label", "probability", "status")}
            | {
                "entropy_bits": photo.entropy_bits,
                "explained": photo.heatmap and photo.heatmap.label,
                "most_like": next((alike.path for kind in photo.look_alikes for alike in kind.photos), None),
                "picture": photo.picture,
                "reason": photo.prediction.reason,
            }
            for photo in self.photos
        ]
