"""A model's answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeAlias, overload

from tellapart.records.samples import Skipped, Task
from tellapart.records.scores import AnyScore, Scored
from tellapart.records.tabular import Row, Tabular

Status: TypeAlias = Literal["accepted", "unsure", "unfamiliar", "unreadable"]

TAG_SEPARATOR = "; "


@dataclass(frozen=True, slots=True, kw_only=True)
class Ranked:
    label: str
    probability: float
    rank: int
    """From 1."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Other:
    """The labels outside the top few, and their share of the probability."""

    labels: int
    probability: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    path: str | None
    """None for a picture that was given in memory."""
    label: str | None
    """For tags, those that apply, joined by "; ". None if the photo is unreadable."""
    probability: float | None
    """For tags, that of the least certain yes or no."""
    status: Status
    labels: tuple[str, ...] = field(default=(), repr=False)
    top: tuple[Ranked, ...] = field(default=(), repr=False)
    other: Other | None = field(default=None, repr=False)
    """None for tags, whose probabilities do not add up."""
    probabilities: dict[str, float] = field(default_factory=dict, repr=False)
    """For every class or tag."""
    truth: tuple[Ranked, ...] = field(default=(), repr=False)
    """Where the true labels stand, if they are known."""
    reason: str | None = field(default=None, repr=False)
    """Why the photo is unreadable."""
    taken_at: datetime | None = field(default=None, repr=False)
    camera: str | None = field(default=None, repr=False)
    """Both from the photo's Exif, and only if they were asked for."""

    @classmethod
    def unreadable(cls, path: str | None, reason: str) -> "Prediction":
        return cls(path=path, label=None, probability=None, status="unreadable", reason=reason)


@dataclass(frozen=True, kw_only=True)
class PredictionColumns:
    """The one layout of predictions as a table."""

    task: Task
    classes: tuple[str, ...]
    top: int = 1
    truth: bool = False
    exif: bool = False

    def row(self, prediction: Prediction) -> Row:
        row: Row = {name: getattr(prediction, name) for name in ("path", "label", "probability", "status")}
        if self.exif:
            taken_at = prediction.taken_at and prediction.taken_at.isoformat(" ")
            row |= {"taken_at": taken_at, "camera": prediction.camera}
        if self.truth:
            row["true_label"] = TAG_SEPARATOR.join(ranked.label for ranked in prediction.truth)
        if self.task == "tags":
            row |= {f"probability_{tag}": prediction.probabilities.get(tag) for tag in self.classes}
            return row | {"reason": prediction.reason}
        if self.truth:
            row["true_rank"] = next((ranked.rank for ranked in prediction.truth), None)
        for rank in range(2, min(self.top, len(self.classes)) + 1):
            ranked = prediction.top[rank - 1] if prediction.top else None
            row[f"label_{rank}"] = ranked.label if ranked else None
            row[f"probability_{rank}"] = ranked.probability if ranked else None
        if 1 < self.top < len(self.classes):
            row["probability_other"] = prediction.other.probability if prediction.other else None
        return row | {"reason": prediction.reason}

    def headers(self) -> list[str]:
        return list(self.row(Prediction.unreadable(None, "")))


class Predictions(Sequence[Prediction], Tabular):
    """One prediction for each photo, in the order given."""

    def __init__(self, predictions: Sequence[Prediction], columns: PredictionColumns) -> None:
        self._predictions = tuple(predictions)
        self.columns = columns

    @overload
    def __getitem__(self, index: int) -> Prediction: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Prediction]: ...
    def __getitem__(self, index: int | slice) -> Prediction | Sequence[Prediction]:
        return self._predictions[index]

    def __len__(self) -> int:
        return len(self._predictions)

    def __iter__(self) -> Iterator[Prediction]:
        return iter(self._predictions)

    def __repr__(self) -> str:
        more = f", and {len(self) - 5:,} more" if len(self) > 5 else ""
        return f"Predictions([{', '.join(map(repr, self[:5]))}{more}])"

    def rows(self) -> list[Row]:
        return [self.columns.row(prediction) for prediction in self]


@dataclass(frozen=True, kw_only=True)
class Evaluation(Scored):
    """A model's score on a labelled set."""

    score: AnyScore
    predictions: Predictions = field(repr=False)
    """For the photos that were scored."""
    trained_on: int
    """Photos left out because the project learned from them, or from a copy."""
    unknown_labels: dict[str, int]
    """Labels that the model does not know, each with its number of photos."""
    look: int | None
    """If sealed test photos were among them: which look at the test set this was."""
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]
