"""The default head: ridge regression on each framing, and a head on spots, with the says that they earn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.learning.blending import balanced, blend, even_sample, fit_says
from tellapart.learning.blocks import chunks
from tellapart.learning.partitions import members
from tellapart.learning.ridge import Linear
from tellapart.models.development import Development
from tellapart.models.learners.learner import Taught, Validated
from tellapart.models.learners.spots import Spotting
from tellapart.models.spotting import Spotter
from tellapart.networks.feature_matrix import set_aside
from tellapart.records.arrays import Floats, Ints, Mask

# Of the squared error without spots. With less, the gain is as likely to be chance.
_LEAST_GAIN = 0.03
_MOST_SCORES_JUDGED = 1_000_000


@dataclass(frozen=True)
class RidgeLearner:
    says: tuple[float, ...] = (1,)
    """Of each framing's ridge."""
    spot_say: float = 0

    def teach(self, development: Development, held_out: Mask) -> Taught:
        rows = np.flatnonzero(~held_out)
        return self._taught([ridge.linear for ridge in development.ridges(rows)], development, rows)

    def validate(self, development: Development, folds: Ints, seed: int) -> Validated:
        linears, new_day, similar = [], [], []
        for ridge in development.ridges():
            linears.append(ridge.linear)
            new_day.append(set_aside(ridge.held_out(development.groups)))
            similar.append(
                set_aside(ridge.held_out(development.known)) if development.has_look_alikes else new_day[-1]
            )
        judge, everything = _Judge(development, len(linears)), np.arange(len(folds))
        if (spotting := Spotting.of(development)) and (tried := spotting.trial_rows(folds)) is not None:
            spotted = spotting.held_out(tried, folds)
            if judge.learner([*new_day, spotted], tried).spot_say:
                new_day.append(spotted if len(tried) == len(folds) else spotting.held_out(everything, folds))
                known = development.known_folds(seed)
                similar.append(
                    spotting.held_out(everything, known) if development.has_look_alikes else new_day[-1]
                )
        learner = judge.learner(new_day, development.scored)
        # No photo is scored with says that were fitted to it.
        apart = [
            (rows, judge.learner(new_day, np.setdiff1d(development.scored, rows))) for rows in members(folds)
        ]
        scores = _blended(new_day, apart)
        return Validated(
            learner=learner,
            settings={},
            taught=learner._taught(linears, development, everything),
            held_out_by="groups",
            scores=scores,
            similar_scores=_blended(similar, apart) if development.has_look_alikes else scores,
            shares_taken_off=True,
        )

    def _taught(self, linears: Sequence[Linear], development: Development, rows: Ints) -> Taught:
        centre = np.concatenate([linear.centre for linear in linears])
        weights = np.vstack([say * linear.weights for say, linear in zip(self.says, linears, strict=True)])
        if not (self.spot_say and (spotting := Spotting.of(development))):
            return Taught(
                scorer=Linear(centre=centre, weights=weights, bias=linears[0].bias),
                features=development.features,
            )
        templates, bias = spotting.fit(rows)
        spotter = Spotter(
            linear=Linear(centre=centre, weights=weights, bias=self.spot_say * bias),
            templates=templates,
            gains=np.full(len(bias), self.spot_say, np.float32),
            layout=spotting.layout,
        )
        return Taught(scorer=spotter, features=development.features)


@dataclass(frozen=True)
class _Judge:
    development: Development
    ridges: int

    def learner(self, heads: Sequence[Floats], rows: Ints) -> RidgeLearner:
        """With the says that suit `rows`. `heads` are held-out scores: the ridges', then any spots'."""
        usual, development = [1 / self.ridges] * self.ridges, self.development
        if len(heads) == 1 or not len(rows):
            return RidgeLearner(tuple(usual))
        # A class that cannot be scored has no photo here, so any head would seem right to shun it.
        rows = even_sample(development.truth, rows, _MOST_SCORES_JUDGED // len(development.classes))
        judged = np.ix_(rows, np.flatnonzero(development.scorable))
        truth, scores = development.truth[judged], [head[judged] for head in heads]
        counts = balanced(truth, np.ones(len(rows)), development.task)
        says, error = fit_says(scores[: self.ridges], usual, truth, counts, development.task)
        if len(heads) > self.ridges:
            (*others, spot_say), less = fit_says(scores, [*usual, 0], truth, counts, development.task)
            if less < (1 - _LEAST_GAIN) * error:
                return RidgeLearner(tuple(others), spot_say)
        return RidgeLearner(tuple(say / sum(says) for say in says))


def _blended(heads: Sequence[Floats], apart: Sequence[tuple[Ints, RidgeLearner]]) -> Floats:
    if len(heads) == 1:
        return heads[0]
    scores = np.empty(heads[0].shape, np.float32)
    for fold, learner in apart:
        says = (*learner.says, learner.spot_say)[: len(heads)]
        for rows in (fold[chunk] for chunk in chunks(len(fold))):
            scores[rows] = blend(says, [head[rows] for head in heads])
    return scores
