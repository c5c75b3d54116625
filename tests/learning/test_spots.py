import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tellapart.learning.blending import balanced, even_sample, fit_says
from tellapart.learning.spots import Spots, fit_templates

CLASSES, SPOTS, WIDTH = 3, 12, 16


def planted(truth, random):
    """Each label moves one of a photo's spots along its own axis."""
    patches = random.standard_normal((len(truth), SPOTS, WIDTH)).astype(np.float32)
    for photo, column in zip(*np.nonzero(truth), strict=True):
        patches[photo, (photo + column) % SPOTS, column] += 6
    return Spots(patches, np.full((len(truth), SPOTS), 1 / SPOTS, np.float32))


def labels(count, task, random):
    return (
        random.random((count, CLASSES)) < 0.3
        if task == "tags"
        else np.eye(CLASSES, dtype=bool)[np.arange(count) % CLASSES]
    )


@pytest.mark.parametrize("task", ["classes", "tags"])
def test_one_telling_spot_is_found_where_the_mean_loses_it(task):
    random = np.random.default_rng(0)
    truth, new_truth = labels(150, task, random), labels(300, task, random)
    templates, _ = fit_templates(planted(truth, random), truth, np.ones(len(truth)), task)
    new = planted(new_truth, random)
    scores, shares = templates.pooled(new)
    assert (
        roc_auc_score(new_truth, scores)
        > 0.97
        > 0.92
        > roc_auc_score(new_truth, new.patches.mean(1)[:, :CLASSES])
    )
    photos, columns = np.nonzero(new_truth)
    assert np.mean(shares[columns, photos].argmax(1) == (photos + columns) % SPOTS) > 0.95


@pytest.mark.parametrize("task", ["classes", "tags"])
@pytest.mark.parametrize("seed", range(5))
def test_a_second_head_gets_a_say_only_if_it_knows_something(task, seed):
    random = np.random.default_rng(seed)
    truth = labels(300, task, random)
    first, noise, better = (truth * skill + random.standard_normal(truth.shape) for skill in (1, 0, 3))
    counts = balanced(truth, np.ones(len(truth)), task)
    _, alone = fit_says([first], [1], truth, counts, task)
    (kept, *useless), error = fit_says([first, noise, -better], [1, 0, 0], truth, counts, task)
    assert max(useless) < kept / 3
    assert error > 0.97 * alone
    (weak, strong), _ = fit_says([first, better], [0.5, 0.5], truth, counts, task)
    assert strong > 2 * weak > 0


def test_a_sample_keeps_a_rare_class_whole():
    truth = np.eye(2, dtype=bool)[(np.arange(5000) % 100 == 0).astype(int)]
    rows = even_sample(truth, np.arange(len(truth)), 400)
    assert truth[rows].sum(0).tolist() == [350, 50]
