import numpy as np
import pytest
from sklearn import linear_model

from tellapart.learning.ridge import PENALTY, Ridge
from tellapart.records.arrays import FeatureRows


def problem(photos, width, seed=0):
    random = np.random.default_rng(seed)
    labels = random.choice(3, photos, p=[0.6, 0.3, 0.1])
    features = random.normal(5, 1, (photos, width)) * random.uniform(0.1, 3, width) + labels[:, None] * 0.3
    return features.astype(np.float32), np.eye(3, dtype=bool)[labels], random.uniform(0.3, 1, width), random


@pytest.mark.parametrize(("photos", "width", "groups"), [(40, 100, 12), (90, 20, 30), (5000, 8, 3)])
def test_held_out_scores_equal_a_refit_without_the_group(photos, width, groups):
    features, truth, emphasis, random = problem(photos, width)
    group, weights = random.integers(groups, size=photos), random.choice([0.2, 1], photos)
    ridge = Ridge(FeatureRows.of(features), truth, emphasis, weights)

    centred = features - np.average(features, axis=0, weights=weights)
    inputs = (
        centred / np.average(centred**2, axis=0, weights=weights) ** 0.5 * emphasis / np.linalg.norm(emphasis)
    )

    def refit(rows):
        model = linear_model.Ridge(PENALTY).fit(inputs[rows], truth[rows], weights[rows])
        return model.predict(inputs) - np.average(truth[rows], axis=0, weights=weights[rows])

    held_out = ridge.held_out(group)
    for number in np.unique(group):
        assert held_out[group == number] == pytest.approx(refit(group != number)[group == number], abs=2e-4)
    assert ridge.linear.scores(FeatureRows.of(features)) == pytest.approx(refit(slice(None)), abs=2e-4)


def test_a_feature_that_never_varies_is_ignored():
    features, truth, emphasis, _ = problem(30, 10)
    features[:, 0] = 7.3
    linear = Ridge(FeatureRows.of(features), truth, emphasis, np.ones(30)).linear
    assert np.isfinite(linear.weights).all()
    assert not linear.weights[0].any()
