import errno
import hashlib
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from shapes import SHAPES, SIZE, draw, draw_set, stored, train

import tellapart
from tellapart.errors import DataError, ProjectError, SettingError, StorageError


def digests(folder):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in folder.rglob("*") if path.is_file()}


def test_it_learns_and_writes_a_project(trained, new_photos):
    project, run = trained
    assert {"model.onnx", "report.html", "project.db"} <= {path.name for path in project.iterdir()}
    assert run.classes == SHAPES
    assert run.validation.interval[0] < run.validation.balanced_accuracy <= run.validation.interval[1]
    assert run.validation.balanced_accuracy > 0.8
    assert run.validation.photos == run.counts.training == 120 - run.counts.test
    assert [point.photos for point in run.learning_curve] == sorted(
        point.photos for point in run.learning_curve
    )
    assert len(run.learning_curve) > 2
    assert (
        np.mean([p.label == Path(p.path).parent.name for p in tellapart.predict(project, new_photos)]) > 0.8
    )


def test_the_same_photos_give_the_same_file_and_are_left_as_they_were(trained, photos, tmp_path):
    before = digests(photos)
    train(photos, tmp_path)
    assert (tmp_path / "model.onnx").read_bytes() == (trained[0] / "model.onnx").read_bytes()
    assert digests(photos) == before


@pytest.mark.parametrize(
    ("effort", "views"),
    [("quick", [("small", 140)]), ("best", [("base", 224), ("small", 448), ("convnext-tiny", 224)])],
)
def test_each_effort_makes_a_working_model(tmp_path, effort, views):
    source = draw_set(tmp_path / "set", 5, seed=5, shapes=SHAPES[::2])
    run = tellapart.train(source, tmp_path / "out", effort=effort)
    assert [(v.network.removeprefix("dinov2-"), v.framing.side_px) for v in run.recipe.views] == views
    assert tellapart.predict(tmp_path / "out", draw("circle", np.random.default_rng(9)))[0].label == "circle"


@pytest.mark.parametrize("region", [(0.5, 0, 1, 1), (112, 0, 224, 96)])
def test_a_region_is_saved_in_the_model_and_nothing_outside_it_counts(tmp_path, region):
    random = np.random.default_rng(0)

    def frame(left, right):
        return np.hstack([left, right])

    for number, shape in enumerate(SHAPES * 6):
        (tmp_path / "set" / shape).mkdir(parents=True, exist_ok=True)
        Image.fromarray(frame(draw("square", random), draw(shape, random))).save(
            tmp_path / f"set/{shape}/{number}.png"
        )
    train(tmp_path / "set", tmp_path / "out", region=region, fit="pad")
    circle = draw("circle", random)
    one, other = tellapart.predict(
        tmp_path / "out", [frame(draw(shape, random), circle) for shape in SHAPES[1:]]
    )
    assert one.label == "circle"
    assert one.probabilities == other.probabilities


def test_a_white_level_is_saved_so_that_brightness_tells_deep_pictures_apart(tmp_path):
    random = np.random.default_rng(0)
    for number, (label, gain) in enumerate([("dim", 2), ("bright", 16)] * 8):
        (tmp_path / "set" / label).mkdir(parents=True, exist_ok=True)
        deep = np.asarray(draw("circle", random).convert("L"), np.uint16) * gain
        Image.fromarray(deep).save(tmp_path / f"set/{label}/{number}.png")
    assert train(tmp_path / "set", tmp_path / "out", white_level=4095).validation.balanced_accuracy == 1
    assert {p.label for p in tellapart.predict(tmp_path / "out", tmp_path / "set/dim")} == {"dim"}


def test_shuffled_labels_score_near_chance(photos, tmp_path):
    files = sorted(photos.rglob("*.png"))
    labels = np.random.default_rng(0).permutation([file.parent.name for file in files])
    (tmp_path / "labels.csv").write_text("path,label\n" + "".join(map("{},{}\n".format, files, labels)))
    score = train(tmp_path / "labels.csv", tmp_path / "out", test_fraction=0).validation
    assert score.interval[0] < 1 / 3 < score.interval[1]
    assert score.acceptance.accepted == 0


