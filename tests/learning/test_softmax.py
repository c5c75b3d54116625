import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tellapart.learning.softmax import PENALTIES, PixelSoftmax
from tellapart.records.arrays import FeatureRows


def drawn(count, width):
    """Three unequal classes that overlap, under a changing brightness."""
    random = np.random.default_rng(0)
    labels = random.choice(3, count, p=[0.6, 0.3, 0.1])
    pixels = random.normal(0, 40 / width**0.5, (3, width))[labels] + random.normal(128, 25, (count, width))
    pixels += random.normal(0, 20, (count, 1))
    return pixels.clip(0, 255).astype(np.uint8), labels, random.choice([0.2, 1.0], count)


def reference(pixels, labels, weights, penalty):
    """scikit-learn's fit, with the same scale and balance."""
    centred = pixels - pixels.mean(0)
    points = centred / np.sqrt((centred**2).sum(1).mean())
    totals = np.bincount(labels, weights)
    balanced = weights * weights.sum() / len(totals) / totals[labels]
    fitted = LogisticRegression(C=1 / penalty, tol=1e-8, max_iter=2000).fit(points, labels, balanced)
    return fitted.predict_proba(points)


@pytest.mark.parametrize(("count", "width", "penalty"), [(600, 48, 0.1), (60, 4200, 1.0), (90, 192, 0.01)])
def test_classes_agree_with_scikit_learn(count, width, penalty):
    pixels, labels, weights = drawn(count, width)
    softmax = PixelSoftmax(FeatureRows.of(pixels), np.eye(3, dtype=bool)[labels], weights, "classes")
    odds = np.exp(softmax.fit(np.arange(count), penalty).scores(FeatureRows.of(pixels)))
    expected = reference(pixels, labels, weights, penalty)
    assert expected.std(0).min() > 0.05
    assert np.allclose(odds / odds.sum(1, keepdims=True), expected, atol=0.01)


def test_tags_agree_with_scikit_learn():
    pixels, labels, weights = drawn(300, 48)
    truth = np.column_stack([labels > 0, labels == 2])
    linear = PixelSoftmax(FeatureRows.of(pixels), truth, weights, "tags").fit(np.arange(300), 0.1)
    expected = np.column_stack([reference(pixels, tag.astype(int), weights, 0.1)[:, 1] for tag in truth.T])
    assert np.allclose(1 / (1 + np.exp(-linear.scores(FeatureRows.of(pixels)))), expected, atol=0.01)


def test_held_out_logits_are_a_fit_that_never_saw_the_folds_labels():
    pixels, labels, weights = drawn(200, 48)
    features, folds = FeatureRows(pixels, np.arange(200)[::-1]), np.arange(200) % 4
    truth = np.eye(3, dtype=bool)[labels[::-1]]
    softmax = PixelSoftmax(features, truth, weights, "classes")
    logits = softmax.held_out(folds, 1.0)[folds == 0]
    refitted = softmax.fit(np.flatnonzero(folds != 0), 1.0)
    assert np.allclose(logits, refitted.scores(features.subset(folds == 0)), atol=1e-3)

    relabelled = np.where((folds == 0)[:, None], np.roll(truth, 1, axis=1), truth)
    again = PixelSoftmax(features, relabelled, weights, "classes").held_out(folds, 1.0)
    assert np.array_equal(again[folds == 0], logits)


@pytest.mark.parametrize("task", ["classes", "tags"])
@pytest.mark.parametrize("blank", [False, True])
def test_blank_photos_and_a_class_in_one_fold_give_finite_logits(task, blank):
    pixels, labels, weights = drawn(60, 12)
    softmax = PixelSoftmax(FeatureRows.of(pixels * (not blank)), np.eye(3, dtype=bool)[labels], weights, task)
    folds = np.where(labels == 2, 0, np.arange(60) % 3)
    for penalty in PENALTIES:
        logits = softmax.held_out(folds, penalty)
        assert np.isfinite(logits).all()
        assert (logits[folds == 0].argmax(1) != 2).all()


def test_a_large_set_loses_little_with_its_faint_directions():
    pixels, labels, weights = drawn(2500, 300)
    softmax = PixelSoftmax(FeatureRows.of(pixels), np.eye(3, dtype=bool)[labels], weights, "classes")
    answers = softmax.fit(np.arange(2500), 1.0).scores(FeatureRows.of(pixels)).argmax(1)
    assert np.mean(answers == reference(pixels, labels, weights, 1.0).argmax(1)) > 0.9
