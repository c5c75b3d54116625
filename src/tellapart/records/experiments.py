"""What a model tried while it learned, and how models stand to each other."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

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