@pytest.mark.parametrize("resaved", [False, True])
def test_five_copies_of_every_photo_change_neither_the_score_nor_its_interval(photos, tmp_path, resaved):
    copied = shutil.copytree(photos, tmp_path / "copied")
    for file in sorted(copied.rglob("*.png")):
        for number in range(4):
            if resaved:
                Image.open(file).save(file.with_name(f"{file.stem}-{number}.jpg"), quality=98 - number)
            else:
                shutil.copy(file, file.with_name(f"{file.stem}-{number}.png"))
    once, five = (
        train(s, tmp_path / f"{s.name}-out", test_fraction=0, size=42 + 28 * resaved).validation
        for s in (photos, copied)
    )
    assert five.photos == once.photos
    assert five.balanced_accuracy == pytest.approx(once.balanced_accuracy, abs=0.02)
    if not resaved:
        assert five.interval == pytest.approx(once.interval)


def test_odd_class_names_keep_their_names_and_meaning(photos, new_photos, tmp_path):
    names = dict(zip(SHAPES, ["10", "2", "NA"], strict=True))
    for shape, name in names.items():
        shutil.copytree(photos / shape, tmp_path / "set" / name)
    assert train(tmp_path / "set", tmp_path / "out").classes == ("2", "10", "NA")
    answers = tellapart.predict(tmp_path / "out", new_photos)
    assert np.mean([p.label == names[Path(p.path).parent.name] for p in answers]) > 0.8


def test_unreadable_photos_are_named_and_the_counts_add_up(new_photos, tmp_path):
    source = shutil.copytree(new_photos, tmp_path / "set")
    (source / "circle/empty.jpg").touch()
    (source / "circle/cut.png").write_bytes((source / "circle/0.png").read_bytes()[:900])
    shutil.copy(source / "circle/0.png", source / "loose.png")
    run = train(source, tmp_path / "out")
    assert {Path(s.path).name for s in run.skipped if s.reason} == {"empty.jpg", "cut.png", "loose.png"}
    assert vars(run.counts) == {
        "found": 27,
        "training": 24,
        "test": 0,
        "left_out": 0,
        "excluded": 0,
        "skipped": 3,
    }
    assert any("No test set" in note for note in run.notes)


def test_a_project_inside_the_photo_folder_is_not_a_class(new_photos, tmp_path):
    source = shutil.copytree(new_photos, tmp_path / "set")
    train(source, source / "project")
    shutil.copy(source / "circle/0.png", source / "project/screenshot.png")
    assert train(source, source / "project").classes == SHAPES


