import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from tellapart.errors import DataError
from tellapart.learning.nearest import nearest, nearest_outside_fold, vote_shares

both_metrics = pytest.mark.parametrize("metric", ["l1", "l2"])


def distances(examples, queries, metric):
    return cdist(queries, examples, {"l1": "cityblock", "l2": "sqeuclidean"}[metric])


def in_order(table, k):
    return np.argsort(table, axis=1, kind="stable")[:, :k]


@both_metrics
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize(
    ("examples", "queries", "width"), [(1, 1, 1), (25, 3, 2), (4201, 131, 7), (90, 9, 191), (41, 6, 4099)]
)
def test_neighbours_are_exact_and_ties_go_to_the_earlier_example(metric, dtype, examples, queries, width):
    random = np.random.default_rng(width)
    known, asked = (random.choice([0, 3, 255], (count, width)).astype(dtype) for count in (examples, queries))
    if dtype == np.float32:
        known, asked = known % 4, asked % 4  # Small enough for float32 to sum exactly.
    known[examples // 2 :] = known[: examples - examples // 2]
    k = min(25, examples)
    assert np.array_equal(nearest(known, asked, k, metric), in_order(distances(known, asked, metric), k))


@both_metrics
def test_the_largest_distances_still_differ_by_one(metric):
    examples = np.full((3, 224 * 224 * 3), 255, np.uint8)
    examples[:, -1] = [1, 0, 2]
    assert nearest(examples, np.zeros_like(examples[:1]), 3, metric).tolist() == [[1, 0, 2]]


@both_metrics
def test_features_far_from_zero_keep_their_order(metric):
    points = (1000 + np.random.default_rng(0).normal(size=(220, 600))).astype(np.float32)[:, ::2]
    examples, queries = points[:200], points[200:]
    expected = in_order(distances(examples, queries, metric), 5)
    assert np.array_equal(nearest(examples, queries, 5, metric), expected)


@both_metrics
def test_no_neighbour_is_in_a_photos_own_fold(metric):
    random = np.random.default_rng(1)
    points, folds = random.integers(0, 3, (700, 5), np.uint8), random.choice([0, 2, 7], 700)
    table = np.where(folds[:, None] == folds, np.inf, distances(points, points, metric))
    assert np.array_equal(nearest_outside_fold(points, folds, 25, metric), in_order(table, 25))


def test_too_few_examples_are_refused_and_no_queries_are_fine():
    points = np.zeros((4, 3), np.uint8)
    assert nearest(points, points[:0], 3, "l1").shape == (0, 3)
    with pytest.raises(DataError, match="smaller k"):
        nearest_outside_fold(points, np.array([0, 0, 0, 1]), 3, "l1")
    with pytest.raises(ValueError, match="same width"):
        nearest(points, points[:, :2], 1, "l1")


def test_progress_reaches_its_total_and_can_interrupt():
    points, seen = np.zeros((500, 3), np.uint8), []
    nearest(points, points, 1, "l1", lambda _, done, total: seen.append(done / total))
    assert seen[0] < seen[-1] == 1

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        nearest(points, points, 1, "l1", interrupt)


def test_one_search_gives_scikit_learns_shares_for_every_k():
    random = np.random.default_rng(2)
    points, labels = random.normal(size=(500, 8)).astype(np.float32), random.integers(0, 4, 300)
    neighbours = nearest(points[:300], points[300:], 25, "l2")
    for k in (1, 7, 25):
        expected = KNeighborsClassifier(k).fit(points[:300], labels).predict_proba(points[300:])
        bonus = vote_shares(neighbours[:, :k], np.eye(4, dtype=bool)[labels]) - expected
        assert bonus.min() > -1e-6
        assert bonus.max() < 0.5 / k


@pytest.mark.parametrize(
    ("voters", "winner"),
    [([2, 1, 0], 2), ([0, 2, 1, 1, 2], 2), ([1, 0, 0, 2, 1], 1), ([0] * 12 + [1] * 13, 1)],
)
def test_a_tied_vote_goes_to_the_nearest_but_a_majority_wins(voters, winner):
    assert vote_shares(np.array([voters]), np.eye(3, dtype=bool)).argmax() == winner
