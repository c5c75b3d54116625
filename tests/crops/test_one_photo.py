import json

import numpy as np
import pytest
from crops.colour_model import colour_model, green_spot
from PIL import Image
from shapes import command, draw, train

import tellapart
from tellapart.errors import DataError, SettingError, UnreadablePhotoError
from tellapart.explaining import crops as cropping
from tellapart.explaining.crops import crop_box, open_photo
from tellapart.records.crops import GRID
from tellapart.records.samples import Sample
from tellapart.workflows.touring.inside import Probe


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return colour_model(tmp_path_factory.mktemp("model"))


@pytest.mark.parametrize(
    ("size", "setting", "box"),
    [
        ((1280, 853), (50, 100), (213.5, 0, 1066.5, 853)),
        ((1280, 853), (60, 40), (597.4, 255.9, 938.6, 597.1)),
        ((1280, 853), (30, 100), (0, 0, 853, 853)),
        ((1280, 853), (100, 40), (938.8, 255.9, 1280, 597.1)),
        ((300, 500), (70, 85), (0, 100, 300, 400)),
        ((1, 1), (50, 40), (0.3, 0.3, 0.7, 0.7)),
    ],
)
def test_the_geometry(size, setting, box):
    assert crop_box(*size, *setting) == pytest.approx(box)


def test_each_step_says_what_it_changed(model):
    result = tellapart.crops(model, green_spot(), focus_x=70, truth="RED")
    assert [(s.focus_x, s.crop_size, s.label, s.changed) for s in result.steps] == [
        (50, 100, "red", None),
        (50, 40, "red", "confidence"),
        (70, 40, "green", "winner"),
    ]
    assert "only the confidence" in result.steps[1].sentence
    assert "changes the winner, from 'red'" in result.steps[2].sentence
    assert [(step.truth.label, step.truth.rank) for step in result.steps] == [
        ("red", 1),
        ("red", 1),
        ("red", 3),
    ]
    assert [(crop.focus_x, crop.crop_size) for crop in result.grid] == list(GRID)
    assert len(result.rows()) == 28


@pytest.mark.parametrize(
    ("size", "options", "step", "why"),
    [
        ((200, 100), {"crop_size": 100}, 1, "a size of 100%"),
        ((200, 100), {"focus_x": 50}, 2, "a focus of 50%"),
        ((30, 100), {}, 1, "still as wide as the photo"),
        ((100, 100), {"crop_size": 100}, 2, "cannot move"),
    ],
)
def test_a_step_that_changes_nothing_says_so(model, size, options, step, why):
    steps = tellapart.crops(model, green_spot(*size), **options).steps
    assert (steps[step].changed, steps[step].top) == ("nothing", steps[step - 1].top)
    assert why in steps[step].sentence


def test_every_crop_is_the_networks_answer_for_that_square(photos, tmp_path):
    tellapart.train(photos, tmp_path, effort="quick", size=70)
    model, photo = tellapart.load(tmp_path), draw("circle", np.random.default_rng(3))
    side = model.metadata.framing.views[0].framing.side_px
    grid = tellapart.crops(model, photo).grid
    squares = [photo.resize((side, side), Image.Resampling.BICUBIC, crop.box_xyxy) for crop in grid]
    expected = [answer.probability for answer in model.predict(squares)]
    assert [crop.probability for crop in grid] == pytest.approx(expected, abs=1e-4)
    assert len(set(expected)) > 10


def test_a_second_network_sees_the_middle_of_a_crop_as_it_does_of_a_photo(trained):
    model, photo = tellapart.load(trained[0]), draw("circle", np.random.default_rng(3)).resize((200, 200))
    frames = open_photo(photo, model.metadata).frames((20, 40, 180, 200))
    own = Probe(model.file, list(frames)).read(np.asarray(photo.crop((20, 40, 180, 200))))
    assert len(frames) == 2
    assert all(
        np.abs(ours[0] - theirs.astype(int)).mean() < 0.5
        for ours, theirs in zip(frames.values(), own, strict=True)
    )


def test_a_large_sideways_photo_is_decoded_once_and_boxed_upright(model, tmp_path, monkeypatch):
    exif, file, sizes, decode = Image.Exif(), tmp_path / "photo.jpg", [], cropping.decode
    exif[0x0112] = 6
    green_spot().transpose(Image.Transpose.ROTATE_90).save(file, exif=exif)

    def noting_size(*arguments, **options):
        decoded = decode(*arguments, **options)
        sizes.append(decoded.image.size)
        return decoded

    monkeypatch.setattr(cropping, "decode", noting_size)
    result = tellapart.crops(model, file, focus_x=70, html=tmp_path / "page.html")
    assert sizes == [(160, 107)]
    assert (result.width_px, result.height_px, result.steps[2].label) == (1280, 853, "green")
    assert result.steps[0].box_xyxy == (213.5, 0, 1066.5, 853)
    smallest = open_photo(Sample(locator="", file=file), tellapart.load(model).metadata, 10)
    assert smallest.image.height * 0.1 >= 2 * 16


def test_a_model_of_a_fixed_region_is_cropped_within_it(photos, tmp_path):
    train(photos, tmp_path, size=28, region=(0.5, 0, 1, 0.5))
    result = tellapart.crops(tmp_path, green_spot(400, 200))
    assert result.steps[0].box_xyxy == (250, 0, 350, 100)
    assert "fixed region" in result.notes[0]


def test_the_command_gives_the_fixed_json(tmp_path):
    green_spot().save(tmp_path / "photo.png")
    result = command("crops", "imagenet/mobilenetv2", tmp_path / "photo.png", "--truth", "tench", "--json")
    steps = json.loads(result.stdout)["steps"]
    assert steps[2]["box_xyxy"] == [597.4, 255.9, 938.6, 597.1]
    for step in steps:
        assert sum(ranked["probability"] for ranked in step["top"]) + step["other"] == pytest.approx(
            1, abs=1e-4
        )
        assert (len(step["top"]), step["other_labels"], step["truth"]["label"]) == (5, 995, "tench")
        assert step["truth"]["rank"] > 5
        assert step["truth"]["probability"] <= step["top"][-1]["probability"]


def test_bad_input_says_what_to_give(model, tmp_path):
    green_spot(40, 30).save(photo := tmp_path / "photo.png")
    for options, message in (
        ({"truth": "gren"}, "try 'green'"),
        ({"crop_size": 0}, "10 to 100"),
        ({"crop_size": float("nan")}, "10 to 100"),
        ({"focus_x": 101}, "0 to 100"),
        ({"photos": 5}, "is for a labelled set"),
        ({"html": photo}, "Will not write"),
    ):
        with pytest.raises(SettingError, match=message):
            tellapart.crops(model, photo, **options)
    with pytest.raises(DataError, match="check the path"):
        tellapart.crops(model, tmp_path / "missing.png")
    photo.write_bytes(b"")
    with pytest.raises(UnreadablePhotoError, match="empty"):
        tellapart.crops(model, photo)
