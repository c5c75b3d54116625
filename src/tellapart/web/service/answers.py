"""What the service sends back. These and the records in them are its OpenAPI schemas."""

from dataclasses import dataclass
from typing import Literal

from tellapart.models.metadata import Thresholds
from tellapart.records.explanations import Heatmap
from tellapart.records.framing import Recipe
from tellapart.records.predictions import Prediction, Status
from tellapart.records.runs import WeightsCredit
from tellapart.records.samples import Skipped, Task
from tellapart.records.search import Found


@dataclass(frozen=True, kw_only=True)
class Predicted:
    """As `tellapart predict --json`. A prediction's `path` is the name of its upload."""

    task: Task
    classes: tuple[str, ...]
    counts: dict[Status, int]
    predictions: list[Prediction]


@dataclass(frozen=True, kw_only=True)
class ExplainedPhoto:
    """`overlay`, if it was asked for, is the heatmap drawn on the photo, as a data URL."""

    prediction: Prediction
    heatmap: Heatmap
    overlay: str | None


@dataclass(frozen=True, kw_only=True)
class Explained:
    """`skipped` has the uploads that could not be read."""

    photos: list[ExplainedPhoto]
    skipped: list[Skipped]


@dataclass(frozen=True, kw_only=True)
class SearchedPicture:
    """Boxes are in the upright picture's own pixels, the likeliest first."""

    path: str
    width_px: int
    height_px: int
    windows: int
    counts: dict[str, int]
    found: tuple[Found, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Searched:
    """`skipped` has the uploads that could not be read."""

    pictures: list[SearchedPicture]
    skipped: list[Skipped]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """For one request."""

    body_mb: int
    photos: int
    megapixels: float


@dataclass(frozen=True, kw_only=True)
class Described:
    """`sha256` is that of the model file, and tells one training from the next."""

    model: str
    sha256: str
    task: Task
    classes: tuple[str, ...]
    thresholds: Thresholds
    framing: Recipe
    weights: tuple[WeightsCredit, ...]
    limits: Limits


@dataclass(frozen=True, kw_only=True)
class Health:
    status: Literal["ok"]


@dataclass(frozen=True, kw_only=True)
class Refusal:
    """A sentence that says what to do."""

    detail: str
