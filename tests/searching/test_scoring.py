import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tellapart.searching.boxes import Detections, Marked, jittered
from tellapart.searching.scoring import Outcomes, score_search
from tellapart.searching.thresholds import best_threshold


def simulated(seed, pictures=25):
    """Crowded pictures, some empty, with duplicates, wrong labels, misses and crowds."""
    rng, found, marked = np.random.default_rng(seed), [], []
    for _ in range(pictures):
        count = rng.integers(0, 8)
        corners = rng.uniform(0, 100, (count, 2))
        boxes, labels = (
            np.hstack([corners, corners + rng.uniform(15, 60, (count, 2))]),
            rng.integers(0, 2, count),
        )
        marked.append(Marked(boxes, labels, rng.random(count) < 0.1))
        rows = rng.integers(0, max(count, 1), 2 * count)
        near = jittered(boxes[rows], 0.12, (200, 200), rng)
        found.append(Detections(near, labels[rows] ^ (rng.random(len(rows)) < 0.1), rng.random(len(rows))))
    return found, marked


def by_pycocotools(found, marked):
    def entries(pictures):
        for image, picture in enumerate(pictures):
            for row, (left, top, right, bottom) in enumerate(picture.boxes):
                bbox = [left, top, right - left, bottom - top]
                yield picture, row, {"image_id": image, "category_id": picture.labels[row], "bbox": bbox}

    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": image} for image in range(len(marked))],
        "categories": [{"id": 0}, {"id": 1}],
        "annotations": [
            entry | {"id": number, "area": 1, "iscrowd": int(picture.ignored[row])}
            for number, (picture, row, entry) in enumerate(entries(marked), 1)
        ],
    }
    truth.createIndex()
    results = [entry | {"score": picture.probabilities[row]} for picture, row, entry in entries(found)]
    evaluation = COCOeval(truth, truth.loadRes(results), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    return evaluation.eval["precision"][0, :, :, 0, -1].mean(0)


def scored(found, marked, threshold, groups=None):
    return score_search(
        found,
        marked,
        classes=["a", "b"],
        thresholds=np.full(2, threshold),
        groups=np.arange(len(marked)) if groups is None else groups,
        measured_on="test",
    )


@pytest.mark.parametrize("seed", range(4))
def test_ap50_agrees_with_pycocotools(seed):
    found, marked = simulated(seed)
    score = scored(found, marked, 0.3)
    passing = by_pycocotools([picture.at_least(0.3) for picture in found], marked)
    assert 0.1 < score.ap50 < 0.9
    assert score.ap50 == pytest.approx(passing.mean())
    assert [one.ap50 for one in score.classes] == pytest.approx(passing)
    assert [one.ap50_without_threshold for one in score.classes] == pytest.approx(
        by_pycocotools(found, marked)
    )


def test_counts_by_hand():
    box, far = [0.0, 0, 10, 10], [50.0, 50, 60, 60]
    marked = [Marked(np.array([box, far]), np.zeros(2, int), np.zeros(2, bool))] * 2
    twice = Detections(np.array([box, box, far]), np.zeros(3, int), np.array([0.9, 0.8, 0.1]))
    score = scored([twice, Detections.joined([])], marked, 0.5)
    assert (score.precision, score.recall, score.count_error) == (0.5, 0.25, 1)
    assert [one.label for one in score.classes] == ["a"]


def test_repeating_pictures_within_their_groups_does_not_narrow_the_interval():
    found, marked = simulated(0)
    once, alone, grouped = (
        np.ptp(scored(found * times, marked * times, 0.1, groups).interval)
        for times, groups in ((1, None), (6, None), (6, np.tile(np.arange(25), 6)))
    )
    assert alone < 0.6 * once
    assert grouped > 0.7 * once


def test_a_perfect_score_on_few_boxes_still_has_an_interval():
    _, marked = simulated(0, pictures=5)
    score = scored(
        [Detections(one.boxes, one.labels, np.ones(len(one.labels))) for one in marked], marked, 0.5
    )
    assert score.ap50 == 1
    assert score.interval[0] < 0.9


def test_the_threshold_falls_between_false_alarms_and_objects_unless_a_recall_needs_less():
    outcomes = Outcomes(
        probabilities=np.repeat([0.9, 0.4, 0.2], [19, 20, 1]),
        right=np.repeat([True, False, True], [19, 20, 1]),
        pictures=np.zeros(40, int),
        boxes=np.array([20]),
    )
    assert 0.45 < best_threshold(outcomes) < 0.85
    assert best_threshold(outcomes, recall=1) == 0.2
