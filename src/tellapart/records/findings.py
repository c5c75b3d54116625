"""What an audit finds."""

from dataclasses import asdict, dataclass
from typing import Literal, TypeAlias

from tellapart.records.samples import Skipped
from tellapart.records.tabular import Row, Tabular

Kind: TypeAlias = Literal[
    "unreadable",
    "leak",
    "conflict",
    "suspect_label",
    "off_topic",
    "duplicate",
    "poor_quality",
    "shortcut",
    "small_class",
]
# An unreadable file is left out already, and the other two are about the set: their photos are examples.
NOTHING_TO_DECIDE: tuple[Kind, ...] = ("unreadable", "shortcut", "small_class")


@dataclass(frozen=True, kw_only=True)
class Finding:
    kind: Kind
    paths: tuple[str, ...]
    labels: tuple[str, ...]
    """Each path's label as it stands; tags are joined by semicolons. Empty where it has none."""
    reason: str
    """One or two plain sentences."""
    strength: float
    """From 0 to 1. It orders findings of one kind and means nothing between kinds."""
    suggested_label: str | None = None


@dataclass(frozen=True, kw_only=True)
class Audit(Tabular):
    source: str
    photos: int
    """Every photo that the source lists, readable or not."""
    findings: tuple[Finding, ...]
    """By kind, and strongest first within a kind."""
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]
    decisions: str | None
    """Where the decisions table was written."""

    def rows(self) -> list[Row]:
        return [asdict(finding) for finding in self.findings]
