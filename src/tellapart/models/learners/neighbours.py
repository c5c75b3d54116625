"""k nearest neighbours, on pixels, colours or a frozen network's features."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tellapart.errors import DataError
from tellapart.learning.nearest import Metric, nearest_outside_fold, vote_shares
from tellapart.learning.partitions import firsts
from tellapart.models.development import Development
from tellapart.models.head import Voter, points_of
from tellapart.models.ladder import NEIGHBOUR_COUNTS
from tellapart.models.learners.choosing import choose
from tellapart.models.learners.learner import Taught, Validated
from tellapart.models.plans import MOST_LEARNED_BYTES
from tellapart.models.voting import Vote
from tellapart.networks.layout import direction_columns
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.progress import Progress

_BOTH: tuple[Metric, ...] = ("l1", "l2")


@dataclass(frozen=True, kw_only=True)
class NeighbourLearner:
    k: int | None
    metric: Metric | None
    """None is chosen by cross-validation."""
    progress: Progress

    def teach(self, development: Development, held_out: Mask) -> Taught:
        assert self.k and self.metric
        rows = np.flatnonzero(firsts(development.repeats) & ~held_out)
        columns = direction_columns(development.recipe)
        examples = points_of(development.features.subset(rows), columns)
        vote = Vote(examples, development.truth[rows], min(self.k, len(rows)), self.metric)
        return Taught(scorer=Voter.uncalibrated(vote, columns), features=development.features)

    def validate(self, development: Development, folds: Ints, seed: int) -> Validated:
        ballot = _Ballot(development, self.progress)
        counts = [k for k in NEIGHBOUR_COUNTS if k <= ballot.fewest_voters(folds) and self.k in (None, k)]
        if not counts:
            raise DataError(
                f"k is {self.k}, but with a fold held out only {ballot.fewest_voters(folds)} photos are left "
                "to vote: give a smaller k."
            )
        candidates = [(k, metric) for metric in _BOTH if self.metric in (None, metric) for k in counts]
        search = cache(lambda metric: ballot.neighbours(folds, counts[-1], metric))
        choice = choose(
            [{"k": k, "metric": metric} for k, metric in candidates],
            lambda number: ballot.scores(search(candidates[number][1])[:, : candidates[number][0]]),
            development,
            folds,
        )
        k, metric = candidates[choice.best]
        similar = choice.scores
        if development.has_look_alikes:
            similar = ballot.scores(ballot.neighbours(development.known_folds(seed), k, metric))
        settled = replace(self, k=k, metric=metric)
        return Validated(
            learner=settled,
            settings={"k": k, "metric": metric},
            taught=settled.teach(development, np.zeros(len(folds), bool)),
            held_out_by="folds",
            scores=choice.scores,
            similar_scores=similar,
            trials=choice.trials,
        )


def check_examples_fit(example_bytes: int) -> None:
    if example_bytes > MOST_LEARNED_BYTES:
        raise DataError(
            f"A nearest-neighbour model holds its examples, and these take {example_bytes / 1e9:.1f} GB: "
            f"the limit is {MOST_LEARNED_BYTES / 1e9:g}. Give a smaller --size, or fewer photos."
        )


class _Ballot:
    """Votes among the development photos, in which copies have one voice."""

    def __init__(self, development: Development, progress: Progress) -> None:
        _, self._voters, self._voter_of = np.unique(
            development.repeats, return_index=True, return_inverse=True
        )
        self._truth, self._progress = development.truth[self._voters], progress
        self._points = points_of(
            development.features.subset(self._voters), direction_columns(development.recipe)
        )
        check_examples_fit(self._points.nbytes)

    def fewest_voters(self, folds: Ints) -> int:
        return len(self._voters) - int(np.bincount(folds[self._voters]).max())

    def neighbours(self, folds: Ints, k: int, metric: Metric) -> Ints:
        k = min(k, self.fewest_voters(folds))
        return nearest_outside_fold(self._points, folds[self._voters], k, metric, progress=self._progress)

    def scores(self, neighbours: Ints) -> Floats:
        return vote_shares(neighbours, self._truth)[self._voter_of]
