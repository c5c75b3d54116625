"""A labelled set as its source gives it, and what reading a picture tells about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeAlias

from tellapart.records.text import printable

Task: TypeAlias = Literal["classes", "tags"]
Split: TypeAlias = Literal["train", "validation", "test"]
Side: TypeAlias = Literal["train", "test", "left_out"]
Edges: TypeAlias = tuple[int, int, int, int]
"""Left, top, right and bottom, in the upright picture's pixels. Its width is right minus left."""
FRACTIONS = (1.0, 1.0)
"""The frame of a box that is given as fractions of its picture."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Box:
    """An object that a source marks in a picture."""

    label: str
    box_xyxy: tuple[float, float, float, float]
    ignored: bool = False
    """A crowd or a difficult case, which is neither an object to find nor background."""
    frame: tuple[float, float] | None = field(default=None, compare=False)
    """The width and height that the source measures it against, if it says."""
    origin: str = field(default="the box", compare=False)
    """How a message names it, such as "line 3 of '1.txt'"."""
    row: int | None = field(default=None, compare=False)
    """Its row, if the source is a table."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Sample:
    """One picture with what its source says about it."""

    locator: str
    """Relative to the source's root, with forward slashes. A row of an array file is `file#row`."""
    file: Path
    row: int | None = None
    """The picture's index within an array file."""
    labels: tuple[str, ...] = ()
    """Exactly one for the task `classes`, any number for `tags`, none for photos to predict."""
    split: Split | None = None
    """The side that the source puts it on, if the source has sides."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Every cell of its row in a label table, by header."""
    group: str | None = None
    """The group that the source puts it in, if the source has groups."""
    scores: bool = True
    """False for a photo that is no fair sample, as when a model picked it. It trains, but is not scored."""
    boxes: tuple[Box, ...] | None = None
    """The objects in it, if the source gives boxes. With none, it is all background."""
    crop: Edges | None = None
    """The part of the picture that this sample is, if not the whole."""

    @property
    def path(self) -> str:
        """How to name it to the user."""
        name = printable(str(self.file))
        name = name if self.row is None else f"{name}#{self.row}"
        return name if self.crop is None else f"{name}[{','.join(map(str, self.crop))}]"


@dataclass(frozen=True, slots=True, kw_only=True)
class Skipped:
    """A file or table row that could not be used."""

    path: str
    reason: str
    row: int | None = None
    """The row of the label table, as a spreadsheet numbers it."""


@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    """What settles doubt about a label table."""

    root: Path | None = None
    label_column: str | None = None
    path_columns: tuple[str, ...] = ()
    tag_columns: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    """The only labels to keep. Other boxes become background, and other photos are left out."""
    boxes: bool | None = None
    """False passes over a table's columns of boxes. True prefers a folder's boxes to its class folders."""


@dataclass(frozen=True, kw_only=True)
class PhotoSet:
    """Everything that a source lists: each file or row is in `samples` or in `skipped`."""

    root: Path
    task: Task
    names: tuple[str, ...]
    """The classes or tags, in natural order (1, 2, 10). A tag may have no examples."""
    samples: tuple[Sample, ...]
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences about what was assumed, such as two spellings taken as one class."""

    @property
    def has_boxes(self) -> bool:
        """Then each sample is a whole picture, and the labels of its boxes are its tags."""
        return any(sample.boxes is not None for sample in self.samples[:1])


@dataclass(frozen=True, slots=True, kw_only=True)
class PhotoHeader:
    """What a file says about itself."""

    width_px: int
    height_px: int
    """Upright and at full size, however small it was decoded."""
    format: str
    camera: str | None = None
    """Make, model and serial number, as far as they are given."""
    author: str | None = None
    taken_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PhotoFacts:
    """What grouping and the audit need of a picture, so that it is decoded only once."""

    header: PhotoHeader
    sketch: bytes
    """The whole picture in grey, stretched to `SKETCH_SIDE_PX` square, one byte a pixel."""
    swatch: bytes
    """The same in colour, `SWATCH_SIDE_PX` square, three bytes a pixel."""
    sharpness: float
    """How steep its edges are at thumbnail size, whatever their contrast. Near 0 for a blur."""


SKETCH_SIDE_PX = 64
SWATCH_SIDE_PX = 16
