"""The learning curve: how the held-out score grows with the number of photos."""

import numpy as np

from tellapart.errors import SettingError
from tellapart.learning.catching import fit_leans
from tellapart.learning.class_scores import balanced_accuracy
from tellapart.learning.partitions import parts_per_class
from tellapart.learning.splits import assign_folds
from tellapart.learning.tag_scores import mean_average_precision
from tellapart.models.development import Development
from tellapart.models.fitting import Fit
from tellapart.records.arrays import Floats, Mask
from tellapart.records.scores import AnyScore, CurvePoint, Rate

_PARTS = (8, 4, 2)
_PHOTOS_FOR_A_STEADY_POINT = 1000
_MOST_PHOTOS_SCORED = 10_000
_NEVER = -1e4


def learning_curve(development: Development, fit: Fit, whole: AnyScore, seed: int) -> tuple[CurvePoint, ...]:
    """Heads that learn from an eighth, a quarter and a half of the groups are scored on the others."""
    usual_groups = np.median(parts_per_class(development.truth, development.groups))
    points = [_point(development, fit, parts, seed) for parts in _PARTS if parts <= usual_groups]
    last = CurvePoint(photos=round(development.weights.sum()), score=whole.value, interval=whole.interval)
    return (*filter(None, points), last)


def _point(development: Development, fit: Fit, parts: int, seed: int) -> CurvePoint | None:
    truth, scored = development.truth, development.scored
    part_of = assign_folds(truth, development.groups, parts, seed)
    measure = balanced_accuracy if development.task == "classes" else mean_average_precision
    rates: list[Rate] = []
    sizes: list[float] = []
    for part in range(parts):
        learned, outside = np.flatnonzero(part_of == part), np.flatnonzero(part_of[scored] != part)
        outside = np.random.default_rng(seed).permutation(outside)[:_MOST_PHOTOS_SCORED]
        if sum(sizes) >= _PHOTOS_FOR_A_STEADY_POINT or len(learned) < 2 or not truth[scored[outside]].any():
            continue
        scorer = fit.learner.teach(development, part_of != part).scorer
        scores = scorer.scores(development.features.subset(scored[outside]))
        logits = fit.calibration.logits(scores)
        if development.task == "classes":
            logits[:, ~truth[learned].any(0)] = _NEVER
            logits += _leans(logits, truth[scored[outside]], development, fit)
        dependence = development.dependence(development.groups).subset(outside)
        rates.append(measure(logits, truth[scored[outside]], dependence))
        sizes.append(development.weights[learned].sum())
    if not rates:
        return None
    value, low, high = np.mean([(rate.value, *rate.interval) for rate in rates], axis=0).tolist()
    return CurvePoint(photos=round(float(np.mean(sizes))), score=value, interval=(low, high))


def _leans(logits: Floats, truth: Mask, development: Development, fit: Fit) -> Floats:
    """A head from fewer photos has smaller scores, so the whole model's leans would swamp it."""
    targets = {development.classes.index(catch.label): catch.target_recall for catch in fit.catches}
    try:
        return fit_leans(
            logits, truth, "classes", {c: recall for c, recall in targets.items() if truth[:, c].any()}
        )
    except SettingError:
        return fit.head.leans
