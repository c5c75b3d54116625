import sqlite3
from contextlib import closing

import numpy as np
import onnx
import pytest
from jobs.archives import Stopped, draw_archive, stop_at
from shapes import train

import tellapart
from tellapart.models import running
from tellapart.networks import cache as cache_module
from tellapart.networks.cache import Cache

ENTRY_BYTES = 28_500

DATABASE = "cache-1.db"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return draw_archive(tmp_path_factory.mktemp("archive"), 40)


@pytest.fixture
def decoded(monkeypatch):
    files, decode = [], running.decode_for
    monkeypatch.setattr(running, "decode_for", lambda s, recipe: files.append(s.file) or decode(s, recipe))
    return files


def test_after_a_retrain_no_photo_is_read_and_the_answers_are_the_same(
    model, archive, new_photos, cold, decoded, tmp_path
):
    model.predict(archive)
    train(new_photos, tmp_path / "again")
    retrained = tellapart.load(tmp_path / "again")
    decoded.clear()
    cached = retrained.predict(archive, exif=True)
    assert not decoded
    assert list(cached) == [retrained.predict(prediction.path, exif=True)[0] for prediction in cached]

    train(new_photos, tmp_path / "padded", fit="pad")
    decoded.clear()
    tellapart.predict(tmp_path / "padded", archive)
    assert len(decoded) == 40


def test_an_edited_model_file_shares_no_features_with_its_original(model, new_photos, cold, tmp_path):
    edited = onnx.load_model_from_string(model.file)
    for tensor in [tensor for tensor in edited.graph.initializer if np.prod(tensor.dims) > 400_000][:6]:
        tensor.raw_data = bytes(len(tensor.raw_data))
    onnx.save(edited, tmp_path / "pruned.onnx")
    (tmp_path / "whole.onnx").write_bytes(model.file)
    for file in (tmp_path / "pruned.onnx", tmp_path / "whole.onnx"):
        scored = tellapart.evaluate(file, new_photos).predictions[0]
        (alone,) = tellapart.predict(file, scored.path)
        assert scored.probabilities == pytest.approx(alone.probabilities, abs=1e-4)


def test_an_archive_larger_than_the_cap_keeps_to_it_and_is_partly_reused(
    model, archive, cold, decoded, tmp_path, monkeypatch
):
    cap = 22 * ENTRY_BYTES
    monkeypatch.setenv("TELLAPART_CACHE_GB", str(cap / 1e9))
    monkeypatch.setattr(cache_module, "_FLUSH_EVERY_S", -1)
    with Cache() as cache:  # Full of something else.
        for number in range(20):
            cache.put(str(number), bytes(ENTRY_BYTES))
    with pytest.raises(Stopped):
        tellapart.predict(model, archive, csv=tmp_path / "answers.csv", progress=stop_at(20))
    tellapart.predict(model, archive, csv=tmp_path / "answers.csv")
    for _ in range(2):
        decoded.clear()
        model.predict(archive)
        assert len(decoded) <= 40 - 15
    assert (cold / DATABASE).stat().st_size <= 1.1 * cap  # The file never shrinks, so this was its largest.


@pytest.mark.parametrize("fault", ["not a folder", "damaged", "locked"])
def test_a_cache_that_cannot_be_used_stops_nothing(model, archive, cold, fault, monkeypatch):
    monkeypatch.setattr(cache_module, "_SHORT_WAIT_S", 0)
    monkeypatch.setattr(cache_module, "_FLUSH_EVERY_S", -1)
    if fault == "not a folder":
        cold.touch()
    else:
        Cache().close()
    if fault == "damaged":
        (cold / DATABASE).write_bytes(b"not a database" * 100)
    with closing(sqlite3.connect(cold / DATABASE if fault == "locked" else ":memory:")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert [bool(p.label) for p in model.predict(archive / "card 0")] == [True] * 20


def test_a_few_photos_leave_the_cache_alone(model, archive, cold):
    assert model.predict(archive / "card 0/0.png")[0].label == "circle"
    assert not cold.exists()


@pytest.mark.parametrize("options", [{"model": "pixel-knn", "size": 16}, {"set": {"head": "knn"}}])
def test_neighbours_found_many_at_a_time_give_the_files_answers(archive, new_photos, tmp_path, options):
    train(new_photos, tmp_path / "voting", **options)
    (tmp_path / "broken.png").write_text("no")
    voting = tellapart.load(tmp_path / "voting")
    for _ in range(2):  # The second time from the cache, where there is a network.
        for together in voting.predict([tmp_path / "broken.png", archive / "card 0"]):
            (alone,) = voting.predict(together.path)
            assert (together.label, together.status) == (alone.label, alone.status)
            assert together.probabilities == pytest.approx(alone.probabilities, abs=1e-5)
