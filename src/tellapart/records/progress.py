"""How long work tells its caller where it is."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int | None, /) -> None:
        """`stage` is a few words, such as "Finding photos". `total` is None while unknown."""


def no_progress(stage: str, done: int, total: int | None, /) -> None:
    """Work silently."""
