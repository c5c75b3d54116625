"""From a head's scores to logits whose probabilities mean what they say."""

from dataclasses import dataclass

import numpy as np
import scipy

from tellapart.learning.blocks import chunks
from tellapart.learning.decisions import leaned
from tellapart.learning.intervals import balanced_weights
from tellapart.learning.partitions import members
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.samples import Task

_LOG_SCALE_BOUNDS = (np.log(0.05), np.log(500.0))
_MOST_SCORES_FITTED = 1_000_000  # Two numbers need no more.


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """`scores * scale + offset`, with one entry of each for each class."""

    scale: Floats
    offset: Floats

    def logits(self, scores: Floats) -> Floats:
        logits = scores * self.scale.astype(np.float32)
        logits += self.offset.astype(np.float32)
        return logits


def probabilities_of(logits: Floats, task: Task, leans: Floats | None = None) -> Floats:
    """In chunks, since each step's temporary is as large as its input."""
    probabilities = np.empty(logits.shape, np.result_type(logits, np.float32))
    for chunk in chunks(len(logits)):
        some = leaned(logits[chunk], leans, task) if leans is not None and leans.any() else logits[chunk]
        probabilities[chunk] = (
            scipy.special.softmax(some, axis=1) if task == "classes" else scipy.special.expit(some)
        )
    return probabilities


def rows_to_calibrate(labels: Ints, classes: int) -> Ints:
    """An even share of each class, which is all that `calibrate_classes` looks at."""
    per_class = max(2, _MOST_SCORES_FITTED // classes**2)
    return np.concatenate([rows[:: -(-len(rows) // per_class)] for rows in members(labels)])


def calibrate_classes(scores: Floats, labels: Ints, shares: Floats) -> Calibration:
    """The temperature that minimises class-balanced log loss on held-out `scores` [photos, classes].

    The scores have the class `shares` taken off. That suits weak features, but where one class has
    a hundredth of the photos it leaves the boundary in the middle of the common class. So a part of
    the shares, from none to all, is fitted back in. Equal classes are unaffected.
    """
    rows = rows_to_calibrate(labels, len(shares))
    scores, labels = scores[rows].astype(np.float64), labels[rows]
    weights, shares = balanced_weights(labels), shares - shares.mean()
    # Without this doubt, a set with no held-out error would drive the temperature to zero.
    doubt = 1 / (1 / (weights**2).sum() + 2)
    targets = np.full(scores.shape, doubt / (len(shares) - 1))
    targets[np.arange(len(labels)), labels] = 1 - doubt

    def loss(point: Floats) -> tuple[float, Floats]:
        scale, restored = np.exp(point[0]), point[1]
        logits = scale * (scores + restored * shares)
        log_probabilities = scipy.special.log_softmax(logits, axis=1)
        slope = weights[:, None] * (np.exp(log_probabilities) - targets)
        gradient = np.array([(slope * logits).sum(), scale * slope.sum(0) @ shares])
        return float(-weights @ (targets * log_probabilities).sum(1)), gradient

    log_scale, restored = scipy.optimize.minimize(
        loss, [2.0, 0.0], jac=True, bounds=[_LOG_SCALE_BOUNDS, (0, 1)]
    ).x
    scale = np.exp(log_scale)
    return Calibration(scale=np.full(len(shares), scale), offset=scale * restored * shares)


def calibrate_tags(scores: Floats, truth: Mask) -> Calibration:
    """Platt's scaling for each tag, on held-out `scores` [photos, tags]."""
    scale, offset = np.transpose([_platt(s, t) for s, t in zip(scores.T, truth.T, strict=True)])
    return Calibration(scale=scale, offset=offset)


def _platt(scores: Floats, tagged: Mask) -> tuple[float, float]:
    yes, no = tagged.sum(), (~tagged).sum()
    targets = np.where(tagged, (yes + 1) / (yes + 2), 1 / (no + 2))

    def loss(point: Floats) -> tuple[float, Floats]:
        scaled = np.exp(point[0]) * scores.astype(np.float64)
        logits = scaled + point[1]
        slope = scipy.special.expit(logits) - targets
        value = -targets @ scipy.special.log_expit(logits) - (1 - targets) @ scipy.special.log_expit(-logits)
        return float(value), np.array([slope @ scaled, slope.sum()])

    start = [2.0, np.log((yes + 1) / (no + 1))]
    log_scale, offset = scipy.optimize.minimize(
        loss, start, jac=True, bounds=[_LOG_SCALE_BOUNDS, (None, None)]
    ).x
    return float(np.exp(log_scale)), float(offset)
