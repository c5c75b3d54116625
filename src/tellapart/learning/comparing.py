"""Telling a real difference between two models from noise."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import scipy

from tellapart.learning.intervals import CROSS_VALIDATION_INFLATION
from tellapart.learning.tag_scores import precisions_at_tags
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.experiments import Difference
from tellapart.records.samples import Task

Measure: TypeAlias = Callable[[Ints], float]
_MOST_BLOCKS = 100


def headline(scores: Floats, truth: Mask, task: Task) -> Measure:
    """Balanced accuracy, or mean average precision, on any rows of `scores`. Zero on none."""
    if task == "tags":
        return lambda rows: _mean_of_ratios(
            precisions_at_tags(scores[rows], truth[rows]).sum(0), truth[rows].sum(0)
        )
    return balanced_share(scores.argmax(1) == truth.argmax(1), truth.argmax(1))


def balanced_share(right: Mask, labels: Ints) -> Measure:
    return lambda rows: _mean_of_ratios(np.bincount(labels[rows], right[rows]), np.bincount(labels[rows]))


def paired_difference(first: Measure, second: Measure, groups: Ints) -> Difference:
    """`first` less `second` on the same photos, with an interval from leaving whole groups out in turn."""
    rows = np.arange(len(groups))
    blocks = np.unique(groups, return_inverse=True)[1] % _MOST_BLOCKS
    value, count = first(rows) - second(rows), int(blocks.max()) + 1
    if count < 2:
        return Difference(value=value, interval=(-1.0, 1.0), photos=len(rows))
    without = [first(kept) - second(kept) for kept in (rows[blocks != block] for block in range(count))]
    # Two models that agree on a few photos may not on the next, so one disagreement is added.
    variance = (count - 1) * np.var(without) + 1 / len(rows) ** 2
    reach = float(scipy.special.stdtrit(count - 1, 0.975) * np.sqrt(CROSS_VALIDATION_INFLATION * variance))
    return Difference(value=value, interval=(max(value - reach, -1), min(value + reach, 1)), photos=len(rows))


def _mean_of_ratios(totals: Floats | Ints, counts: Ints) -> float:
    return float((totals[counts > 0] / counts[counts > 0]).mean()) if counts.any() else 0.0
