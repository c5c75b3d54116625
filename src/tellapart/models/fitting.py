"""Fitting a model, and everything that its held-out scores decide."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from tellapart.errors import SettingError
from tellapart.learning import familiarity
from tellapart.learning.calibration import Calibration, calibrate_classes, calibrate_tags, rows_to_calibrate
from tellapart.learning.catching import describe_catches, fit_leans
from tellapart.learning.partitions import members
from tellapart.models.development import Development
from tellapart.models.head import Familiarity, Head, calibrated
from tellapart.models.learners.learner import Learner, Taught, Validated
from tellapart.models.learners.ridge import RidgeLearner
from tellapart.networks.feature_matrix import set_aside
from tellapart.networks.layout import direction_columns
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.experiments import SettingValue, TrainingLog, Trial
from tellapart.records.runs import HeldOutBy
from tellapart.records.scores import Catch

_RIDGE = RidgeLearner()


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """For each development photo, from a head that never saw its group. No lean is in the logits."""

    logits: Floats
    unfamiliar: Mask


@dataclass(frozen=True, kw_only=True)
class Fit:
    head: Head
    learner: Learner
    """With every setting decided, so that it can learn the same model from other photos."""
    settings: dict[str, SettingValue]
    calibration: Calibration
    catches: tuple[Catch, ...]
    folds: Ints
    held_out_by: HeldOutBy
    scored: Ints
    """The rows whose held-out logits count."""
    new_day: HeldOut
    """With look-alikes held out too."""
    similar: HeldOut
    """With only known groups held out."""
    trials: tuple[Trial, ...]
    log: TrainingLog | None


def fit(
    development: Development,
    *,
    accept_at: float,
    catch: Mapping[int, float],
    seed: int,
    learner: Learner = _RIDGE,
) -> Fit:
    truth, scored, task = development.truth, development.scored, development.task
    folds = development.folds(seed)
    validated = learner.validate(development, folds, seed)
    if validated.answered is not None:
        scored = scored[validated.answered[scored]]
    if missed := [development.classes[column] for column in catch if not truth[scored, column].any()]:
        raise SettingError(
            f"--catch needs held-out photos of '{missed[0]}', and this network's one fold has none: "
            "add some from other days, or use a frozen network."
        )
    calibration = _calibrate(development, validated, scored)
    logits, similar_logits = _held_out_logits(development, validated, calibration, folds, scored)
    known, unfamiliar, similar_unfamiliar = _familiarity(development, validated.taught, scored)
    leans = fit_leans(logits[scored], truth[scored], task, catch)
    dependence = development.dependence(development.groups, scored)
    return Fit(
        head=Head(
            scorer=calibrated(validated.taught.scorer, calibration),
            leans=leans,
            familiarity=known,
            accept_at=accept_at,
            network=validated.taught.network,
        ),
        learner=validated.learner,
        settings=validated.settings,
        calibration=calibration,
        catches=describe_catches(
            logits[scored], leans, truth[scored], dependence, task, development.classes, catch
        ),
        folds=folds,
        held_out_by=validated.held_out_by,
        scored=scored,
        new_day=HeldOut(logits=logits, unfamiliar=unfamiliar),
        similar=HeldOut(logits=similar_logits, unfamiliar=similar_unfamiliar),
        trials=validated.trials,
        log=validated.taught.log,
    )


def refit(chosen: Fit, development: Development, held_out: Mask | None = None) -> tuple[Head, Taught]:
    """The same model on other photos. Whatever held-out scores decided is kept."""
    held_out = np.zeros(len(development.truth), bool) if held_out is None else held_out
    taught, known = chosen.learner.teach(development, held_out), chosen.head.familiarity
    if known:
        tokens = taught.features.subset(~held_out).copy(known.columns)
        known = replace(known, centres=familiarity.centres_of(tokens, development.truth[~held_out]))
    scorer = calibrated(taught.scorer, chosen.calibration)
    return replace(chosen.head, scorer=scorer, familiarity=known, network=taught.network), taught


def _calibrate(development: Development, validated: Validated, rows: Ints) -> Calibration:
    if development.task == "tags":
        return calibrate_tags(validated.scores[rows], development.truth[rows])
    labels, shares = development.truth.argmax(1), development.shares * validated.shares_taken_off
    rows = rows[rows_to_calibrate(labels[rows], len(shares))]  # First, so that only these are copied.
    return calibrate_classes(validated.scores[rows], labels[rows], shares)


def _held_out_logits(
    development: Development, validated: Validated, calibration: Calibration, folds: Ints, scored: Ints
) -> tuple[Floats, Floats]:
    both = validated.scores, validated.similar_scores
    logits = calibration.logits(validated.scores)
    similar_logits = logits if both[0] is both[1] else calibration.logits(validated.similar_scores)
    if development.task == "classes" and validated.shares_taken_off:
        # The class offsets can change answers, so no photo is scored with ones that were fitted to it.
        for rows in members(folds):
            others = np.setdiff1d(scored, rows)
            if development.truth[others].any(0).sum() >= 2:
                apart = _calibrate(development, validated, others)
                logits[rows], similar_logits[rows] = (apart.logits(scores[rows]) for scores in both)
    aside = set_aside(logits)
    return aside, aside if similar_logits is logits else set_aside(similar_logits)


def _familiarity(
    development: Development, taught: Taught, scored: Ints
) -> tuple[Familiarity | None, Mask, Mask]:
    """And which photos are unfamiliar with their groups held out, and with only their known groups."""
    columns, truth = (
        slice(None) if taught.network else direction_columns(development.recipe),
        development.truth,
    )
    if columns is None:
        return None, np.zeros(len(truth), bool), np.zeros(len(truth), bool)
    tokens = taught.features.copy(columns)
    distances, similar_distances = (
        familiarity.held_out_distances(tokens, truth, groups)
        for groups in (development.groups, development.known)
    )
    beyond = familiarity.unfamiliar_beyond(distances[scored])
    known = Familiarity(centres=familiarity.centres_of(tokens, truth), columns=columns, beyond=beyond)
    return known, distances > beyond, similar_distances > beyond
