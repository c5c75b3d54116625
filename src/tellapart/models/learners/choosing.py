"""Choosing among settings by cross-validation, without letting the choice flatter the score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.learning.comparing import headline
from tellapart.learning.partitions import members
from tellapart.models.development import Development
from tellapart.records.arrays import Floats, Ints
from tellapart.records.experiments import SettingValue, Trial


@dataclass(frozen=True, kw_only=True)
class Choice:
    best: int
    """Among the candidates."""
    scores: Floats
    """[photos, classes]. Each fold's are those of the candidate that the other folds prefer."""
    trials: tuple[Trial, ...]


def choose(
    candidates: Sequence[dict[str, SettingValue]],
    held_out_scores: Callable[[int], Floats],
    development: Development,
    folds: Ints,
    margin: float = 0,
) -> Choice:
    """A later candidate must win by more than `margin`. Only one's scores are held at a time."""
    scored, by_fold = development.scored, members(folds)
    judges = [np.flatnonzero(folds[scored] != folds[rows[0]]) for rows in by_fold]
    kept = np.empty(development.truth.shape, np.float32)
    leading, best, trials = np.full(len(by_fold), -np.inf), 0, []
    for candidate, settings in enumerate(candidates):
        scores = held_out_scores(candidate)
        measure = headline(scores[scored], development.truth[scored], development.task)
        trials.append(Trial(settings=settings, score=measure(np.arange(len(scored)))))
        best = candidate if trials[-1].score > trials[best].score + margin else best
        for fold, rows in enumerate(by_fold):
            if (merit := measure(judges[fold])) > leading[fold] + margin:
                leading[fold], kept[rows] = merit, scores[rows]
    return Choice(best=best, scores=kept, trials=tuple(trials))
