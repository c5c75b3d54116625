import csv
import json
import shutil

import numpy as np
import onnx
import pytest
from PIL import Image
from pycocotools.coco import COCO
from shapes import command

import tellapart
from tellapart.errors import SettingError
from tellapart.photos.drawing import new_batch
from tellapart.photos.trays import draw_tray
from tellapart.searching.boxes import overlaps
from tellapart.searching.pooling import Scales


@pytest.fixture(scope="module")
def model(searching):
    return tellapart.load(searching[0])


def tray(seed, parts=None, size=(400, 300)):
    rng = np.random.default_rng(seed)
    return draw_tray(new_batch(rng), rng, parts, size)


def test_a_model_file_alone_finds_and_counts_the_parts(searching, tmp_path):
    shutil.copy(searching[0] / "model.onnx", tmp_path)
    picture, boxes = tray(5)
    result = tellapart.search(tmp_path / "model.onnx", np.asarray(picture))
    found = result.pictures[0].found
    overlap = overlaps(*(np.array([one.box_xyxy for one in some], float) for some in (boxes, found)))
    assert not result.exact
    assert result.counts == {kind: sum(box.label == kind for box in boxes) for kind in ("flange", "nut")}
    assert overlap.max(1).min() > 0.6
    assert [found[index].label for index in overlap.argmax(1)] == [box.label for box in boxes]
    assert {one.key: one.value for one in onnx.load(tmp_path / "model.onnx").metadata_props}[
        "task"
    ] == "search"


def test_an_object_on_a_seam_is_found_once(model):
    picture, boxes = tray(6, 45, (1100, 800))
    (searched,) = tellapart.search(model, picture).pictures
    truth = np.array([box.box_xyxy for box in boxes])
    tiling = Scales.of(picture.size, model.metadata.search, 8).tilings(searched.grids)[0]
    seams = np.array([first for _, first, _ in tiling.across.spans[1:]]) / tiling.cells_per_px[0]
    on_a_seam = ((truth[:, :1] + 10 < seams) & (seams < truth[:, 2:3] - 10)).any(1)
    times = (overlaps(truth, np.array([one.box_xyxy for one in searched.found], float)) > 0.2).sum(1)
    assert on_a_seam.sum() > 5
    assert (times[on_a_seam] == 1).all()


def test_exact_scores_are_those_of_predict_on_the_same_crops(model, tmp_path):
    picture = tray(5)[0]
    (searched,) = tellapart.search(
        model, picture, window=[(70, 60)], stride=40, exact=True, raw=True
    ).pictures
    for number, window in enumerate(searched.scores):
        picture.crop(window.box_xyxy).save(tmp_path / f"{number}.png")
    predictions = model.predict(tmp_path)
    assert len(predictions) == searched.windows == 63
    assert len({window.label for window in searched.scores}) > 1
    for window, prediction in zip(searched.scores, predictions, strict=True):
        assert window.label == prediction.label
        assert window.probabilities == pytest.approx(prediction.probabilities, abs=2e-6)


def test_raw_gives_every_window_and_the_boxes_before_duplicates_go(model):
    (searched,) = tellapart.search(model, tray(5)[0], raw=True).pictures
    assert len(searched.scores) == searched.windows
    assert len(searched.candidates) > 2 * len(searched.found) > 0
    assert all(sum(window.probabilities.values()) == pytest.approx(1, abs=1e-5) for window in searched.scores)


def test_empty_and_tiny_pictures_give_no_rows_and_a_count_of_zero(model):
    result = tellapart.search(model, [tray(7, 0)[0], Image.new("RGB", (9, 1))])
    assert result.rows() == []
    assert [picture.counts for picture in result.pictures] == [{"flange": 0, "nut": 0}] * 2


def test_boxes_are_in_the_upright_frame_and_a_broken_file_is_skipped(model, tmp_path):
    picture, exif = tray(5)[0], Image.Exif()
    exif[0x0112] = 6
    picture.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    (tmp_path / "cut.png").write_bytes((tmp_path / "turned.png").read_bytes()[:5000])
    (tmp_path / "text.jpg").write_text("no picture")
    result = tellapart.search(model, [tmp_path, picture])
    turned, upright = result.pictures
    assert turned.found == upright.found != ()
    assert len(result.skipped) == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"window": 90}, "90×90 is larger than the picture, which is 100×80"),
        ({"window": 20, "stride": 0}, "--stride is 0"),
        ({"window": 0}, "holds nothing"),
        ({"window": 2.5}, "whole numbers"),
        ({"threshold": 2}, "--threshold is 2"),
    ],
)
def test_bad_settings_are_named(model, options, words):
    with pytest.raises(SettingError, match=words):
        tellapart.search(model, Image.new("RGB", (100, 80)), **options)


def test_a_model_without_no_target_says_so_and_needs_a_window(trained):
    picture = Image.new("RGB", (100, 80))
    with pytest.raises(SettingError, match="give --window"):
        tellapart.search(trained[0], picture)
    result = tellapart.search(trained[0], picture, window=30, stride=30)
    assert (result.exact, result.windows) == (True, 6)
    assert "no 'no-target' class" in result.notes[0]
    assert "10 pixels on the right and 20 pixels at the bottom" in result.notes[1]


def test_the_command_counts_first_and_writes_every_output(searching, tmp_path):
    (tmp_path / "in/again").mkdir(parents=True)
    tray(5)[0].save(tmp_path / "in/a.png")
    tray(7, 0)[0].save(tmp_path / "in/again/a.png")
    dry = command(
        "search", searching[0], "in/a.png", "--window", 100, "--stride", 100, "--dry-run", cwd=tmp_path
    )
    assert dry.stdout.startswith("12 windows in 1 picture")

    outputs = [
        "--csv",
        "found.csv",
        "--counts",
        "counts.csv",
        "--coco",
        "found.json",
        "--annotate",
        "in/drawn",
    ]
    done = command("search", searching[0], "in", *outputs, "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    found, counts = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines())) for name in outputs[1:4:2]
    )
    assert f"{result['windows']:,} windows in 2 pictures" in done.stderr
    assert list(found[0]) == ["path", "label", "probability", "xmin", "ymin", "xmax", "ymax"]
    assert len(found) == sum(result["counts"].values()) == len(COCO(tmp_path / "found.json").anns)
    assert [row["count"] for row in counts] == [*map(str, result["counts"].values()), "0", "0"]
    assert len(list((tmp_path / "in/drawn").glob("*.jpg"))) == 4
    # What it drew is not searched in its turn, and a folder of photos is never drawn into.
    assert len(tellapart.search(searching[0], tmp_path / "in", dry_run=True).pictures) == 2
    with pytest.raises(SettingError, match="new or empty folder"):
        tellapart.search(searching[0], tmp_path / "in/a.png", annotate=tmp_path / "in/again")
