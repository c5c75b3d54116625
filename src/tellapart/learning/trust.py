"""How far probabilities and statuses can be trusted."""

import numpy as np

from tellapart.learning.intervals import Dependence, rate
from tellapart.learning.partitions import members
from tellapart.records.arrays import Floats, Mask
from tellapart.records.scores import Acceptance, ReliabilityBin

_BINS = 10


def reliability(probabilities: Floats, came_true: Mask) -> tuple[ReliabilityBin, ...]:
    """The claims in each tenth of the scale, and how often they came true. Empty tenths are left out."""
    return tuple(
        ReliabilityBin(
            probability=float(probabilities[rows].mean()),
            accuracy=float(came_true[rows].mean()),
            photos=len(rows),
        )
        for rows in members(np.minimum(probabilities * _BINS, _BINS - 1).astype(int))
    )


def calibration_error(bins: tuple[ReliabilityBin, ...]) -> float:
    return sum(b.photos * abs(b.probability - b.accuracy) for b in bins) / sum(b.photos for b in bins)


def log_loss(probabilities_of_truth: Floats) -> float:
    smallest = np.finfo(probabilities_of_truth.dtype).eps
    return float(-np.log(np.maximum(probabilities_of_truth, smallest), dtype=np.float64).mean())


def acceptance(
    confidence: Floats, unfamiliar: Mask, right: Mask, dependence: Dependence, accept_at: float
) -> Acceptance:
    accepted = (confidence >= accept_at) & ~unfamiliar
    return Acceptance(
        accept_at=accept_at,
        accepted=float(accepted.mean()),
        unsure=float((~accepted & ~unfamiliar).mean()),
        unfamiliar=float(unfamiliar.mean()),
        accepted_right=rate(right[accepted], dependence.subset(accepted)) if accepted.any() else None,
    )
