import gc
import sys

import numpy as np
import pytest
from shapes import train

import tellapart
from tellapart.errors import DataError
from tellapart.networks import feature_matrix
from tellapart.records.arrays import FeatureRows
from tellapart.workflows import preparing


def test_a_job_keeps_nothing_for_each_photo(model, tmp_path):
    """Empty files go the same way as photos, but for the network."""
    for number in range(6000):
        (folder := tmp_path / "archive" / str(number // 500)).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.jpg").touch()
    before, held = sys.getallocatedblocks(), {}

    def measure(stage, done, total):
        if stage == "Predicting" and done in (1200, 4700):
            gc.collect()
            held[done] = sys.getallocatedblocks() - before

    tellapart.predict(model, tmp_path / "archive", jsonl=tmp_path / "answers.jsonl", progress=measure)
    assert held[4700] - held[1200] < 2000
    assert held[1200] < 20_000  # One window of photos, and not the whole listing.


def test_a_matrix_on_disk_reads_as_one_in_memory(tmp_path, monkeypatch):
    monkeypatch.setenv("TELLAPART_CACHE", str(tmp_path))
    monkeypatch.setattr(feature_matrix, "_MOST_BYTES_IN_MEMORY", 0)
    values = np.random.default_rng(0).standard_normal((9, 7), np.float32)
    matrix, rows = feature_matrix.empty_matrix(9, 7, "<f4"), np.array([8, 0, 3, 3])
    for row, value in enumerate(values):
        matrix[row] = value
    assert isinstance(matrix, np.memmap)
    assert np.array_equal(matrix, values)
    assert np.array_equal(matrix[2:][rows[1:], :], values[2:][rows[1:], :])
    for columns in (slice(None), slice(2, 5)):
        assert np.array_equal(FeatureRows(matrix, rows).copy(columns), values[rows, columns])


def test_features_and_logits_on_disk_give_the_same_model(new_photos, tmp_path, monkeypatch):
    in_memory = train(new_photos, tmp_path / "memory")
    monkeypatch.setattr(feature_matrix, "_MOST_BYTES_SELDOM_READ", 0)
    monkeypatch.setattr(feature_matrix, "_MOST_BYTES_IN_MEMORY", 0)
    assert train(new_photos, tmp_path / "disk").validation == in_memory.validation
    assert (tmp_path / "disk/model.onnx").read_bytes() == (tmp_path / "memory/model.onnx").read_bytes()


def test_a_set_too_large_to_keep_is_refused_before_any_work(new_photos, tmp_path, monkeypatch):
    monkeypatch.setattr(preparing, "_MOST_LOGITS", 50)
    with pytest.raises(DataError, match="over the limit of 50"):
        train(new_photos, tmp_path / "out")
