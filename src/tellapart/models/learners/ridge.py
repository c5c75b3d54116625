"""The default head: ridge regression, which leaves each group out exactly and has nothing to choose."""

from dataclasses import dataclass

import numpy as np

from tellapart.models.development import Development
from tellapart.models.learners.learner import Taught, Validated
from tellapart.records.arrays import Ints, Mask


@dataclass(frozen=True)
class RidgeLearner:
    def teach(self, development: Development, held_out: Mask) -> Taught:
        ridge = development.ridge(np.flatnonzero(~held_out) if held_out.any() else slice(None))
        return Taught(scorer=ridge.linear, features=development.features)

    def validate(self, development: Development, folds: Ints, seed: int) -> Validated:
        ridge = development.ridge()
        scores = ridge.held_out(development.groups)
        return Validated(
            learner=self,
            settings={},
            taught=Taught(scorer=ridge.linear, features=development.features),
            held_out_by="groups",
            scores=scores,
            similar_scores=ridge.held_out(development.known) if development.has_look_alikes else scores,
            shares_taken_off=True,
        )
