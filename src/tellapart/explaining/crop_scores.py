"""From every variant's answers on a set to scores, flips and falls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tellapart.explaining.crops import OpenPhoto
from tellapart.explaining.perturbing import VARIANTS
from tellapart.learning.decisions import chosen
from tellapart.learning.intervals import Dependence, balanced_weights, rate
from tellapart.learning.partitions import members
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.crops import Fall, VariantScore
from tellapart.records.samples import Task
from tellapart.records.scores import Rate

_FALLS_KEPT = 12
_SMALLEST_DROP = 0.01
_PLAUSIBLE = np.flatnonzero([variant.plausible for variant in VARIANTS])


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """All that is kept of one photo."""

    right: Mask
    changed: Mask
    """Both are [variants]."""
    fall: Fall | None


def outcome_of(photo: OpenPhoto, path: str, probabilities: Floats, statuses: Ints, truth: Mask) -> Outcome:
    """`probabilities` is [variants, classes], and `truth` is [classes]."""
    answers = chosen(probabilities, photo.metadata.task)
    return Outcome(
        right=(answers == truth).all(1),
        changed=(answers != answers[0]).any(1),
        fall=_fall(photo, path, probabilities, statuses, np.flatnonzero(truth)) if truth.any() else None,
    )


def _fall(photo: OpenPhoto, path: str, probabilities: Floats, statuses: Ints, columns: Ints) -> Fall | None:
    drops = probabilities[0, columns] - probabilities[np.ix_(_PLAUSIBLE, columns)]
    worst, label = np.unravel_index(drops.argmax(), drops.shape)
    row, column = int(_PLAUSIBLE[worst]), int(columns[label])
    setting = VARIANTS[row].focus_x or 0, VARIANTS[row].crop_size or 0
    usual, crop = (photo.crop(*setting, probabilities[r], int(statuses[r]), column) for r in (0, row))
    if drops.max() < _SMALLEST_DROP:
        return None
    return Fall(
        path=path,
        width_px=photo.width_px,
        height_px=photo.height_px,
        usual=usual.truths[0],
        crop=crop,
        drop=round(float(drops.max()), 6),
    )


def furthest_falls(outcomes: Sequence[Outcome]) -> tuple[Fall, ...]:
    falls = (outcome.fall for outcome in outcomes if outcome.fall)
    return tuple(sorted(falls, key=lambda fall: -fall.drop)[:_FALLS_KEPT])


def variant_scores(
    outcomes: Sequence[Outcome], truth: Mask, dependence: Dependence, task: Task
) -> tuple[VariantScore, ...]:
    right, changed = np.array([o.right for o in outcomes]), np.array([o.changed for o in outcomes])
    weights = balanced_weights(truth.argmax(1))
    scores = [
        VariantScore(
            **vars(variant),
            accuracy=rate(right[:, column], dependence),
            balanced_accuracy=rate(right[:, column], dependence, weights) if task == "classes" else None,
            changed=rate(changed[:, column], dependence),
        )
        for column, variant in enumerate(VARIANTS)
    ]
    scores[0] = replace(scores[0], changed=replace(scores[0].changed, interval=(0.0, 0.0)))  # By definition.
    return tuple(scores)


def flip_rates(outcomes: Sequence[Outcome], dependence: Dependence) -> tuple[Rate, Rate]:
    """Of photos with any plausible crop that changes the answer, and of those crops."""
    changed = np.array([outcome.changed[_PLAUSIBLE] for outcome in outcomes])
    return rate(np.asarray(changed.any(1)), dependence), rate(changed.mean(1), dependence)


def balanced_sample(kinds: Ints, count: int, seed: int) -> Ints:
    """`count` rows, in order: one of every kind before a second of any. A larger count only adds rows."""
    random = np.random.default_rng(seed)
    turns = np.empty(len(kinds))
    for rows in members(kinds):
        turns[rows] = random.permutation(len(rows)) + random.random()
    return np.sort(np.argsort(turns, kind="stable")[:count])
