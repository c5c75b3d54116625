import numpy as np
from scipy.cluster.hierarchy import linkage

from tellapart.learning.lookalikes import look_alike_pairs, ward_merges
from tellapart.learning.neighbours import nearest_rows
from tellapart.records.arrays import FeatureRows


def clustered(count):
    random, shoots = np.random.default_rng(0), np.arange(count) // 5
    points = random.normal(size=(count // 5, 32))[shoots] + 0.1 * random.normal(size=(count, 32))
    return points.astype(np.float32), shoots


def test_ward_agrees_with_scipy_and_counts_a_group_by_its_size():
    random = np.random.default_rng(0)
    points, sizes = random.normal(size=(80, 6)), random.integers(1, 4, 80)
    heights = linkage(np.repeat(points, sizes, axis=0), "ward")[-79:, 2]
    assert np.allclose(np.sort(ward_merges(points, sizes)[1]), heights**2 / 2)


def test_a_set_too_large_for_one_block_still_finds_its_shoots():
    points, shoots = clustered(6000)
    pairs = look_alike_pairs(FeatureRows.of(points), slice(None), np.arange(6000))
    assert len(pairs) == 4800
    assert np.mean(shoots[pairs[:, 0]] == shoots[pairs[:, 1]]) > 0.95


def test_a_large_search_finds_close_rows_once_each():
    points, shoots = clustered(6000)
    nearest = nearest_rows(points / np.linalg.norm(points, axis=1, keepdims=True), 8)
    assert all(len({row, *others}) == 9 for row, others in enumerate(nearest.tolist()))
    assert (shoots[nearest] == shoots[:, None]).sum(1).mean() > 3.9
