"""What every way of learning gives."""

from dataclasses import dataclass
from typing import Protocol

from tellapart.models.development import Development
from tellapart.models.head import Scorer
from tellapart.networks.ready import Network
from tellapart.records.arrays import FeatureRows, Floats, Ints, Mask
from tellapart.records.experiments import SettingValue, TrainingLog, Trial
from tellapart.records.runs import HeldOutBy


@dataclass(frozen=True, kw_only=True)
class Taught:
    scorer: Scorer
    """From features to scores that are not calibrated yet."""
    features: FeatureRows
    """What the scorer reads, for every development photo, held out or not."""
    network: Network | None = None
    """One that was trained, and that gives those features."""
    log: TrainingLog | None = None


@dataclass(frozen=True, kw_only=True)
class Validated:
    learner: "Learner"
    """With every setting decided."""
    settings: dict[str, SettingValue]
    taught: Taught
    held_out_by: HeldOutBy
    scores: Floats
    """[photos, classes], each row from a model that never saw its group."""
    similar_scores: Floats
    """The same with only known groups held out."""
    answered: Mask | None = None
    """The rows that have such scores, if not all do."""
    shares_taken_off: bool = False
    trials: tuple[Trial, ...] = ()


class Learner(Protocol):
    def teach(self, development: Development, held_out: Mask) -> Taught:
        """Learn from all but the `held_out` photos."""

    def validate(self, development: Development, folds: Ints, seed: int) -> Validated:
        """Score photos that were held out, choose any settings that are open, and learn."""
