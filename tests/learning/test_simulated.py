"""The whole fit on simulated features, where the true score can be known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from tellapart.errors import SettingError
from tellapart.learning.calibration import probabilities_of
from tellapart.learning.catching import fit_leans
from tellapart.learning.class_scores import balanced_accuracy
from tellapart.learning.splits import assign_folds
from tellapart.models import fitting
from tellapart.models.development import Development
from tellapart.models.recipes import single_view
from tellapart.records.arrays import FeatureRows
from tellapart.records.framing import WHOLE_PHOTO
from tellapart.records.runs import Settings

WIDTH = 20
RECIPE = single_view("mobilenetv2", 224, Settings(), WHOLE_PHOTO)  # Its head takes features of any width.


def simulated(groups_of_class, group_size, random, *, apart=2.5, shared=0.8):
    """`shared` is how much of a photo's noise is its group's."""
    groups = np.arange(sum(groups_of_class)).repeat(group_size)
    labels = np.arange(len(groups_of_class)).repeat(groups_of_class)[groups]
    noise = shared * random.normal(size=(groups.max() + 1, WIDTH))[groups]
    noise += (1 - shared**2) ** 0.5 * random.normal(size=noise.shape)
    return Development(
        task="classes",
        classes=tuple("abcdef"[: len(groups_of_class)]),
        recipe=RECIPE,
        features=FeatureRows.of((apart * np.eye(WIDTH)[labels] + noise).astype(np.float32)),
        truth=np.eye(len(groups_of_class), dtype=bool)[labels],
        repeats=np.arange(len(groups)),
        known=groups,
        groups=groups,
    )


def fitted(development, catch=None):
    fit = fitting.fit(development, accept_at=0.9, catch=catch or {}, seed=0)
    return fit, balanced_accuracy(
        fit.new_day.logits, development.truth, development.dependence(development.groups)
    )


def recalls(fit, fresh):
    answers = probabilities_of(fit.head.scorer.scores(fresh.features), "classes", fit.head.leans).argmax(1)
    return np.array([(answers[own] == column).mean() for column, own in enumerate(fresh.truth.T)])


@pytest.mark.parametrize(
    ("groups_of_class", "group_size"),
    [((7, 3), 2), ((3, 2), 4), ((10, 6, 4), 3), ((4, 2), 10), ((40, 14, 6), 5), ((7, 3), 30)],
)
def test_the_interval_covers_the_true_score(groups_of_class, group_size):
    random = np.random.default_rng(0)
    fresh, covered, truths = simulated([1500] * len(groups_of_class), 1, random), [], []
    for _ in range(120):
        fit, score = fitted(simulated(groups_of_class, group_size, random))
        truths.append(recalls(fit, fresh).mean())
        covered.append(score.interval[0] <= truths[-1] <= score.interval[1])
    assert 0.6 < np.mean(truths) < 0.95
    assert np.mean(covered) >= 0.9


def test_probabilities_are_calibrated_on_new_photos():
    random = np.random.default_rng(1)
    fit, _ = fitted(simulated([60] * 4, 3, random))
    fresh = simulated([2000] * 4, 1, random)
    probabilities = softmax(fit.head.scorer.scores(fresh.features), axis=1)
    assert probabilities.max(1).mean() == pytest.approx(recalls(fit, fresh).mean(), abs=0.04)


def test_a_separable_set_does_not_drive_the_temperature_to_zero():
    fit, score = fitted(simulated([5, 5], 1, np.random.default_rng(0), apart=100))
    assert score.value == 1
    assert softmax(fit.new_day.logits, axis=1).max(1).mean() < 0.97


def test_a_rare_class_does_not_flood_a_common_one_with_false_alarms():
    random = np.random.default_rng(2)
    fit, score = fitted(simulated([1000, 10], 1, random, apart=4))
    assert recalls(fit, simulated([2000, 2000], 1, random, apart=4)).min() > 0.93
    assert score.interval[1] - score.interval[0] > 0.1


def test_shuffled_labels_score_near_chance():
    random = np.random.default_rng(3)
    development = simulated([60, 30, 10], 3, random)
    scores = [
        fitted(replace(development, truth=random.permutation(development.truth)))[1].value for _ in range(20)
    ]
    assert np.mean(scores) == pytest.approx(1 / 3, abs=0.03)


def test_catching_reaches_its_recall_on_new_photos_at_a_cost():
    random = np.random.default_rng(4)
    development, fresh = (
        simulated([300, 300], 1, random, apart=1.5),
        simulated([4000, 4000], 1, random, apart=1.5),
    )
    plain, leaning = fitted(development)[0], fitted(development, {1: 0.95})[0]
    (catch,) = leaning.catches
    assert recalls(plain, fresh)[1] < 0.9
    assert recalls(leaning, fresh)[1] == pytest.approx(0.95, abs=0.025)
    assert catch.recall.value >= 0.95
    assert catch.false_alarms.value > catch.false_alarms_before.value
    assert catch.false_alarms.interval[0] < 1 - recalls(leaning, fresh)[0] < catch.false_alarms.interval[1]
    assert (catch.enough_examples, catch.photos_needed) == (True, 59)
    assert not fitted(simulated([300, 30], 1, random), {1: 0.95})[0].catches[0].enough_examples


def test_recalls_that_exclude_each_other_are_refused():
    development = simulated([100, 100], 1, np.random.default_rng(5), apart=1)
    with pytest.raises(SettingError, match="cannot all be reached"):
        fit_leans(fitted(development)[0].new_day.logits, development.truth, "classes", {0: 0.99, 1: 0.99})


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_groups_whole_and_hold_every_class(seed):
    random = np.random.default_rng(seed)
    development = simulated(random.integers(5, 30, 4).tolist(), random.integers(1, 6), random)
    folds = assign_folds(development.truth, development.groups, 5, seed)
    assert len(set(zip(development.groups, folds, strict=True))) == len(set(development.groups))
    assert all(development.truth[folds == fold].any(0).all() for fold in range(5))
