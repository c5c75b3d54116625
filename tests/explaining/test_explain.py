import json
import shutil
from contextlib import closing
from datetime import UTC, datetime
from itertools import repeat
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from ready_made.foreign_networks import PLAIN, colour_network
from shapes import command, draw_set, located, train

import tellapart
from tellapart.errors import DataError, SettingError
from tellapart.explaining.resemblance import most_alike
from tellapart.models.naming import closest_names
from tellapart.photos.reading import content_hash
from tellapart.project.folder import connect_beside
from tellapart.project.ledger import Arrival, Batch, Ledger
from tellapart.records.samples import Sample

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def colours(tmp_path_factory):
    """A model that costs nothing to run."""
    folder = tmp_path_factory.mktemp("colours")
    options = PLAIN | {"labels": ["red", HOSTILE, "blue", "other"], "scores": "logits"}
    tellapart.adopt(colour_network(folder / "foreign.onnx"), out=folder / "model.onnx", **options)
    return folder / "model.onnx"


def alikes(explanation):
    return [alike for kind in explanation.look_alikes for alike in kind.photos]


def test_the_command_gives_answers_maps_and_training_look_alikes(trained, photos, new_photos, tmp_path):
    done = command("explain", trained[0], new_photos / "circle", "--json", cwd=tmp_path)
    result, training = json.loads(done.stdout), {str(photos / name) for name in located(trained[0], "train")}
    assert (result["method"], len(result["photos"]), list(tmp_path.iterdir())) == ("relevance", 8, [])
    for photo in result["photos"]:
        top = photo["prediction"]["top"]
        shares = np.array([ranked["probability"] for ranked in top]).clip(1e-12)
        assert photo["entropy_bits"] == pytest.approx(-shares @ np.log2(shares), abs=1e-3)
        assert (photo["heatmap"]["label"], np.shape(photo["heatmap"]["values"])) == (top[0]["label"], (5, 5))
        assert [kind["label"] for kind in photo["look_alikes"]] == [ranked["label"] for ranked in top[:2]]
        for kind in photo["look_alikes"]:
            assert len(kind["photos"]) == 3
            assert all(a["path"] in training and kind["label"] in a["path"] for a in kind["photos"])


def test_sealed_photos_are_shown_only_when_given_alone(trained, photos):
    sealed = [photos / name for name in located(trained[0], "test") if name.startswith("circle")]
    result = tellapart.explain(trained[0], photos / "circle")
    shown = {Path(p) for one in result.photos for p in (one.prediction.path, *(a.path for a in alikes(one)))}
    assert len(result.photos) == 40 - len(sealed) < 40
    assert not shown.intersection(photos / name for name in located(trained[0], "test"))
    assert all(alikes(one)[0].same_photo and not alikes(one)[1].same_photo for one in result.photos)
    named = tellapart.explain(trained[0], sealed[0])
    assert "This is a sealed test photo" in named.notes[0]
    assert not any(alike.same_photo for alike in alikes(named.photos[0]))
    globbed = tellapart.explain(trained[0], [*sealed, result.photos[0].prediction.path])
    assert len(globbed.photos) == 1
    with pytest.raises(DataError, match="all sealed"):
        tellapart.explain(trained[0], sealed)


def test_photos_that_the_studio_sealed_as_they_arrived_are_left_out(trained, new_photos, tmp_path):
    project, sealed = shutil.copytree(trained[0], tmp_path / "project"), new_photos / "circle/0.png"
    arrival = Arrival(1, content_hash(Sample(locator="0.png", file=sealed)), "0.png", "test")
    with closing(connect_beside(project)) as connection, connection:
        Ledger(connection).put_batch(
            Batch(number=1, root=sealed.parent, added_at=datetime.now(UTC)), [arrival]
        )
    explained = tellapart.explain(project, [sealed, new_photos / "circle/1.png"]).photos
    assert [Path(one.prediction.path).name for one in explained] == ["1.png"]
    assert tellapart.crops(project, new_photos, photos=1).available == 23


def test_the_default_page_replaces_only_an_earlier_one(colours, new_photos, tmp_path):
    def run():
        return command("explain", colours, new_photos / "circle/0.png", cwd=tmp_path)

    assert [run().returncode, run().returncode] == [0, 0]
    (tmp_path / "explain.html").write_text("<p>My own notes")
    assert "Will not write over 'explain.html'" in run().stderr
    assert (tmp_path / "explain.html").read_text() == "<p>My own notes"


