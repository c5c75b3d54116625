"""Scores. Every figure is a fraction, and every interval is a 95% one, as (low, high)."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import msgspec

from tellapart.records.tabular import Row, Tabular

Interval: TypeAlias = tuple[float, float]
MeasuredOn: TypeAlias = Literal["validation", "validation_similar", "test", "evaluation"]


@dataclass(frozen=True, kw_only=True)
class Rate:
    """A share of `photos` photos."""

    value: float
    interval: Interval
    photos: int


@dataclass(frozen=True, kw_only=True)
class ClassScore:
    label: str
    photos: int
    groups: int
    recall: float
    recall_interval: Interval
    precision: float | None
    """None when no photo was given this label."""
    precision_interval: Interval | None


@dataclass(frozen=True, kw_only=True)
class Confusion:
    """One cell of the confusion matrix. Empty cells are not listed."""

    label: str
    predicted: str
    photos: int


@dataclass(frozen=True, kw_only=True)
class ReliabilityBin:
    probability: float
    """The mean probability of the answers in this bin."""
    accuracy: float
    photos: int


@dataclass(frozen=True, kw_only=True)
class Acceptance:
    """What the statuses do to these photos."""

    accept_at: float
    accepted: float
    unsure: float
    unfamiliar: float
    accepted_right: Rate | None
    """None when nothing was accepted."""


@dataclass(frozen=True, kw_only=True)
class Slice:
    """The score on the photos that share one value of a column, folder or camera."""

    by: str
    value: str
    photos: int
    score: float
    """Balanced accuracy over the classes present. For tags, the share of photos with every tag right."""
    interval: Interval


@dataclass(frozen=True, kw_only=True)
class Score(Tabular):
    """How well a model tells classes apart on photos that it did not learn from."""

    balanced_accuracy: float
    interval: Interval
    accuracy: float
    accuracy_interval: Interval
    baseline_accuracy: float
    """The accuracy of always guessing the commonest class."""
    baseline_balanced_accuracy: float
    top_k_accuracy: dict[int, float]
    log_loss: float
    calibration_error: float
    photos: int
    groups: int
    measured_on: MeasuredOn
    classes: tuple[ClassScore, ...]
    confusion: tuple[Confusion, ...]
    reliability: tuple[ReliabilityBin, ...]
    acceptance: Acceptance
    slices: tuple[Slice, ...] = ()
    absent: tuple[str, ...] = ()
    """The model's labels that none of these photos has, which the score says nothing about."""

    @property
    def value(self) -> float:
        """The figure that `interval` belongs to."""
        return self.balanced_accuracy

    @property
    def mix_ups(self) -> list[Confusion]:
        """The cells off the diagonal, the commonest first."""
        return sorted((c for c in self.confusion if c.label != c.predicted), key=lambda c: -c.photos)

    def rows(self) -> list[Row]:
        return [msgspec.to_builtins(score) for score in self.classes]


@dataclass(frozen=True, kw_only=True)
class TagScore:
    label: str
    photos: int
    """How many photos carry the tag."""
    average_precision: float
    average_precision_interval: Interval
    baseline_average_precision: float
    """What guessing scores: the share of photos with the tag."""
    f1: float
    f1_interval: Interval
    recall: float
    precision: float | None


@dataclass(frozen=True, kw_only=True)
class TagsScore(Tabular):
    """How well a model finds independent tags on photos that it did not learn from."""

    mean_average_precision: float
    interval: Interval
    baseline_mean_average_precision: float
    mean_f1: float
    mean_f1_interval: Interval
    accuracy: float
    """The share of photos with every tag right."""
    accuracy_interval: Interval
    log_loss: float
    calibration_error: float
    photos: int
    groups: int
    measured_on: MeasuredOn
    tags: tuple[TagScore, ...]
    reliability: tuple[ReliabilityBin, ...]
    acceptance: Acceptance
    slices: tuple[Slice, ...] = ()
    absent: tuple[str, ...] = ()
    """The model's labels that none of these photos has, which the score says nothing about."""

    @property
    def value(self) -> float:
        """The figure that `interval` belongs to."""
        return self.mean_average_precision

    def rows(self) -> list[Row]:
        return [msgspec.to_builtins(score) for score in self.tags]


AnyScore: TypeAlias = Score | TagsScore


class Scored(Tabular):
    """A result that holds a score, and answers for its main figures."""

    score: AnyScore

    @property
    def balanced_accuracy(self) -> float:
        if isinstance(self.score, TagsScore):
            raise AttributeError("Tags have no balanced accuracy: see `score.mean_average_precision`.")
        return self.score.balanced_accuracy

    @property
    def interval(self) -> Interval:
        return self.score.interval

    @property
    def accuracy(self) -> float:
        return self.score.accuracy

    def rows(self) -> list[Row]:
        return self.score.rows()


@dataclass(frozen=True, kw_only=True)
class Catch:
    """What it cost to move one class's threshold until held-out photos reached a recall."""

    label: str
    target_recall: float
    lean: float
    """The class wins if its logit is within this of winning. Zero if no move was needed."""
    recall: Rate
    false_alarms: Rate
    """The share of the other classes' photos that get this label."""
    false_alarms_before: Rate
    photos_needed: int
    """How many independent examples, all caught, it takes to promise the target."""
    enough_examples: bool


@dataclass(frozen=True, kw_only=True)
class CurvePoint:
    """The held-out score of a model that learned from only `photos` photos."""

    photos: int
    score: float
    interval: Interval
