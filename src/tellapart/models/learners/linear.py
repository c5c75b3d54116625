"""`Wx + b` with softmax, on raw pixels."""

from dataclasses import dataclass, replace

import numpy as np

from tellapart.learning.softmax import PENALTIES, PixelSoftmax
from tellapart.models.development import Development
from tellapart.models.learners.choosing import choose
from tellapart.models.learners.learner import Taught, Validated
from tellapart.records.arrays import Ints, Mask


@dataclass(frozen=True, kw_only=True)
class SoftmaxLearner:
    penalty: float | None
    """None is chosen by cross-validation."""

    def teach(self, development: Development, held_out: Mask) -> Taught:
        assert self.penalty
        linear = _softmax(development).fit(np.flatnonzero(~held_out), self.penalty)
        return Taught(scorer=linear, features=development.features)

    def validate(self, development: Development, folds: Ints, seed: int) -> Validated:
        softmax, penalties = _softmax(development), [self.penalty] if self.penalty else PENALTIES
        choice = choose(
            [{"penalty": penalty} for penalty in penalties],
            lambda number: softmax.held_out(folds, penalties[number]),
            development,
            folds,
            # The strongest penalty comes first, and keeps its place against anything within a standard error.
            margin=0.5 / len(development.scored) ** 0.5,
        )
        penalty, similar = penalties[choice.best], choice.scores
        if development.has_look_alikes:
            similar = softmax.held_out(development.known_folds(seed), penalty)
        return Validated(
            learner=replace(self, penalty=penalty),
            settings={"penalty": penalty},
            taught=Taught(scorer=softmax.fit(np.arange(len(folds)), penalty), features=development.features),
            held_out_by="folds",
            scores=choice.scores,
            similar_scores=similar,
            trials=choice.trials,
        )


def _softmax(development: Development) -> PixelSoftmax:
    return PixelSoftmax(development.features, development.truth, development.weights, development.task)
