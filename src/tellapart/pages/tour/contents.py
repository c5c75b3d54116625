"""Everything that a tour shows, as the workflow hands it over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from PIL import Image

from tellapart.pages.album import Thumbnail
from tellapart.pages.experiments import Experiments
from tellapart.records.arrays import Floats, Ints, Pixels
from tellapart.records.crops import PhotoCrops
from tellapart.records.experiments import Difference
from tellapart.records.explanations import Heatmap
from tellapart.records.findings import Finding
from tellapart.records.predictions import Prediction
from tellapart.records.runs import Answers, AnyRun
from tellapart.records.scores import Score
from tellapart.records.search import PictureSearch

Role: TypeAlias = Literal["colours", "pixels", "linear", "scratch", "pretrained", "default"]
"""The part that a run plays. A tour may lack `scratch` and `default`."""
Runs: TypeAlias = Mapping[Role, AnyRun]


def lead_of(runs: Runs) -> Role:
    """The model whose features and logits stand for all."""
    return "default" if "default" in runs else "pretrained"


@dataclass(frozen=True)
class Labelled:
    path: str
    label: str


@dataclass(frozen=True, kw_only=True)
class BlockOutput:
    """The few channels of one block that vary most across one photo."""

    channels: Ints
    maps: Floats
    """[channels, rows, columns]"""


@dataclass(frozen=True, kw_only=True)
class Block:
    name: str
    side_px: int
    channels: int


@dataclass(frozen=True, kw_only=True)
class Anatomy:
    """A convolutional network's shape."""

    side_px: int
    filters: Floats
    """The first layer's: [filters, rows, columns, 3]."""
    blocks: Sequence[Block]


@dataclass(frozen=True, kw_only=True)
class Followed:
    """One photo's way through models that never learned from it."""

    path: str
    label: str
    image: Image.Image
    framed: Pixels
    colours: tuple[float, float]
    """Its shares of blue and of green."""
    by_pixels: Sequence[Labelled]
    by_features: Sequence[Labelled]
    outputs: Mapping[Role, Sequence[BlockOutput]]
    patches: Floats | None
    """The default model's [rows, columns, 3]: the three directions in which its patches differ most."""
    logits: Floats
    """The lead's, with its temperature in them."""
    answers: Mapping[Role, tuple[Heatmap, Prediction]]
    imagenet: Prediction
    crops: PhotoCrops


@dataclass(frozen=True, kw_only=True)
class Plane:
    """Training photos of two classes, by their shares of blue and green."""

    classes: tuple[str, str]
    points: Floats
    labels: Ints
    folds: Ints
    own_fold: int
    """The one that holds the followed photos."""
    photos: int
    """How many the two classes have in all."""


@dataclass(frozen=True, kw_only=True)
class Searched:
    """One picture, searched with each of several windows and strides."""

    picture: Image.Image
    is_drawn: bool
    classes: Sequence[str]
    searches: Mapping[tuple[int, int], PictureSearch]
    start: tuple[int, int]
    """The window and stride that are shown first."""


@dataclass(frozen=True, kw_only=True)
class Marked:
    """A run's answers, beside the truth."""

    run: AnyRun
    score: Score
    answers: Answers
    thumbnail: Thumbnail
    """Only this one, and only for an opened test, knows sealed photos."""


@dataclass(frozen=True, kw_only=True)
class Snippet:
    code: str
    printed: str


@dataclass(frozen=True, kw_only=True)
class Contents:
    runs: Runs
    own: AnyRun
    """The project's model, or the run that it inherits its scores from."""
    thumbnail: Thumbnail
    """For training photos alone."""
    examples: Mapping[str, Sequence[str]]
    """A few paths for each class."""
    groups: Sequence[Sequence[Labelled]]
    findings: Sequence[Finding]
    """Those that show no sealed photo."""
    followed: Sequence[Followed]
    plane: Plane
    anatomies: Mapping[Role, Anatomy]
    experiments: Experiments
    scratch_less_pretrained: Difference | None
    searched: Searched
    marked: Sequence[Marked]
    portable: Mapping[Role, bytes]
    """The model files that the browser runs."""
    reading: Mapping[Role, Mapping[str, float | None]]
    notes: Sequence[str]

    @property
    def lead(self) -> AnyRun:
        return self.runs[lead_of(self.runs)]
