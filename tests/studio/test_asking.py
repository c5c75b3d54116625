import numpy as np

from tellapart.learning.asking import Guide
from tellapart.learning.outlines import clusters, outlines
from tellapart.project.lottery import drawn
from tellapart.records.arrays import FeatureRows


def blobs(sizes, seed):
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    features = random.normal(size=(len(sizes), 60))[labels] + 0.8 * random.normal(size=(len(labels), 60))
    return outlines(FeatureRows.of(features.astype(np.float32)), np.ones(60), np.arange(len(labels))), labels


def test_questions_find_rare_classes_sooner_than_random_labels_do():
    found, by_chance = [], []
    for seed in range(5):
        points, labels = blobs([150, 100, 15, 15, 15, 15], seed)
        asked = []
        while len(asked) < 16:
            guide = Guide(points[asked], np.eye(6, dtype=bool)[labels[asked]], "classes")
            asked += guide.choose(points, np.setdiff1d(np.arange(len(labels)), asked), np.empty(0, int), 4)
        assert len(set(asked)) == 16
        found.append(len(set(labels[asked])))
        by_chance.append(len(set(np.random.default_rng(seed).permutation(labels)[:16])))
    assert np.mean(found) > np.mean(by_chance) + 0.9


def test_clusters_hold_every_photo_once_and_keep_kinds_apart():
    points, labels = blobs([40, 30, 30], 0)
    parts = clusters(points, np.arange(100))
    assert sorted(np.concatenate(parts)) == list(range(100))
    assert all(len(set(labels[rows])) <= 1 for rows in parts)


def test_the_draw_stays_fair_when_the_hard_photos_were_labelled_first():
    random, shares = np.random.default_rng(0), []
    for _ in range(200):
        contents = [random.bytes(8).hex() for _ in range(200)]
        hard = set(contents[:60])
        decided = hard | set(sorted(set(contents) - hard)[:30])
        sample = drawn(contents, decided)
        shares.append(len(hard.intersection(sample)) / len(sample))
    assert abs(np.mean(shares) - 0.3) < 0.03
