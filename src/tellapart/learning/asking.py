"""Which photos to ask a person about next."""

import numpy as np
from scipy import linalg
from scipy.stats import rankdata

from tellapart.learning.ridge import PENALTY
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.samples import Task

RANDOM_EVERY = 5
"""Every fifth question is drawn at random, so that some labels are a fair sample to score on."""

_MOST_CANDIDATES = 1500
_FOCUS = 4  # The surest photo counts e⁴ times less than the least sure.


class Guide:
    """A small ridge head on outlines, refitted after every label. It suggests and asks, unscored."""

    def __init__(self, points: Floats, truth: Mask, task: Task) -> None:
        """`points` [photos, width] are the labelled photos' outlines."""
        self._task, self._counts, self._photos = task, truth.sum(0), len(points)
        self._gram = (points.T @ points).astype(np.float64) + PENALTY * np.eye(points.shape[1])
        self.ready = bool(np.count_nonzero(self._counts) >= (2 if task == "classes" else 1))
        if self.ready:
            self._centre, self._shares = points.mean(0), truth.mean(0, np.float32)
            centred = self._gram - len(points) * np.outer(self._centre, self._centre)
            self._weights = linalg.solve(centred, points.T @ (truth - self._shares), assume_a="pos")

    def guesses(self, points: Floats) -> Mask:
        """[photos, classes]. It must be `ready`."""
        scores = self._scores(points)
        if self._task == "tags":
            return scores > 0
        return np.asarray(scores.argmax(1)[:, None] == np.arange(scores.shape[1]))

    def choose(self, points: Floats, unlabelled: Ints, asked: Ints, count: int) -> list[int]:
        """The `unlabelled` rows whose labels would tell most, given that those of `asked` are on their way.

        Asking for the least sure photo finds oddities and asks about ten alike. So each is picked for how
        far its label would shrink the head's variance over all photos, with the doubtful counting most.
        """
        rows = np.random.default_rng(self._photos).permutation(unlabelled)[:_MOST_CANDIDATES]
        if not len(rows) or not count:
            return []
        candidates, weights = points[rows], self._importance(points[rows])
        spread = np.linalg.inv(self._gram + points[asked].T @ points[asked]).astype(np.float32)
        covariance = candidates @ spread @ candidates.T * np.float32(PENALTY)
        picked: list[int] = []
        for _ in range(min(count, len(rows))):
            variance = covariance.diagonal() + PENALTY
            gains = weights @ np.square(covariance) / variance
            gains[picked] = -np.inf
            picked.append(best := int(gains.argmax()))
            weights[best] = 0
            covariance -= np.outer(covariance[best], covariance[best] / variance[best])
        return [int(row) for row in rows[picked]]

    def _scores(self, points: Floats) -> Floats:
        scores: Floats = (points - self._centre) @ self._weights
        if self._task == "tags":
            return np.asarray(scores + self._shares - 0.5)
        return np.where(self._counts > 0, scores, -np.inf)

    def _importance(self, points: Floats) -> Floats:
        if not self.ready:
            return np.ones(len(points), np.float32)
        scores = self._scores(points)
        if self._task == "tags":
            margins, examples = np.abs(scores).min(1), np.ones(len(points))
        else:
            margins, examples = np.diff(np.sort(scores)[:, -2:])[:, 0], self._counts[scores.argmax(1)]
        return np.asarray(np.exp(-_FOCUS * rankdata(margins) / len(points)) / examples, np.float32)
