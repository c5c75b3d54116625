"""Fitting the default model's head, and everything that its held-out scores decide."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tellapart.learning import familiarity
from tellapart.learning.calibration import Calibration, calibrate_classes, calibrate_tags
from tellapart.learning.catching import describe_catches, fit_leans
from tellapart.learning.partitions import members
from tellapart.learning.ridge import Linear, Ridge
from tellapart.learning.splits import assign_folds
from tellapart.models.development import Development
from tellapart.models.head import Head
from tellapart.networks.layout import meaning_columns
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.scores import Catch

_FOLDS = 5


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """For each development photo, from a head that never saw its group. No lean is in the logits."""

    logits: Floats
    unfamiliar: Mask


@dataclass(frozen=True, kw_only=True)
class Fit:
    head: Head
    calibration: Calibration
    catches: tuple[Catch, ...]
    folds: Ints
    new_day: HeldOut
    """With look-alikes held out too."""
    similar: HeldOut
    """With only known groups held out."""


def fit(development: Development, *, accept_at: float, catch: Mapping[int, float], seed: int) -> Fit:
    truth, scored, task = development.truth, development.scored, development.task
    ridge = development.ridge()
    folds = assign_folds(truth, development.groups, _FOLDS, seed)
    scores = ridge.held_out(development.groups)
    similar_scores = (
        scores if np.array_equal(development.known, development.groups) else ridge.held_out(development.known)
    )
    calibration = _calibrate(development, scores, scored)
    logits, similar_logits = np.empty_like(scores), np.empty_like(scores)
    for rows in members(folds):
        # The class offsets can change answers, so no photo is scored with ones that were fitted to it.
        others = np.setdiff1d(scored, rows)
        apart = task == "classes" and truth[others].any(0).sum() >= 2
        fold_calibration = _calibrate(development, scores, others) if apart else calibration
        logits[rows], similar_logits[rows] = (
            fold_calibration.logits(x[rows]) for x in (scores, similar_scores)
        )

    tokens = development.features.copy(meaning_columns(development.recipe))
    distances = familiarity.held_out_distances(tokens, truth, development.groups)
    beyond = familiarity.unfamiliar_beyond(distances[scored])
    similar_distances = familiarity.held_out_distances(tokens, truth, development.known)

    leans = fit_leans(logits[scored], truth[scored], task, catch)
    dependence = development.dependence(development.groups)
    return Fit(
        head=_head(development, ridge, calibration, leans, beyond, accept_at),
        calibration=calibration,
        catches=describe_catches(
            logits[scored], leans, truth[scored], dependence, task, development.classes, catch
        ),
        folds=folds,
        new_day=HeldOut(logits=logits, unfamiliar=distances > beyond),
        similar=HeldOut(logits=similar_logits, unfamiliar=similar_distances > beyond),
    )


def refit(chosen: Fit, everything: Development) -> Head:
    """The same model on more photos. Whatever held-out scores decided is kept."""
    head = chosen.head
    return _head(
        everything,
        everything.ridge(),
        chosen.calibration,
        head.leans,
        head.unfamiliar_beyond,
        head.accept_at,
    )


def _calibrate(development: Development, scores: Floats, rows: Ints) -> Calibration:
    if development.task == "tags":
        return calibrate_tags(scores[rows], development.truth[rows])
    return calibrate_classes(scores[rows], development.truth[rows].argmax(1), development.shares)


def _head(
    development: Development,
    ridge: Ridge,
    calibration: Calibration,
    leans: Floats,
    beyond: float,
    accept_at: float,
) -> Head:
    linear, columns = ridge.linear, meaning_columns(development.recipe)
    return Head(
        linear=Linear(
            centre=linear.centre,
            weights=linear.weights * calibration.scale.astype(np.float32),
            bias=calibration.logits(linear.bias),
        ),
        leans=leans,
        centres=familiarity.centres_of(development.features.copy(columns), development.truth),
        token_columns=columns,
        unfamiliar_beyond=beyond,
        accept_at=accept_at,
    )
