import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from shapes import SIZE, Counting, command, draw_set, stored, train

from tellapart.errors import StorageError
from tellapart.networks import cache as cache_module
from tellapart.networks.cache import Cache
from tellapart.photos import stamps
from tellapart.workflows import examining


def photos_read(source, out, **options):
    train(source, out, progress=(counting := Counting()), **options)
    return counting.read


def test_only_new_photos_are_computed(cold, tmp_path):
    source = draw_set(tmp_path / "set", 5, seed=2)
    assert photos_read(source, tmp_path / "out") == 15
    draw_set(source, 1, seed=3, prefix="new")
    assert photos_read(source, tmp_path / "out") == 3
    assert photos_read(source, tmp_path / "out", fit="pad") == 18


def test_a_moved_folder_recomputes_nothing_and_keeps_its_history(photos, tmp_path):
    train(shutil.copytree(photos, tmp_path / "here"), tmp_path / "out")
    sides = stored(tmp_path / "out", "side")
    moved = (tmp_path / "here").rename(tmp_path / "élsewhere")
    run = train(
        moved, (tmp_path / "out").rename(tmp_path / "moved"), progress=(counting := Counting()), seed=5
    )
    assert (counting.read, run.number, stored(tmp_path / "moved", "side")) == (0, 2, sides)


def test_ctrl_c_loses_nothing_that_was_finished(cold, new_photos, tmp_path):
    def interrupt(stage, done, total):
        if stage == "Reading new photos" and done == 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(new_photos, tmp_path / "out", progress=interrupt)
    assert photos_read(new_photos, tmp_path / "out") <= 24 - 10


def test_work_is_saved_as_it_goes(cold, monkeypatch):
    monkeypatch.setattr(cache_module, "_FLUSH_EVERY_S", -1)
    with Cache() as running, Cache() as other:
        running.put("key", b"value")
        assert other.get("key") == b"value"


def test_an_unchanged_file_is_not_hashed_again_and_a_changed_one_is(cold, tmp_path, monkeypatch):
    monkeypatch.setattr(stamps, "_SETTLED_AFTER_S", 0)
    source = draw_set(tmp_path / "set", 4, seed=4)
    train(source, tmp_path / "out")
    hashed, content_hash = [], examining.content_hash
    monkeypatch.setattr(examining, "content_hash", lambda s: hashed.append(s.locator) or content_hash(s))

    changed = source / "circle/0.png"
    before, data = changed.stat(), changed.read_bytes()
    (tmp_path / "edited").write_bytes(data[:-1] + b"\0")
    (tmp_path / "edited").replace(changed)
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    train(source, tmp_path / "out")
    assert set(hashed) == {"circle/0.png"}


def test_two_processes_share_one_cache(cold, photos, tmp_path):
    def run(out):
        return command("train", photos, "--out", tmp_path / out, "--size", SIZE, "--json")

    with ThreadPoolExecutor() as pool:
        first, second = (json.loads(result.stdout) for result in pool.map(run, "ab"))
    assert first["validation"] == second["validation"]
    assert photos_read(photos, tmp_path / "c") == 0


def test_the_size_cap_drops_what_was_used_longest_ago(cold, monkeypatch):
    monkeypatch.setenv("TELLAPART_CACHE_GB", "0.001")
    for hour, name in enumerate("abc"):
        monkeypatch.setattr(cache_module.time, "time", lambda hour=hour: hour * 3600)
        with Cache() as cache:
            cache.get("a")
            cache.put(name, bytes(400_000))
            cache.get("a")
    with Cache() as cache:
        assert [name for name in "abc" if cache.get(name)] == ["a", "c"]


def test_a_damaged_cache_says_what_to_do(cold):
    cold.mkdir()
    (cold / "cache-1.db").write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match="delete that file"):
        Cache()
