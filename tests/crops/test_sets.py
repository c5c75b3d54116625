import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from crops.colour_model import colour_model, colour_set
from PIL import Image
from shapes import command, located, train

import tellapart
from tellapart.errors import DataError, SettingError
from tellapart.explaining.crop_scores import balanced_sample
from tellapart.explaining.crops import open_photo
from tellapart.explaining.perturbing import VARIANTS, Varying


@pytest.fixture(scope="module")
def colours(tmp_path_factory):
    folder = tmp_path_factory.mktemp("colours")
    return colour_model(folder), colour_set(folder / "photos")


@pytest.fixture(scope="module")
def memoriser(tmp_path_factory):
    """Photos of noise, and a project that knows them by heart though there is nothing to learn."""
    folder, random = tmp_path_factory.mktemp("noise"), np.random.default_rng(0)
    for number in range(36):
        side = "train" if number < 30 else "test"
        (label := folder / "photos" / side / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        noise = Image.fromarray(random.integers(0, 256, (12, 12, 3), np.uint8))
        noise.resize((64, 64), Image.Resampling.BICUBIC).save(label / f"{number}.png")
    run = train(folder / "photos", folder / "project", model="pixel-linear", size=None)
    return folder / "project", folder / "photos", run


def test_the_one_fragile_photo_is_found(colours):
    result = tellapart.crops(*colours)
    scores = {variant.name: variant for variant in result.variants}
    assert scores["usual"].accuracy.value == tellapart.evaluate(*colours).score.accuracy == 1
    assert scores["centre crop"].accuracy == scores["focus 50, size 100"].accuracy
    assert scores["centre crop"].balanced_accuracy.value == pytest.approx(11 / 12)
    assert scores["centre crop"].changed.value == result.flipped.value == pytest.approx(1 / 12)
    assert result.flips.value == pytest.approx(
        np.mean([variant.changed.value for variant in result.variants if variant.plausible])
    )
    fall = result.falls[0]
    assert (Path(fall.path).parts[-2:], fall.usual.rank, fall.crop.label) == (("red", "0.png"), 1, "blue")
    assert fall.drop == pytest.approx(fall.usual.probability - fall.crop.truth.probability, abs=1e-5)


def test_each_disturbance_does_what_it_says(colours):
    model, pixels = tellapart.load(colours[0]), np.full((64, 128, 3), 100, np.uint8)
    varying = Varying(model)

    def variants():
        frames = varying.frames(open_photo(pixels, model.metadata), np.random.default_rng(0))
        return {
            v.name: frame["framed"][0, ..., 0].astype(int) for v, frame in zip(VARIANTS, frames, strict=True)
        }

    plain = variants()
    assert [set(plain[name].flat) for name in ("dimmer", "brighter", "rotated left")] == [{60}, {140}, {100}]
    assert (plain["padded"] == 128).mean() == 0.5
    assert (plain["covered"].mean() - 100) / 28 == pytest.approx(0.2, abs=0.03)
    pixels[:32] = 250
    edged = variants()
    assert edged["rotated left"][:, 0].sum() > edged["usual"][:, 0].sum() > edged["rotated right"][:, 0].sum()
    assert np.abs(np.diff(edged["blurred"], axis=0)).max() < np.abs(np.diff(edged["usual"], axis=0)).max()


def test_the_sample_is_balanced_seeded_and_nested():
    kinds = np.repeat([0, 1, 2], [100, 30, 2])
    sample = balanced_sample(kinds, 22, seed=0)
    assert Counter(kinds[sample]) == {0: 10, 1: 10, 2: 2}
    assert set(sample) < set(balanced_sample(kinds, 40, seed=0))
    assert set(sample) != set(balanced_sample(kinds, 22, seed=1))


def test_training_photos_are_scored_by_heads_that_never_saw_them(memoriser, tmp_path):
    project, photos, run = memoriser
    result = tellapart.crops(project, photos)
    assert result.photos == result.held_out == run.counts.training
    assert result.variants[0].balanced_accuracy.value == pytest.approx(run.validation.balanced_accuracy)
    alone = tellapart.crops(shutil.copy(project / "model.onnx", tmp_path), photos / "train")
    assert (alone.photos, alone.held_out) == (30, 0)
    assert result.variants[0].accuracy.value < 0.7 < alone.variants[0].accuracy.value


def test_sealed_photos_and_their_copies_are_left_out(memoriser, tmp_path):
    project, photos, _ = memoriser
    for number, locator in enumerate(located(project, "test")):
        (tmp_path / locator).parent.mkdir(parents=True, exist_ok=True)
        if number % 2:
            shutil.copy(photos / locator, tmp_path / locator)
        else:
            Image.open(photos / locator).save((tmp_path / locator).with_suffix(".jpg"), quality=95)
    with pytest.raises(DataError, match=f"sealed for the test: {number + 1} of"):
        tellapart.crops(project, tmp_path / "test")


def test_one_photo_is_told_to_be_sealed_or_learned(memoriser, new_photos):
    project, photos, _ = memoriser
    sealed, learned = (photos / located(project, side)[0] for side in ("test", "train"))
    assert "sealed test photo" in tellapart.crops(project, sealed).notes[0]
    assert "learned from this photo" in tellapart.crops(project, learned).notes[0]
    assert tellapart.crops(project, new_photos / "circle/0.png").notes == ()


def test_a_model_of_whole_photos_passes_over_a_tables_boxes(colours, tmp_path):
    rows = [f"{file},red,10,10,40,40" for file in sorted(colours[1].glob("red/*"))]
    (tmp_path / "boxes.csv").write_text("\n".join(["path,label,xmin,ymin,xmax,ymax", *rows]))
    result = tellapart.crops(colours[0], tmp_path / "boxes.csv", sample=2)
    assert (result.photos, result.available) == (2, len(rows))
    assert "each row labels a whole photo" in result.notes[0]


def test_new_photos_get_the_projects_own_model(trained, new_photos):
    told = []
    result = tellapart.crops(trained[0], new_photos, photos=3, announce=told.append)
    assert (result.photos, result.available, result.held_out) == (3, 24, 0)
    assert told == ["Trying 35 variants of 3 photos (of 24): up to 105 predictions."]


def test_tags_must_all_be_right(colours, tmp_path):
    rows = [
        f"{file},{file.parent.name.replace('red', 'red;other')}"
        for file in sorted(colours[1].glob("*/[1-3].png"))
    ]
    (tmp_path / "tags.csv").write_text("\n".join(["path,tags", *rows]))
    model = colour_model(tmp_path, tags=True, mean=0.4)
    usual = tellapart.crops(
        model, tmp_path / "tags.csv", tag_column="tags", html=tmp_path / "p.html"
    ).variants[0]
    expected = tellapart.evaluate(model, tmp_path / "tags.csv", tag_column="tags").score.accuracy
    assert 0 < usual.accuracy.value == expected < 1
    assert usual.balanced_accuracy is None


def test_the_command_gives_the_count_first_and_skips_what_it_cannot_read(colours, tmp_path):
    photos = shutil.copytree(colours[1], tmp_path / "photos")
    (photos / "red/broken.png").write_bytes(b"no picture")
    result = command("crops", colours[0], photos, "--photos", "all")
    assert result.stderr.startswith("Trying 35 variants of 12 photos")
    assert all(words in result.stdout for words in ("centre crop", "focus 70", "0.png", "broken.png"))
    for options in ({"sample": 0}, {"sample": "some"}, {"truth": "red"}, {"seed": -1}):
        with pytest.raises(SettingError, match=f"--{next(iter(options))} is"):
            tellapart.crops(*colours, **options)
