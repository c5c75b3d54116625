"""A tour that was written."""

from dataclasses import dataclass

from tellapart.records.tabular import Row, Tabular


@dataclass(frozen=True, kw_only=True)
class Tour(Tabular):
    page: str
    page_bytes: int
    project: str
    """The project whose runs it shows. For a labelled set, the tour made it."""
    runs: dict[str, int]
    """The run that stands for each model."""
    trained: tuple[str, ...]
    """The models that had to be trained first."""
    photos: tuple[str, ...]
    """Those that the reader can follow. The page also holds small copies of others."""
    notes: tuple[str, ...]

    def rows(self) -> list[Row]:
        return [
            {"model": model, "run": run, "trained": model in self.trained} for model, run in self.runs.items()
        ]

    def _caption(self) -> str:
        return self.page
