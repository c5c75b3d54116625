"""Searching a picture: the windows, what was found in them, and how well that went."""

import re
from collections import Counter
from dataclasses import dataclass, field

import msgspec

from tellapart.records.samples import Edges, Skipped
from tellapart.records.scores import Interval, MeasuredOn
from tellapart.records.tabular import Row, Tabular

NO_TARGET = "no-target"
BOX_COLUMNS = ("xmin", "ymin", "xmax", "ymax")
FOUND_COLUMNS = ("path", "label", "probability", *BOX_COLUMNS)


def is_no_target(label: str) -> bool:
    """Also as `No target` or `no_target`."""
    return re.sub(r"[\s_-]", "", label.casefold()) == "notarget"


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """What a model file remembers of the objects that it learned from."""

    windows: tuple[tuple[float, float], ...]
    """Widths and heights: in pixels or, if `relative`, as shares of the root of a picture's area."""
    relative: bool
    """True for photos that are framed on their subject, whose size in pixels says nothing."""
    from_boxes: bool
    """False where the windows are only the sizes of the crops in class folders."""
    exact_thresholds: dict[str, float] = field(default_factory=dict)
    """For each class, the probability from which an exact search reports an object."""
    thresholds: dict[str, float] = field(default_factory=dict)
    """The same for the fast search."""
    head: bytes | None = field(default=None, repr=False)
    """The fast search's head, as safetensors. A model without one searches exactly."""

    @property
    def own_thresholds(self) -> dict[str, float]:
        """Those of the search that it does by default."""
        return self.thresholds or self.exact_thresholds


@dataclass(frozen=True, slots=True, kw_only=True)
class WindowGrid:
    """Windows of one size, from the top left corner, each wholly inside the picture."""

    width_px: int
    height_px: int
    across: int
    down: int
    stride_x_px: float
    stride_y_px: float
    """Window `i` starts at `round(i * stride)`. The default plan spreads its windows to both edges."""
    unseen_right_px: int
    unseen_bottom_px: int

    @property
    def count(self) -> int:
        return self.across * self.down


@dataclass(frozen=True, slots=True, kw_only=True)
class Found:
    """An object, in the upright picture's own pixels."""

    label: str
    probability: float
    box_xyxy: Edges


@dataclass(frozen=True, slots=True, kw_only=True)
class WindowScore:
    box_xyxy: Edges
    label: str
    """The likeliest class, which may be `no-target`."""
    probability: float
    probabilities: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class PictureSearch(Tabular):
    path: str | None
    """None for a picture that was given in memory."""
    width_px: int
    height_px: int
    grids: tuple[WindowGrid, ...] = field(repr=False)
    windows: int
    counts: dict[str, int]
    """Of every class that is searched for. Empty after a dry run."""
    found: tuple[Found, ...] = field(repr=False)
    """The likeliest first."""
    candidates: tuple[Found, ...] = field(default=(), repr=False)
    """With `raw`: the fitted boxes that passed the threshold, before duplicates were removed."""
    scores: tuple[WindowScore, ...] = field(default=(), repr=False)
    """With `raw`: every window, grid by grid and row by row."""

    def rows(self) -> list[Row]:
        return [box_row(self.path, found) for found in self.found]


def box_row(path: str | None, box: Found | WindowScore) -> Row:
    row = dict(zip(FOUND_COLUMNS, (path, box.label, box.probability, *box.box_xyxy), strict=True))
    if isinstance(box, WindowScore):
        row |= {f"probability_{label}": value for label, value in box.probabilities.items()}
    return row


@dataclass(frozen=True, kw_only=True)
class Search(Tabular):
    """The objects in some pictures. Each is a row."""

    pictures: tuple[PictureSearch, ...] = field(repr=False)
    classes: tuple[str, ...]
    """Those that were searched for: all but `no-target`."""
    thresholds: dict[str, float]
    exact: bool
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]

    @property
    def windows(self) -> int:
        return sum(picture.windows for picture in self.pictures)

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(found.label for picture in self.pictures for found in picture.found)
        return {label: counts[label] for label in self.classes}

    def rows(self) -> list[Row]:
        return [row for picture in self.pictures for row in picture.rows()]

    def count_rows(self) -> list[Row]:
        """One for each picture and class, zeros included."""
        return [
            {"path": picture.path, "label": label, "count": count}
            for picture in self.pictures
            for label, count in picture.counts.items()
        ]

    def coco(self) -> dict[str, list[Row]]:
        """A COCO data set. Its `annotations` alone, which have a `score`, are COCO's form for results."""
        numbered = list(enumerate(self.pictures, 1))
        found = [(image, one) for image, picture in numbered for one in picture.found]
        return {
            "images": [
                {"id": image, "file_name": one.path or "", "width": one.width_px, "height": one.height_px}
                for image, one in numbered
            ],
            "categories": [{"id": number, "name": label} for number, label in enumerate(self.classes, 1)],
            "annotations": [
                {"id": number, "image_id": image, "category_id": self.classes.index(one.label) + 1}
                | _coco_box(one)
                for number, (image, one) in enumerate(found, 1)
            ],
        }


def _coco_box(found: Found) -> Row:
    left, top, right, bottom = found.box_xyxy
    width, height = right - left, bottom - top
    return {
        "bbox": [left, top, width, height],
        "area": width * height,
        "iscrowd": 0,
        "score": found.probability,
    }


@dataclass(frozen=True, kw_only=True)
class ClassSearchScore:
    label: str
    boxes: int
    found: int
    threshold: float
    ap50: float
    """Of what passes the threshold, and so of the rows that `search` gives."""
    ap50_interval: Interval
    ap50_without_threshold: float
    precision: float | None
    """None when nothing was found."""
    precision_interval: Interval | None
    recall: float
    recall_interval: Interval
    count_error: float
    """How many objects a picture's count is off by, on average."""
    count_error_interval: Interval


@dataclass(frozen=True, kw_only=True)
class SearchScore(Tabular):
    """How well a model finds the boxes in pictures that it did not learn from.

    A box is found if the two overlap by half of what they cover together.
    """

    ap50: float
    """The mean over classes."""
    interval: Interval
    precision: float | None
    precision_interval: Interval | None
    recall: float
    recall_interval: Interval
    count_error: float
    count_error_interval: Interval
    pictures: int
    groups: int
    measured_on: MeasuredOn
    classes: tuple[ClassSearchScore, ...]

    def rows(self) -> list[Row]:
        return [msgspec.to_builtins(score) for score in self.classes]


@dataclass(frozen=True, kw_only=True)
class SearchRun:
    """What a run on boxes adds to the run on their crops."""

    validation: SearchScore | None
    """On held-out training pictures. None for a model that is too slow to try on them."""
    training_pictures: int
    test_pictures: int
    boxes: dict[str, int]
    """Of each class, in the training pictures."""


@dataclass(frozen=True, kw_only=True)
class SearchEvaluation(Tabular):
    """A search model's score on pictures with boxes."""

    score: SearchScore
    search: Search = field(repr=False)
    trained_on: int
    """Pictures left out because the project learned from them, or from a copy."""
    look: int | None
    """If sealed pictures were among them: which look at the test set this was."""
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]

    @property
    def ap50(self) -> float:
        return self.score.ap50

    @property
    def interval(self) -> Interval:
        return self.score.interval

    def rows(self) -> list[Row]:
        return self.score.rows()
