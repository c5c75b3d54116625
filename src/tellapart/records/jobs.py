"""What a job of predictions did. Its answers are in its table, so this stays small."""

from dataclasses import dataclass

from tellapart.records.predictions import Prediction, Status
from tellapart.records.tabular import Row, Tabular


@dataclass(frozen=True, kw_only=True)
class Job(Tabular):
    counts: dict[Status, int]
    """The commonest first."""
    resumed: int
    """Photos that an earlier, unfinished run had answered."""
    unreadable: tuple[Prediction, ...]
    """The first few."""
    table: str | None
    sorted_into: str | None
    notes: tuple[str, ...]

    @property
    def photos(self) -> int:
        return sum(self.counts.values())

    def rows(self) -> list[Row]:
        return [{"status": status, "photos": photos} for status, photos in self.counts.items()]
