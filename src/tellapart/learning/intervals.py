"""95% intervals for shares of photos that are not independent of each other."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.scores import Rate

# Cross-validated errors share their training photos, so they vary more than independent ones.
CROSS_VALIDATION_INFLATION = 1.5
_ASSUMED_CORRELATION = 0.2


@dataclass(frozen=True, kw_only=True)
class Dependence:
    """How the outcomes of some photos hang together."""

    groups: Ints
    known: Ints
    """The groups without look-alikes."""
    cross_validated: bool

    @classmethod
    def none(cls, photos: int) -> "Dependence":
        alone = np.arange(photos)
        return cls(groups=alone, known=alone, cross_validated=False)

    def subset(self, chosen: Ints | Mask) -> "Dependence":
        return replace(self, groups=self.groups[chosen], known=self.known[chosen])


def balanced_weights(labels: Ints) -> Floats:
    """Weights that sum to 1 and give each class that is present the same total."""
    sizes = np.bincount(labels)
    return 1 / (sizes[labels] * np.count_nonzero(sizes))


def rate(outcomes: Floats | Mask, dependence: Dependence, weights: Floats | None = None) -> Rate:
    """The weighted mean of outcomes from 0 to 1, with Clopper–Pearson's interval for its effective size."""
    weights = np.ones(len(outcomes)) if weights is None else weights
    value = float((weights * outcomes).sum() / weights.sum())
    size = _effective_size(outcomes, value, weights / weights.sum(), dependence)
    right, wrong = value * size, (1 - value) * size
    low = float(scipy.special.betaincinv(right, wrong + 1, 0.025)) if right > 0 else 0.0
    high = float(scipy.special.betaincinv(right + 1, wrong, 0.975)) if wrong > 0 else 1.0
    return Rate(value=value, interval=(low, high), photos=len(outcomes))


def _effective_size(outcomes: Floats | Mask, value: float, weights: Floats, dependence: Dependence) -> float:
    """How many independent photos would give the same variance."""
    deviations = _group_sums(weights * (outcomes - value), dependence.groups)
    variance = (deviations**2).sum() * len(deviations) / max(len(deviations) - 1, 1)
    # Six shoots with no error show no variance, but do not rule out a bad seventh. So half an error
    # is added, as large as one observation is when the photos of a known group are a little alike.
    photo_share, group_share = (weights**2).sum(), (_group_sums(weights, dependence.known) ** 2).sum()
    share = photo_share + _ASSUMED_CORRELATION * (group_share - photo_share)
    by_groups = (value * (1 - value) + share / 2) / (variance + share**2 / 2)
    if len(np.unique(dependence.known)) < len(weights):
        # A variance from a few groups is itself uncertain: Korn and Graubard's correction.
        by_groups *= (
            scipy.special.ndtri(0.975) / scipy.special.stdtrit(max(1 / group_share - 1, 2), 0.975)
        ) ** 2
    size = min(1 / photo_share, by_groups)
    return float(size / CROSS_VALIDATION_INFLATION if dependence.cross_validated else size)


def _group_sums(values: Floats, groups: Ints) -> Floats:
    return np.bincount(np.unique(groups, return_inverse=True)[1], values).astype(float)
