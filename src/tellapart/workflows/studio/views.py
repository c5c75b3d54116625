"""What the studio shows. `web/studio/static/types.d.ts` has the same records for the page."""

from dataclasses import dataclass

from tellapart.project.ledger import Asked, Labels
from tellapart.records.samples import Task
from tellapart.records.scores import Interval, Rate


@dataclass(frozen=True, kw_only=True)
class Card:
    id: str
    name: str
    labels: Labels | None
    """None until a person or the source has given any."""
    excluded: bool
    missing: bool
    confirmed: bool
    """A person has decided about it in this project."""
    reviewed: bool
    """A person has looked at its label again, which ends any dispute."""
    suggested: Labels | None = None
    note: str | None = None
    asked: Asked = "hand"


@dataclass(frozen=True, kw_only=True)
class Section:
    cards: list[Card]
    title: str | None = None
    note: str | None = None
    photos: int = 0
    whole: str | None = None
    """The list that has all `photos`, if these are only some."""


@dataclass(frozen=True, kw_only=True)
class Page:
    sections: list[Section]
    next: int | None
    """Where the next page starts. Decisions made in between do not shift it."""


@dataclass(frozen=True, kw_only=True)
class Questions:
    cards: list[Card]
    left: int


@dataclass(frozen=True, kw_only=True)
class JobView:
    number: int
    kind: str
    stage: str = "Starting"
    done: int = 0
    total: int | None = None
    running: bool = True
    cancelled: bool = False
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class ClassView:
    name: str
    photos: int


@dataclass(frozen=True, kw_only=True)
class Summary:
    """How the project stands."""

    name: str
    task: Task
    photos: int
    classes: list[ClassView]
    counts: dict[str, int]
    """Photos or findings still open in each list."""
    run: int | None
    undo: str | None
    notices: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class State:
    revision: int
    """Grows whenever anything in `summary`, or in a list, may have changed."""
    job: JobView | None
    summary: Summary | None
    """None until the photos have been read."""


@dataclass(frozen=True, kw_only=True)
class BatchView:
    number: int
    folder: str
    added_on: str
    photos: int
    sorted_by: int | None
    counts: dict[str, int]
    """Decided, accepted, unsure, unfamiliar, unsorted and unreadable. They add up to `photos`."""
    questions: int
    unchecked: int
    withheld: int
    """Doubted photos that are sealed, and so are not among the questions."""
    errors: Rate | None
    """Among the accepted photos, from their random sample alone."""
    sentence: str | None


@dataclass(frozen=True, kw_only=True)
class ScoreView:
    title: str
    value: float
    interval: Interval
    sentence: str


@dataclass(frozen=True, kw_only=True)
class RunView:
    number: int
    trained_at: str
    photos: int
    scored: int
    value: float
    interval: Interval


@dataclass(frozen=True, kw_only=True)
class ModelView:
    labelled: int
    fair: int
    """Labelled training photos that may be scored on."""
    changed: int
    """Photos whose labels the current run has not learned."""
    obstacle: str | None
    """Why no run can be scored yet."""
    runs: list[RunView]
    score: ScoreView | None = None
    measure: str = ""
    sentences: tuple[str, ...] = ()
    comparison: str | None = None
    sealed: int = 0
    looks: int = 0
    test: ScoreView | None = None
