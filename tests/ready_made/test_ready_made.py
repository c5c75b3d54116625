import hashlib
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from PIL import Image
from ready_made.foreign_networks import PLAIN, colour_network, squeezenet
from scipy.special import softmax
from shapes import draw

import tellapart
from tellapart.errors import ModelError, SettingError
from tellapart.models import ready_made
from tellapart.models.imagenet import imagenet_labels, spellings_of
from tellapart.networks.extractor import IMAGE
from tellapart.networks.graph import cut
from tellapart.networks.runtime import open_session
from tellapart.networks.weights import WEIGHTS
from tellapart.photos.names import name_key
from tellapart.project.layout import ready_made_name

MOBILENET = "imagenet/mobilenetv2"
PHOTOS = [
    draw(shape, np.random.default_rng(0)).resize(size)
    for shape, size in (("circle", (500, 375)), ("square", (333, 500)), ("triangle", (112, 96)))
]


def probabilities(model, photo):
    return np.array(list(model.predict(photo)[0].probabilities.values()))


def test_the_labels_are_distinct_and_in_timms_order():
    labels, theirs = imagenet_labels(), timm.data.ImageNetInfo()
    assert list(labels) == theirs.label_names()
    assert len({name_key(label) for label in labels.values()}) == 1000
    firsts = [theirs.label_name_to_description(wordnet_id).split(",")[0] for wordnet_id in labels]
    assert [label.split(" (")[0] for label in labels.values()] == firsts
    assert spellings_of(tuple(labels.values()))["n03126707"] == "crane (machine)"
    assert "n01440764" not in spellings_of(["tench", "carp"])


@pytest.mark.parametrize(
    ("ours", "theirs"), [("mobilenetv2", "mobilenetv2_100.ra_in1k"), ("resnet18.a1_in1k",) * 2]
)
def test_answers_agree_with_timms_own_pipeline(ours, theirs):
    model, network = tellapart.load(f"imagenet/{ours}"), timm.create_model(theirs, pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    assert model.metadata.model == f"imagenet/{ours}"
    for photo in PHOTOS:
        with torch.no_grad():
            expected = network(transform(photo)[None]).softmax(1)[0].numpy()
        assert probabilities(model, photo) == pytest.approx(expected, abs=0.01)


def test_squeezenets_architecture_runs_as_its_original_does(tmp_path, monkeypatch):
    file = squeezenet(tmp_path / "squeezenet1.1.onnx")
    credit = replace(WEIGHTS["squeezenet1.1"], sha256=hashlib.sha256(file.read_bytes()).hexdigest())
    monkeypatch.setitem(WEIGHTS, "squeezenet1.1", credit)
    monkeypatch.setenv("TELLAPART_WEIGHTS", str(tmp_path))
    monkeypatch.setenv("TELLAPART_CACHE", str(tmp_path))
    square = PHOTOS[0].resize((341, 256), Image.Resampling.BILINEAR).crop((58, 16, 282, 240))
    data = (np.asarray(square) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    logits = open_session(file).run(None, {"data": data.transpose(2, 0, 1)[None].astype(np.float32)})[0]
    found = probabilities(tellapart.load("imagenet/squeezenet1.1"), PHOTOS[0])
    assert found.max() > 0.01
    assert found == pytest.approx(softmax(logits[0]), abs=1e-3)


def test_any_shape_of_photo_is_framed():
    session = open_session(cut(tellapart.load(MOBILENET).file, {"image": IMAGE}, ["framed"]))
    for shape in ((1, 1), (1, 60_000), (9_000, 2)):
        framed = session.run(None, {"image": np.full((*shape, 3), 77, np.uint8)})[0]
        assert (framed.shape, set(framed.flat)) == ((1, 224, 224, 3), {77})


def test_the_file_is_built_once_and_again_when_damaged_or_outdated(tmp_path, monkeypatch):
    monkeypatch.setenv("TELLAPART_CACHE", str(tmp_path))
    path = tellapart.load(MOBILENET).path
    built, stamp = path.read_bytes(), path.stat().st_mtime_ns
    assert tellapart.load(Path("imagenet\\mobilenetv2")).path.stat().st_mtime_ns == stamp
    path.write_bytes(built[:1000])
    assert tellapart.load(MOBILENET).file == built
    monkeypatch.setattr(ready_made, "BUILD_VERSION", ready_made.BUILD_VERSION + 1)
    assert [tellapart.load(MOBILENET).path] == list(path.parent.iterdir()) != [path]


def test_a_path_of_that_name_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tellapart.adopt(
        colour_network(tmp_path / "theirs.onnx"), f"{MOBILENET}/model.onnx", scores="logits", **PLAIN
    )
    assert len(tellapart.load(MOBILENET).classes) == 4
    assert ready_made_name(Path("imagenet/mistyped.onnx")) is None


@pytest.mark.parametrize("name", ["imagenet/mobilenet2", "imagenet/hf-hub:someone"])
def test_an_unknown_name_gives_the_known_ones(name):
    with pytest.raises(ModelError, match="imagenet/mobilenetv2"):
        tellapart.load(name)


def test_evaluate_knows_folders_by_their_wordnet_ids(tmp_path):
    answers, ids = tellapart.load(MOBILENET).predict(PHOTOS), {v: k for k, v in imagenet_labels().items()}
    for number, (photo, answer) in enumerate(zip(PHOTOS, answers, strict=True)):
        (tmp_path / ids[answer.label]).mkdir(exist_ok=True)
        photo.save(tmp_path / ids[answer.label] / f"{number}.png")
    evaluation = tellapart.evaluate(MOBILENET, tmp_path)
    assert (evaluation.score.accuracy, len(evaluation.predictions)) == (1, 3)


def test_fetched_weights_serve_the_base_install(tmp_path, monkeypatch):
    assert [path.name for path in tellapart.fetch(tmp_path, model="mobilenet")] == ["mobilenetv2.safetensors"]
    monkeypatch.setenv("TELLAPART_WEIGHTS", str(tmp_path))
    monkeypatch.setenv("TELLAPART_CACHE", str(tmp_path / "cache"))
    script = (
        "import sys; sys.modules.update(torch=None, timm=None, huggingface_hub=None); import tellapart; "
        f"print(len(tellapart.load('{MOBILENET}').classes))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1000\n"
    with pytest.raises(SettingError, match="give dinov2, mobilenet"):
        tellapart.fetch(model="mobile")


def test_plain_fetch_needs_only_the_default_models_weights(tmp_path, monkeypatch):
    for name in ("dinov2-small", "dinov2-base", "convnext-tiny"):
        (tmp_path / f"{name}.safetensors").write_bytes(b"weights")
        monkeypatch.setitem(
            WEIGHTS, name, replace(WEIGHTS[name], sha256=hashlib.sha256(b"weights").hexdigest())
        )
    monkeypatch.setenv("TELLAPART_WEIGHTS", str(tmp_path))
    with pytest.warns(UserWarning, match="not the runtime"):
        assert sorted(tellapart.fetch()) == sorted(tmp_path.iterdir())
