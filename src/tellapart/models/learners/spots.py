"""Teaching the head on single patches, and scoring it on held-out folds."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from tellapart.learning.blending import even_sample
from tellapart.learning.partitions import members
from tellapart.learning.spots import Templates, fit_templates
from tellapart.models.development import Development
from tellapart.models.spotting import spot_scores, spots_in
from tellapart.networks.layout import SpotLayout, spot_layout
from tellapart.networks.runtime import in_streams
from tellapart.records.arrays import Floats, Ints

_MOST_CLASSES = 24
_FEWEST_PHOTOS = 40
_PHOTOS_IN_A_TRIAL = 400
_MOST_PHOTOS_LEARNED = 2000


@dataclass(frozen=True)
class Spotting:
    development: Development
    layout: SpotLayout

    @classmethod
    def of(cls, development: Development) -> "Spotting | None":
        layout = spot_layout(development.recipe)
        return cls(development, layout) if layout else None

    def trial_rows(self, folds: Ints) -> Ints | None:
        """Enough photos to tell whether it helps. None for a set that it does not suit."""
        truth, scored = self.development.truth, self.development.scored
        if truth.shape[1] > _MOST_CLASSES or len(scored) < _FEWEST_PHOTOS:
            return None
        rows = even_sample(truth, scored, _PHOTOS_IN_A_TRIAL)
        return rows if len(set(folds[rows])) > 1 else None

    def fit(self, rows: Ints) -> tuple[Templates, Floats]:
        """And each class's bias."""
        development = self.development
        rows = even_sample(development.truth, rows, _MOST_PHOTOS_LEARNED)
        spots = spots_in(development.features.subset(rows), self.layout)
        templates, bias = fit_templates(
            spots, development.truth[rows], development.weights[rows], development.task
        )
        # A tag's scores have a mean of 0, as ridge's have, so that blends with other says can be compared.
        return templates, -templates.pooled(spots)[0].mean(0) if development.task == "tags" else bias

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
