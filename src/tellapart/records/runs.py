"""A training run, and what was measured on it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, Literal, TypeAlias, TypeVar

from tellapart.records.arrays import Floats, Mask
from tellapart.records.experiments import SettingValue, TrainingLog, Trial
from tellapart.records.findings import Finding
from tellapart.records.framing import Fit, Recipe, Region
from tellapart.records.samples import Skipped, Task
from tellapart.records.scores import AnyScore, Catch, CurvePoint, Scored
from tellapart.records.search import SearchRun, SearchScore, SearchSettings
from tellapart.records.tabular import Row, Tabular

Effort: TypeAlias = Literal["quick", "standard", "best"]
HeldOutBy: TypeAlias = Literal["groups", "folds", "one_fold"]
ScoreT = TypeVar("ScoreT", bound=AnyScore, covariant=True)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What the user chose for a run."""

    effort: Effort = "standard"
    fit: Fit = "stretch"
    size: int | None = None
    region: Region | None = None
    white_level: float | None = None
    test_fraction: float = 0.2
    group_by: tuple[str, ...] = ()
    report_by: tuple[str, ...] = ()
    accept_at: float = 0.9
    catch: dict[str, float] = field(default_factory=dict)
    seed: int = 0
    model: str = "dinov2"
    set: dict[str, SettingValue] = field(default_factory=dict)
    """The model's own settings."""


@dataclass(frozen=True, kw_only=True)
class PhotoCounts:
    """Where every photo went: `found` is the sum of the others."""

    found: int
    training: int
    test: int
    left_out: int
    """Neither learned from nor tested on, because they link the two sides."""
    excluded: int
    """By the user's corrections."""
    skipped: int


@dataclass(frozen=True, kw_only=True)
class ClassCount:
    label: str
    training: int
    groups: int
    """Groups among its training photos."""
    test: int


@dataclass(frozen=True, kw_only=True)
class GroupRule:
    """What one rule for keeping photos together did."""

    rule: Literal["given", "copies", "exposures", "day", "burst", "look_alikes"]
    description: str
    """What the photos of one group share, such as "one camera on one day"."""
    groups: int
    """Groups of two or more photos that the rule made."""
    photos: int
    """Photos in those groups."""


@dataclass(frozen=True, kw_only=True)
class WeightsCredit:
    name: str
    repository: str
    revision: str
    sha256: str
    licence: str


@dataclass(frozen=True, kw_only=True)
class Opening(Scored, Generic[ScoreT]):
    """One look at the sealed test set."""

    run: int
    opened_at: datetime
    look: int
    """1 for the first run that was tested. A later look may be flattered by choices made in between."""
    score: ScoreT
    catches: tuple[Catch, ...] = ()
    """What the moved thresholds did on the test photos."""
    search: SearchScore | None = None
    """For a run on boxes, whose `score` is of crops."""
    uncorrected: int = 0
    """Test photos that corrections would relabel or exclude, which were scored as the source has them."""

    def rows(self) -> list[Row]:
        return (self.search or self.score).rows()


@dataclass(frozen=True, kw_only=True)
class Run(Tabular, Generic[ScoreT]):
    number: int
    created_at: datetime
    seconds: float
    source: str
    task: Task
    classes: tuple[str, ...]
    """The classes or tags, in the order of the model's outputs."""
    settings: Settings
    recipe: Recipe
    validation: ScoreT
    """The headline, with look-alikes held out too: how will it do on a new day?"""
    validation_similar: ScoreT
    """With only known groups held out: how will it do on more photos like these?"""
    inherited_from: int | None
    """For a final run, which learned from every photo: the run that all its scores come from."""
    counts: PhotoCounts
    class_counts: tuple[ClassCount, ...]
    group_rules: tuple[GroupRule, ...]
    temperature: float | None
    """None for tags, where each has its own scale."""
    catches: tuple[Catch, ...]
    learning_curve: tuple[CurvePoint, ...]
    findings: tuple[Finding, ...]
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]
    """Sentences about what was assumed or could not be done."""
    weights: tuple[WeightsCredit, ...]
    versions: dict[str, str]
    relabelled: int = 0
    """Training photos that the user's corrections gave another label."""
    earlier_looks: int = 0
    """How many runs had been scored on the sealed photos before this one."""
    decisions: str | None = None
    """The name of the table, in the project folder, in which to act on the findings."""
    test: Opening[ScoreT] | None = None
    fingerprint: str = ""
    """Of the photos, with their labels and sides. Runs that share it learned from the same data."""
    model_settings: dict[str, SettingValue] = field(default_factory=dict)
    """Whether given, chosen by cross-validation or left at their defaults."""
    held_out_by: HeldOutBy = "groups"
    """Each group in turn, five folds in turn, or one fold. With one, `validation_similar` adds nothing."""
    trials: tuple[Trial, ...] = ()
    training: TrainingLog | None = None
    windows: SearchSettings | None = None
    """How it searches a picture, if it has a `no-target` class. The fast search's head is stored apart."""
    search: SearchRun | None = None
    """For a run on boxes. Its other scores and counts are then of crops."""
    surveyed_with: Recipe | None = None
    """The features that found its copies and groups, where those are not its own."""
    reads_spots: bool = False
    """Whether held-out photos gave the head on single patches a say."""

    @property
    def survey(self) -> Recipe:
        return self.surveyed_with or self.recipe

    def rows(self) -> list[Row]:
        return ((self.search and self.search.validation) or self.validation).rows()


AnyRun: TypeAlias = Run[AnyScore]


@dataclass(frozen=True, kw_only=True)
class Answers:
    """A model's answers on labelled photos that it did not learn from, one row a photo."""

    paths: tuple[str, ...]
    truth: Mask
    """[photos, classes]. For the task `classes`, each row has exactly one True."""
    probabilities: Floats
    """[photos, classes]"""
    unfamiliar: Mask
    """[photos]"""
