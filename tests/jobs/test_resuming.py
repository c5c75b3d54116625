import json
import os
import shutil
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import pytest
from jobs.archives import Stopped, draw_archive, rows_of, stop_at
from PIL import Image
from PIL.ExifTags import Base
from shapes import command, train

import tellapart
from tellapart.errors import DataError, StorageError
from tellapart.photos import walking
from tellapart.photos.names import natural_key


@pytest.fixture
def archive(tmp_path):
    return draw_archive(tmp_path / "archive", 12)


def stopped(model, archive, after=6, **options):
    with pytest.raises(Stopped):
        tellapart.predict(model, archive, progress=stop_at(after), **options)


def afresh(model, archive, table, **options):
    other = table.with_stem("afresh")
    tellapart.predict(model, archive, **{table.suffix[1:]: other}, **options)
    return other.read_bytes()


def test_a_killed_job_goes_on_with_no_row_lost_or_doubled(model, tmp_path):
    archive, table = draw_archive(tmp_path / "archive", 300), tmp_path / "answers.csv"
    time.sleep(2)  # For the files to settle.
    arguments = ("predict", model.path, archive, "--csv", table, "--sort-into", tmp_path / "sorted")
    # It prints one line and waits, so that it is killed at a known place however fast the machine is.
    program = """
import sys, time, tellapart
def progress(stage, done, total):
    if stage == "Predicting" and done in (100, 150):
        time.sleep(0.6) if done == 100 else (print(flush=True), input())
tellapart.predict(*sys.argv[2:4], csv=sys.argv[5], sort_into=sys.argv[7], progress=progress)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, *map(str, arguments)], **pipes) as process:
        process.stdout.readline()
        assert len(rows_of(table)) == 150
        with pytest.raises(StorageError, match="Another tellapart"):
            tellapart.predict(model, archive, csv=table)
        assert len(rows_of(table)) == 150
        process.kill()
    with table.open("ab") as file:
        file.write(b'"half of a\nrow')

    shown = command(*arguments).stdout
    assert 100 <= int(shown.partition("had answered ")[2].partition(".")[0]) <= 150
    assert table.read_bytes() == afresh(model, archive, table)
    assert sorted(file.name for file in (tmp_path / "sorted").rglob("*.png")) == sorted(
        file.name for file in archive.rglob("*.png")
    )
    assert not (tmp_path / "answers.csv.unfinished").exists()


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_photos_may_come_go_and_change_in_between(model, archive, tmp_path, form):
    table, card = tmp_path / f"answers.{form}", archive / "card 0"
    if os.name != "nt":
        (card / "4.png").rename(card / '4\n,".png')
    stopped(model, archive, **{form: table})
    (card / "0.png").rename(card / "1-new.png")
    before = (card / "2.png").stat()
    shutil.copyfile(card / "6.png", card / "2.png")
    os.utime(card / "2.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    (card / "8.png").write_text("broken")

    job = tellapart.predict(model, archive, **{form: table})
    assert (job.resumed, job.photos, job.counts["unreadable"]) == (3, 12, 1)
    assert table.read_bytes() == afresh(model, archive, table)
    assert [row["path"] for row in rows_of(table)] == [p.path for p in model.predict(archive)]


def test_it_never_goes_on_from_another_model_or_other_options(model, archive, new_photos, tmp_path):
    table = tmp_path / "answers.csv"
    train(new_photos, tmp_path / "other")
    for other, options in ((tmp_path / "other", {}), (model, {"top": 2}), (model, {"exif": True})):
        stopped(model, archive, csv=table)
        job = tellapart.predict(other, archive, csv=table, **options)
        assert (job.resumed, len(job.notes)) == (0, 1)
        assert table.read_bytes() == afresh(other, archive, table, **options)


def test_a_slip_in_the_options_does_not_cost_the_work_so_far(model, archive, tmp_path):
    stopped(model, archive, csv=tmp_path / "answers.csv")
    stopped(model, archive, 2, csv=tmp_path / "answers.csv", top=2)
    assert tellapart.predict(model, archive, csv=tmp_path / "answers.csv").resumed == 6


def test_a_finished_or_foreign_table_stays_whole_until_the_new_one_is(model, archive, tmp_path):
    table = tmp_path / "answers.csv"
    tellapart.predict(model, archive, csv=table)
    finished = table.read_bytes()
    stopped(model, archive, csv=table)
    assert table.read_bytes() == finished

    table.unlink()
    stopped(model, archive, 7, csv=table)
    stopped(model, archive, 8, csv=table)
    assert len(rows_of(table)) == 8
    table.write_text("my own notes\n" * 1000)
    stopped(model, archive, 9, csv=table)
    assert table.read_text() == "my own notes\n" * 1000

    assert tellapart.predict(model, archive, csv=table).resumed == 9
    assert table.read_bytes() == finished
    assert tellapart.predict(model, archive, csv=table).resumed == 0
    assert {path.name for path in tmp_path.iterdir()} == {"archive", "answers.csv"}


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_a_drive_that_goes_away_stops_the_job(model, tmp_path, mount_point_stays):
    archive = draw_archive(tmp_path / "archive", 200)

    def unplug(stage, done, total):
        if (stage, done) == ("Predicting", 1):
            archive.rename(tmp_path / "away")
            if mount_point_stays:
                archive.mkdir()

    with pytest.raises(DataError, match="has gone"):
        tellapart.predict(model, archive, csv=tmp_path / "answers.csv", progress=unplug)
    assert "unreadable" not in {row["status"] for row in rows_of(tmp_path / "answers.csv")}


def test_a_caller_may_empty_the_folders_as_the_answers_come(model, tmp_path):
    cards = sorted(draw_archive(tmp_path / "archive", 2).iterdir())
    answers = model.stream([*cards, *[Image.new("RGB", (8, 8))] * 4 * os.cpu_count()])
    assert len([Path(answer.path).unlink() for answer in answers if answer.path]) == 2


def test_time_and_camera_come_only_on_request(model, archive, tmp_path):
    exif = Image.Exif()
    exif.update({Base.Make: "=Trap", Base.Model: "7", Base.DateTimeOriginal: "2024:05:06 07:08:09"})
    Image.open(archive / "card 0/0.png").save(photo := tmp_path / "trap.jpg", exif=exif)
    assert model.predict(photo)[0].camera is None
    assert model.predict(photo, exif=True)[0].taken_at == datetime(2024, 5, 6, 7, 8, 9)
    row = json.loads(command("predict", model.path, photo, "--exif", "--jsonl", "-").stdout)
    assert (row["taken_at"], row["camera"], row["label"]) == ("2024-05-06 07:08:09", "=Trap 7", "circle")


def test_a_folder_that_is_sorted_in_runs_keeps_the_natural_order(tmp_path, monkeypatch):
    monkeypatch.setattr(walking, "_NAMES_SORTED_AT_ONCE", 7)
    names = [f"{'aB'[number % 2]}{number}.jpg" for number in range(50)]
    for name in names:
        (tmp_path / name).touch()
    assert [found.parts[0] for found in walking.files_under(tmp_path)] == sorted(names, key=natural_key)


def test_a_strip_too_long_to_resize_is_unreadable(model, tmp_path):
    Image.new("L", (1, 300_000)).save(tmp_path / "strip.png")
    assert "pixels long" in model.predict(tmp_path / "strip.png")[0].reason