def test_another_rung_finds_look_alikes_and_shows_those_that_are_missing(new_photos, show, tmp_path):
    source = draw_set(tmp_path / "photos", 3, seed=2)
    train(source, tmp_path / "project", model="colour-knn", size=None)
    shutil.rmtree(source / "square")
    result = tellapart.explain(
        tmp_path / "project", new_photos / "circle/0.png", label="square", html=tmp_path / "why.html"
    )
    assert result.method == "occlusion"
    assert {("square" in alike.path, alike.missing) for alike in alikes(result.photos[0])} == {
        (True, True),
        (False, False),
    }
    page = show((tmp_path / "why.html").read_text("utf-8"))
    assert page.get_by_text("Photo is missing").count() == 3
    assert page.get_by_text("Occlusion map").is_visible()


def test_batches_find_the_same_look_alikes_as_one_search():
    random = np.random.default_rng(0)
    examples, queries = random.normal(size=(50, 8)), random.normal(size=(4, 8))
    rows, _ = most_alike(queries, [(part, examples[part]) for part in np.array_split(np.arange(50), 30)], 3)
    cosines = queries @ (examples / np.linalg.norm(examples, axis=1, keepdims=True)).T
    assert np.array_equal(rows, np.argsort(-cosines)[:, :3])


def test_pngs_are_upright_and_never_replace_anything(colours, tmp_path):
    sideways, exif = Image.new("RGB", (90, 60), "blue"), Image.Exif()
    sideways.paste("red", (0, 0, 30, 20))
    exif[0x0112] = 6  # Turned upright, the red corner is the top right one.
    (tmp_path / "more").mkdir()
    for name in ("a.jpg", "A-heatmap.png", "more/a.png"):
        sideways.save(tmp_path / name, exif=exif)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    result = tellapart.explain(colours, tmp_path, label="red", png=tmp_path)
    assert len({one.picture.lower() for one in result.photos} - {str(path).lower() for path in before}) == 3
    assert all(path.read_bytes() == content for path, content in before.items())
    drawn = np.asarray(Image.open(result.photos[0].picture), float)
    assert drawn.shape == (448, 299, 3)
    assert np.argwhere(drawn[..., 0] > 200).mean(0) == pytest.approx((75, 249), abs=12)


def test_the_page_reads_by_keyboard_and_keeps_text_as_text(colours, show, tmp_path):
    for number, colour in enumerate(["red", "lime", "blue"]):
        Image.new("RGB", (60, 40), colour).save(tmp_path / f"{number}.png")
    (tmp_path / "3.jpg").write_text("not a photo")
    assert command("explain", colours, ".", cwd=tmp_path).returncode == 0
    page = show((tmp_path / "explain.html").read_text("utf-8"))
    page.set_viewport_size({"width": 360, "height": 500})
    assert page.get_by_text("There are no look-alikes").is_visible()
    assert page.locator(".explained h3").all_inner_texts() == ["red", HOSTILE, "blue"]
    assert page.locator("img").evaluate_all("all => all.map(i => i.naturalWidth)") == [480] * 6
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for key in ("Tab", "Enter", "Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert "Unreadable" in page.locator(":target").inner_text()


def test_many_photos_keep_the_page_small_or_are_refused(colours, tmp_path):
    picture = np.zeros((1, 40, 3), np.uint8)
    result = tellapart.explain(colours, [picture] * 101, html=tmp_path / "many.html")
    assert len(result.photos) == 100
    assert "first 100 of 101" in result.notes[-1]
    with pytest.raises(DataError, match="up to 2,000"):
        tellapart.explain(colours, repeat(picture))


def test_mistakes_are_named(colours, new_photos, tmp_path):
    photo = new_photos / "circle/0.png"
    with pytest.raises(SettingError, match=r"--class names 'bleu'.*try 'blue'"):
        tellapart.explain(colours, photo, label="bleu")
    for output in ("html", "png"):
        with pytest.raises(SettingError, match="give a"):
            tellapart.explain(colours, photo, **{output: photo})
    (tmp_path / "bad.jpg").write_text("not a photo")
    with pytest.raises(DataError, match="Cannot read"):
        tellapart.explain(colours, tmp_path / "bad.jpg")
    assert closest_names("retriver", ["screwdriver", "golden retriever"])[0] == "golden retriever"
