"""What a model tried while it learned, and how models stand to each other."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from tellapart.records.scores import Interval
from tellapart.records.tabular import Row, Tabular

SettingValue: TypeAlias = str | bool | int | float
Device: TypeAlias = Literal["auto", "cpu", "cuda", "mps"]


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One choice of settings, with its cross-validated score."""

    settings: dict[str, SettingValue]
    score: float


@dataclass(frozen=True, kw_only=True)
class Epoch:
    number: int
    """From 1."""
    training_loss: float
    training_accuracy: float
    """Both are means over the epoch's batches, with augmentation and dropout."""
    held_out_loss: float | None
    held_out_accuracy: float | None
    """Class-balanced. None for a final run, which holds nothing out."""


@dataclass(frozen=True, kw_only=True)
class Memorising:
    """The check that a network can learn at all: a few photos, by heart."""

    photos: int
    steps: int
    accuracy: float


@dataclass(frozen=True, kw_only=True)
class TrainingLog:
    """How a network trained."""

    memorising: Memorising
    epochs: tuple[Epoch, ...]
    overfits: bool
    """It ended far better on the photos that it learned from than on the held-out ones."""
    device: str
    parameters: int


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One score less another, on the `photos` photos that both runs held out."""

    value: float
    interval: Interval
    photos: int

    @property
    def is_tie(self) -> bool:
        return self.interval[0] <= 0 <= self.interval[1]


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One run's place in a comparison."""

    run: int
    model: str
    settings: dict[str, SettingValue]
    """Whether given, chosen or left at their defaults."""
    description: str
    """The model with whatever the user set, as in `pixel-knn k=3`."""
    score: float
    interval: Interval
    photos: int
    seconds: float
    difference: Difference | None
    """From the best. None for the best itself, or if the two held out no photo in common."""
    verdict: Literal["best", "tie", "worse", "unknown"]
    splits: tuple[float, ...] = ()
    """Its score on each of several splits, if they were asked for."""


@dataclass(frozen=True, kw_only=True)
class Comparison(Tabular):
    """Runs on the same photos, the best first."""

    measure: str
    baseline: float
    """What guessing scores."""
    standings: tuple[Standing, ...]
    chosen: int | None
    """The run that is the project's model or, for a final one, that its scores come from."""
    notes: tuple[str, ...] = ()

    def rows(self) -> list[Row]:
        return [
            {name: getattr(standing, name) for name in ("run", "description", "score", "interval", "verdict")}
            | {
                "difference": standing.difference and standing.difference.value,
                "difference_interval": standing.difference and standing.difference.interval,
                "seconds": standing.seconds,
            }
            for standing in self.standings
        ]