def test_out_refuses_a_folder_that_holds_something_else(photos, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(ProjectError, match="something other than a project"):
        train(photos, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_full_disk_leaves_the_project_as_it_was(trained, photos, tmp_path, monkeypatch):
    project = shutil.copytree(trained[0], tmp_path / "project")
    before, write_bytes = digests(project), Path.write_bytes

    def fill_up(path, data):
        write_bytes(path, data[: len(data) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(StorageError, match="no space left"):
        train(photos, project, accept_at=0.5)
    assert digests(project) == before


@pytest.mark.parametrize("moment", ["add_run", "commit"])
def test_a_kill_leaves_the_previous_model_whole_and_chosen(trained, photos, tmp_path, moment):
    project = shutil.copytree(trained[0], tmp_path / "project")
    killed = f"""
import os, sys, tellapart
from tellapart.project.database import Database
step = Database.{moment}
Database.{moment} = lambda *arguments: (step(*arguments), os._exit(9))
tellapart.train(*sys.argv[1:], size={SIZE}, accept_at=0.5)
"""
    assert subprocess.run([sys.executable, "-c", killed, photos, project]).returncode == 9
    assert (project / "model.onnx").read_bytes() == (trained[0] / "model.onnx").read_bytes()
    assert tellapart.test(project).run == 1
    assert not list(project.glob(".*.part"))


def test_ten_photos_get_a_wide_interval(tmp_path):
    score = train(draw_set(tmp_path / "set", 5, seed=6, shapes=SHAPES[:2]), tmp_path / "out").validation
    assert score.photos == 10
    assert score.interval[1] - score.interval[0] > 0.4


def test_a_class_of_one_photo_is_learned_but_never_scored_on_that_photo(tmp_path):
    source = draw_set(draw_set(tmp_path / "set", 6, seed=7, shapes=SHAPES[:2]), 1, seed=8, shapes=SHAPES[2:])
    run = train(source, tmp_path / "out")
    assert run.classes == SHAPES
    assert [c.label for c in run.validation.classes] == list(SHAPES[:2])
    assert run.validation.photos == 12


def test_too_little_to_score_names_the_class(tmp_path):
    source = draw_set(tmp_path / "set", 6, seed=7, shapes=["circle"])
    with pytest.raises(DataError, match="only one class to learn from, 'circle'"):
        train(source, tmp_path / "out")
    with pytest.raises(DataError, match="'square' has only one photo"):
        train(draw_set(source, 1, seed=8, shapes=["square"]), tmp_path / "out")
    with pytest.raises(DataError, match="'circle' has 6 photos, all in one group"):
        train(draw_set(source, 4, seed=8, shapes=["square"]), tmp_path / "out", group_by="folder")
    assert not (tmp_path / "out").exists()


def test_given_groups_stay_within_one_side_and_one_fold(photos, tmp_path):
    run = train(photos, tmp_path, group_by=r"(\w+/\d)\d?\.png", report_by="folder")
    for column in ("side", "fold"):
        places = {
            (locator[: locator.index("/") + 2], value)
            for locator, value in stored(tmp_path, column, "locator").items()
        }
        assert len(places) == 30
    assert run.counts.test > 0
    assert [part.value for part in run.validation.slices] == list(SHAPES)


def test_thresholds_live_in_the_model_file(photos, tmp_path):
    run = train(photos, tmp_path / "leaning", accept_at=0.6, catch={"Square": 1.0}, size=28)
    plain = train(photos, tmp_path / "plain", size=28)
    assert run.catches[0].recall.value == 1 > plain.validation.classes[1].recall
    assert [catch.label for catch in tellapart.test(tmp_path / "leaning").catches] == ["square"]

    others, caught = draw_set(tmp_path / "others", 40, seed=12), 0
    answers = [tellapart.predict(tmp_path / name, others) for name in ("leaning", "plain")]
    scored = tellapart.evaluate(tmp_path / "leaning", others).predictions
    for leaning, unmoved, twin in zip(*answers, scored, strict=True):
        assert leaning.probabilities == pytest.approx(twin.probabilities, abs=1e-5)
        assert leaning.status in ("unfamiliar", "accepted" if leaning.probability >= 0.6 else "unsure")
        if leaning.label == unmoved.label:
            assert leaning.probabilities == unmoved.probabilities
        else:
            caught += 1
            assert (leaning.label, leaning.probability < 0.51) == ("square", True)
    assert caught > 0


def test_options_that_are_dropped_are_named_and_numpy_numbers_are_numbers(new_photos, tmp_path):
    train(new_photos, tmp_path, fit="pad", seed=np.int64(1), accept_at=np.float64(0.8))
    assert (
        "The run before had --fit and --accept-at, and this one does not."
        in train(new_photos, tmp_path).notes
    )


def test_a_first_run_that_fails_late_can_be_run_again(new_photos, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", lambda *_: signal.default_int_handler(signal.SIGINT, None))
        with pytest.raises(KeyboardInterrupt):
            train(new_photos, tmp_path / "out")
    assert train(new_photos, tmp_path / "out").number == 1


def test_a_decisions_table_that_is_open_in_excel_does_not_stop_a_run(new_photos, tmp_path, monkeypatch):
    train(new_photos, tmp_path)
    replace = Path.replace

    def unless_locked(draft, target):
        if target.name == "decisions.csv":
            raise PermissionError(errno.EACCES, "in use")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", unless_locked)
    assert train(new_photos, tmp_path).decisions == "decisions-2.csv"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"effort": "fast"}, "quick, standard, best"),
        ({"test_fraction": 20}, "0 to 0.5"),
        ({"test_fraction": float("nan")}, "0 to 0.5"),
        ({"accept_at": 90}, "from 0 to 1"),
        ({"size": 5}, "28 to"),
        ({"seed": -1}, "whole number"),
        ({"region": (0.5, 0, 0.2, 1)}, "left under right"),
        ({"region": (0, 0, 500, 50)}, "112×96"),
        ({"catch": {"sqare": 0.9}}, "try 'square'"),
        ({"catch": {"square": 95}}, "square=0.95"),
        ({"group_by": "site"}, "not a column"),
    ],
)
def test_bad_settings_say_what_to_give(photos, tmp_path, options, message):
    with pytest.raises(SettingError, match=message):
        train(photos, tmp_path / "out", **options)


def test_an_array_file_trains_and_predicts(tmp_path):
    random = np.random.default_rng(0)
    np.savez(
        tmp_path / "set.npz", images=[np.asarray(draw(s, random)) for s in SHAPES * 8], labels=SHAPES * 8
    )
    assert train(tmp_path / "set.npz", tmp_path / "out").counts.training == 24
    assert [p.label for p in tellapart.predict(tmp_path / "out", tmp_path / "set.npz")] == list(SHAPES * 8)


def test_results_turn_into_rows_and_show_in_a_notebook(trained):
    run = trained[1]
    assert [row["label"] for row in json.loads(json.dumps(run.rows()))] == list(SHAPES)
    assert "<td>circle</td>" in run._repr_html_()
