"""What a model answers when one photo, or a labelled set, is framed in other ways."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from tellapart.records.predictions import Other, Ranked, Status
from tellapart.records.samples import Skipped, Task
from tellapart.records.scores import Rate
from tellapart.records.tabular import Row, Tabular

BoxXYXY: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, in the pixels of the upright photo at full size."""

FOCUSES = (30, 40, 50, 60, 70)
SIZES = (40, 55, 70, 85, 100)
GRID = tuple((focus_x, crop_size) for crop_size in SIZES for focus_x in FOCUSES)
DEFAULT_FOCUS_X, DEFAULT_CROP_SIZE = 60, 40
SMALLEST_PLAUSIBLE_SIZE = 70
"""A smaller crop often loses the subject, and then a changed answer is no fault."""


@dataclass(frozen=True, kw_only=True)
class Crop:
    """A square of a photo, and the answer for that square alone."""

    focus_x: float
    """Where its centre was asked to be, in percent of the width."""
    crop_size: float
    """The side that was asked for, in percent of the height."""
    box_xyxy: BoxXYXY
    label: str
    """For tags, those that apply, joined by "; "."""
    probability: float
    """For tags, that of the least certain yes or no."""
    status: Status
    top: tuple[Ranked, ...]
    other: float | None
    """The probability of the labels outside `top`. None for tags, whose probabilities do not add up."""
    other_labels: int
    truth: Ranked | None
    """Where the true label stands, if it was given."""

    @property
    def rest(self) -> Other | None:
        return None if self.other is None else Other(labels=self.other_labels, probability=self.other)

    @property
    def truths(self) -> tuple[Ranked, ...]:
        return (self.truth,) if self.truth else ()


@dataclass(frozen=True, kw_only=True)
class Step(Crop):
    """A crop that differs in one thing from the step before it."""

    name: Literal["reference", "shrink", "shift"]
    changed: Literal["nothing", "confidence", "winner"] | None
    """None for the reference."""
    sentence: str


@dataclass(frozen=True, kw_only=True)
class PhotoCrops(Tabular):
    """The crop experiment on one photo."""

    path: str | None
    """None for a picture that was given in memory."""
    model: str
    task: Task
    width_px: int
    height_px: int
    steps: tuple[Step, ...]
    grid: tuple[Crop, ...] = field(repr=False)
    """In the order of `GRID`."""
    notes: tuple[str, ...] = ()

    def rows(self) -> list[Row]:
        columns = ("focus_x", "crop_size", "box_xyxy", "label", "probability", "status")
        return [
            {"step": crop.name if isinstance(crop, Step) else None}
            | {column: getattr(crop, column) for column in columns}
            | (
                {"true_rank": crop.truth.rank, "true_probability": crop.truth.probability}
                if crop.truth
                else {}
            )
            for crop in (*self.steps, *self.grid)
        ]

    def _caption(self) -> str:
        return " ".join(step.sentence for step in self.steps)


@dataclass(frozen=True, kw_only=True)
class Variant:
    """One way to frame or disturb every photo."""

    name: str
    kind: Literal["usual", "framing", "disturbance", "crop"]
    description: str
    focus_x: int | None = None
    crop_size: int | None = None

    @property
    def plausible(self) -> bool:
        return self.crop_size is not None and self.crop_size >= SMALLEST_PLAUSIBLE_SIZE


@dataclass(frozen=True, kw_only=True)
class VariantScore(Variant):
    accuracy: Rate
    """For tags, the share of photos with every tag right."""
    balanced_accuracy: Rate | None
    """None for tags."""
    changed: Rate
    """The share of photos whose answer is not the usual one."""

    @property
    def headline(self) -> Rate:
        return self.balanced_accuracy or self.accuracy


@dataclass(frozen=True, kw_only=True)
class Fall:
    """A photo's true label as it is usually framed, and in the plausible crop that is worst for it."""

    path: str
    width_px: int
    height_px: int
    usual: Ranked
    crop: Crop
    drop: float
    """In the true label's probability."""


@dataclass(frozen=True, kw_only=True)
class SetCrops(Tabular):
    """The crop experiment on a labelled set."""

    source: str
    model: str
    task: Task
    photos: int
    """How many were scored."""
    available: int
    """How many could have been."""
    held_out: int
    """Training photos among them, each scored by a head that never saw its group."""
    flipped: Rate
    """The share of photos for which at least one plausible crop changes the answer."""
    flips: Rate
    """The share of plausible crops that change the answer."""
    variants: tuple[VariantScore, ...] = field(repr=False)
    """The usual framing is first."""
    falls: tuple[Fall, ...] = field(repr=False)
    """The furthest is first."""
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]

    def rows(self) -> list[Row]:
        return [
            {
                "variant": variant.name,
                "kind": variant.kind,
                "balanced_accuracy"
                if variant.balanced_accuracy
                else "every_tag_right": variant.headline.value,
                "low": variant.headline.interval[0],
                "high": variant.headline.interval[1],
                "changed": variant.changed.value,
            }
            for variant in self.variants
        ]
