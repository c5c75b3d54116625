"""The default head: ridge regression, and beside it a head on single patches where that earns a say."""

from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from tellapart.learning.blending import Says, fit_says
from tellapart.learning.partitions import members
from tellapart.learning.ridge import Linear
from tellapart.learning.spots import Templates, balanced, even_sample, fit_templates
from tellapart.models.development import Development
from tellapart.models.learners.learner import Taught, Validated
from tellapart.models.spotting import Spotter, spot_scores, spots_in
from tellapart.networks.layout import SpotLayout, spot_layout
from tellapart.networks.runtime import in_streams
from tellapart.records.arrays import Floats, Ints, Mask

_MOST_CLASSES = 24
_FEWEST_PHOTOS = 40
_PHOTOS_IN_A_TRIAL = 400
_MOST_PHOTOS_LEARNED = 2000


@dataclass(frozen=True)
class RidgeLearner:
    says: Says | None = None
    """Ridge's and the spots'. None leaves the spots out."""

    def teach(self, development: Development, held_out: Mask) -> Taught:
        ridge = development.ridge(np.flatnonzero(~held_out) if held_out.any() else slice(None))
        return self._taught(ridge.linear, development, np.flatnonzero(~held_out))

    def validate(self, development: Development, folds: Ints, seed: int) -> Validated:
        ridge, everything = development.ridge(), np.arange(len(folds))
        scores = ridge.held_out(development.groups)
        similar = ridge.held_out(development.known) if development.has_look_alikes else scores
        spotting = _Spotting.of(development)
        spotted = spotting.if_it_helps(scores, folds) if spotting else None
        says = None
        if spotting and spotted is not None and (says := spotting.says(scores, spotted, development.scored)):
            alike = (
                spotting.held_out(everything, development.known_folds(seed))
                if similar is not scores
                else spotted
            )
            blends = np.copy(scores), np.copy(similar)
            for rows in members(folds):  # No photo is scored with a blend that was fitted to it.
                if apart := spotting.says(scores, spotted, np.setdiff1d(development.scored, rows)):
                    blends[0][rows] = apart.blend(scores[rows], spotted[rows])
                    blends[1][rows] = apart.blend(similar[rows], alike[rows])
            scores, similar = blends
        learner = RidgeLearner(says)
        return Validated(
            learner=learner,
            settings={},
            taught=learner._taught(ridge.linear, development, everything),
            held_out_by="groups",
            scores=scores,
            similar_scores=similar,
            shares_taken_off=True,
        )

    def _taught(self, linear: Linear, development: Development, rows: Ints) -> Taught:
        if not (self.says and (spotting := _Spotting.of(development))):
            return Taught(scorer=linear, features=development.features)
        templates, bias = spotting.fit(rows)
        spotter = Spotter(
            linear=replace(linear, weights=self.says.first * linear.weights, bias=self.says.second * bias),
            templates=templates,
            gains=np.full(len(bias), self.says.second, np.float32),
            layout=spotting.layout,
        )
        return Taught(scorer=spotter, features=development.features)


@dataclass(frozen=True)
class _Spotting:
    development: Development
    layout: SpotLayout

    @classmethod
    def of(cls, development: Development) -> "_Spotting | None":
        layout = spot_layout(development.recipe)
        return layout and cls(development, layout)

    def fit(self, rows: Ints) -> tuple[Templates, Floats]:
        development = self.development
        rows = even_sample(development.truth, rows, _MOST_PHOTOS_LEARNED)
        spots = spots_in(development.features.subset(rows), self.layout)
        return fit_templates(spots, development.truth[rows], development.weights[rows], development.task)

    def held_out(self, rows: Ints, folds: Ints) -> Floats:
        """[photos, classes]. Only `rows` are learned from and scored."""

        def score(fold: Ints) -> Floats:
            templates, bias = self.fit(np.setdiff1d(rows, fold))
            return spot_scores(templates, self.development.features.subset(fold), self.layout) + bias

        scores = np.zeros(self.development.truth.shape, np.float32)
        by_fold = [rows[places] for places in members(folds[rows])]
        with threadpool_limits(1):  # Folds are fitted side by side.
            for fold, scored in zip(by_fold, in_streams(score, by_fold), strict=True):
                scores[fold] = scored
        return scores

    def if_it_helps(self, ridge_scores: Floats, folds: Ints) -> Floats | None:
        """Every photo's held-out scores, unless a trial on some of them shows no gain."""
        truth, scored = self.development.truth, self.development.scored
        tried = even_sample(truth, scored, _PHOTOS_IN_A_TRIAL)
        if truth.shape[1] > _MOST_CLASSES or len(tried) < _FEWEST_PHOTOS or len(set(folds[tried])) < 2:
            return None
        scores = self.held_out(tried, folds)
        if not self.says(ridge_scores, scores, tried):
            return None
        return scores if len(tried) == len(truth) else self.held_out(np.arange(len(truth)), folds)

    def says(self, ridge_scores: Floats, scores: Floats, rows: Ints) -> Says | None:
        truth, task = self.development.truth[rows], self.development.task
        counts = balanced(truth, np.ones(len(rows)), task)
        return fit_says(ridge_scores[rows], scores[rows], truth, counts, task)
