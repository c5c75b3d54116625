import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from tellapart.learning.intervals import Dependence, rate
from tellapart.learning.scoring import score
from tellapart.records.runs import Answers


def alone(photos):
    return Dependence(groups=np.arange(photos), known=np.arange(photos), cross_validated=False)


def scored(truth, probabilities, task, **slice_by):
    answers = Answers(
        paths=(), truth=truth, probabilities=probabilities, unfamiliar=np.arange(len(truth)) % 10 == 0
    )
    names = list("abcdefg")[: truth.shape[1]]
    return score(
        answers,
        alone(len(truth)),
        task=task,
        classes=names,
        accept_at=0.9,
        measured_on="test",
        slice_by=slice_by,
    )


@pytest.mark.parametrize("seed", range(5))
def test_class_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    labels = random.choice(7, 300, p=np.arange(1, 8) / 28)
    truth = np.eye(7, dtype=bool)[labels]
    probabilities = softmax(random.normal(size=truth.shape) * 2 + 3 * truth, axis=1)
    predicted, confidence = probabilities.argmax(1), probabilities.max(1)
    ours = scored(truth, probabilities, "classes", half=["x", None] * 150)

    assert 0.3 < ours.balanced_accuracy < 0.8
    assert ours.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(labels, predicted))
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(labels, predicted))
    assert ours.baseline_accuracy == pytest.approx(np.bincount(labels).max() / 300)
    assert ours.log_loss == pytest.approx(metrics.log_loss(labels, probabilities))
    for k in (2, 3, 5):
        assert ours.top_k_accuracy[k] == pytest.approx(
            metrics.top_k_accuracy_score(labels, probabilities, k=k)
        )
    assert [c.recall for c in ours.classes] == pytest.approx(
        metrics.recall_score(labels, predicted, average=None)
    )
    assert [c.precision for c in ours.classes] == pytest.approx(
        metrics.precision_score(labels, predicted, average=None)
    )
    assert [cell.photos for cell in ours.confusion] == [
        n for n in metrics.confusion_matrix(labels, predicted).flat if n
    ]
    accuracies, claims = calibration_curve(labels == predicted, confidence, n_bins=10)
    assert [b.accuracy for b in ours.reliability] == pytest.approx(accuracies)
    sizes = [b.photos for b in ours.reliability]
    assert ours.calibration_error == pytest.approx(np.average(abs(accuracies - claims), weights=sizes))
    accepted = (confidence >= 0.9) & (np.arange(300) % 10 > 0)
    assert ours.acceptance.accepted == pytest.approx(accepted.mean())
    assert ours.acceptance.accepted_right.value == pytest.approx((labels == predicted)[accepted].mean())
    assert [s.value for s in ours.slices] == ["x", "(none)"]
    assert ours.slices[0].score == pytest.approx(metrics.balanced_accuracy_score(labels[::2], predicted[::2]))


@pytest.mark.parametrize("seed", range(5))
def test_tag_scores_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.random((200, 4)) < [0.5, 0.3, 0.1, 0.05]
    probabilities = (
        expit(random.normal(size=truth.shape) * 2 + 3 * truth - 2).round(1).clip(0.01, 0.99)
    )  # With ties.
    ours = scored(truth, probabilities, "tags")

    expected = metrics.average_precision_score(truth, probabilities, average=None)
    assert [tag.average_precision for tag in ours.tags] == pytest.approx(expected)
    assert ours.mean_average_precision == pytest.approx(expected.mean())
    assert [tag.f1 for tag in ours.tags] == pytest.approx(
        metrics.f1_score(truth, probabilities >= 0.5, average=None)
    )
    assert ours.mean_f1 == pytest.approx(metrics.f1_score(truth, probabilities >= 0.5, average="macro"))
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(truth, probabilities >= 0.5))


@pytest.mark.parametrize("right", [0, 1, 17, 39, 40])
def test_independent_photos_get_about_the_exact_binomial_interval(right):
    expected = binomtest(right, 40).proportion_ci()
    assert rate(np.arange(40) < right, alone(40)).interval == pytest.approx(tuple(expected), abs=0.004)


def test_a_perfect_score_on_a_few_shoots_is_less_sure_than_on_separate_photos():
    shoots = Dependence(groups=np.arange(300) // 50, known=np.arange(300) // 50, cross_validated=False)
    assert rate(np.ones(300), shoots).interval[0] < 0.85 < 0.98 < rate(np.ones(300), alone(300)).interval[0]


def test_tag_intervals_cover_the_truth():
    def sample(photos, seed):
        random = np.random.default_rng(seed)
        truth = random.random((photos, 3)) < [0.4, 0.2, 0.1]
        return scored(truth, expit(random.normal(size=truth.shape) * 1.5 + 4 * truth - 2.5), "tags")

    true, samples = sample(100_000, 0), [sample(100, seed) for seed in range(1, 101)]
    assert np.mean([s.interval[0] <= true.value <= s.interval[1] for s in samples]) >= 0.9
    assert np.mean([s.mean_f1_interval[0] <= true.mean_f1 <= s.mean_f1_interval[1] for s in samples]) >= 0.9
