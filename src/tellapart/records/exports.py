"""What `export` wrote."""

from dataclasses import dataclass

from tellapart.records.predictions import Status
from tellapart.records.tabular import Row, Tabular


@dataclass(frozen=True, kw_only=True)
class Expected:
    """What a model file answers for the check picture, so that a port can test itself."""

    width: int
    height: int
    first_pixels: tuple[tuple[int, ...], ...]
    """The first three of the top row, each as red, green and blue."""
    classes: tuple[str, ...]
    probabilities: tuple[float, ...]
    status: int
    status_name: Status
    label: str
    tolerance: float
    mistakes: dict[str, tuple[float, ...]]
    """The probabilities that each common mistake gives instead."""

    def unnoticed(self) -> list[str]:
        """The mistakes that move no probability clearly past the tolerance."""
        return [name for name in self.mistakes if self.moved_by(name) <= 2 * self.tolerance]

    def moved_by(self, mistake: str) -> float:
        return max(abs(a - b) for a, b in zip(self.mistakes[mistake], self.probabilities, strict=True))


@dataclass(frozen=True, kw_only=True)
class Export(Tabular):
    web: str | None
    """The page."""
    page_bytes: int | None
    check: str | None
    """The folder with the check picture and its expected outputs."""
    files: tuple[str, ...]
    notes: tuple[str, ...]

    def rows(self) -> list[Row]:
        return [{"file": file} for file in self.files]

    def _caption(self) -> str:
        return " ".join(["Exported.", *self.notes])
