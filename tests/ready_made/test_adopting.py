import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper
from PIL import Image
from ready_made.foreign_networks import LABELS, PLAIN, WEIGHTS, colour_network
from scipy.special import expit, softmax
from shapes import command

import tellapart
from tellapart.errors import ModelError, SettingError
from tellapart.networks.runtime import open_session

COLOUR = np.array([200, 90, 30])
PHOTO = Image.new("RGB", (40, 30), tuple(COLOUR))
LOGITS = PLAIN | {"scores": "logits"}
EXPECTED = softmax(COLOUR / 255 @ WEIGHTS)


@pytest.fixture
def adopt(tmp_path):
    """Adopts a network, and gives its probabilities for `PHOTO`."""

    def adopt(network, **options):
        file = network if isinstance(network, Path) else colour_network(tmp_path / "theirs.onnx", **network)
        tellapart.adopt(file, tmp_path / "ours.onnx", **options)
        return list(tellapart.load(tmp_path / "ours.onnx").predict(PHOTO)[0].probabilities.values())

    return adopt


@pytest.mark.parametrize(
    ("network", "options"),
    [
        ({}, LOGITS),
        ({"opset": 6}, LOGITS),
        ({"opset": 7, "ending": ["Softmax"]}, PLAIN),
        ({"opset": 11, "ending": ["LogSoftmax"]}, PLAIN),
        ({"opset": 23, "ending": ["Softmax", "Identity"]}, PLAIN),
        ({"ending": ["Softmax", "Abs"]}, PLAIN | {"scores": "probabilities"}),
        ({"shape": ("batch", 3, "height", "width")}, LOGITS | {"size": 20}),
        ({"shape": (None,) * 4, "last": True}, LOGITS | {"size": 20, "layout": "nhwc"}),
        ({"shape": (8, 16, 16, 3), "last": True}, LOGITS),
        ({"shape": (3, 16, 16)}, LOGITS),
        ({"kind": np.float16}, LOGITS),
        ({"kind": np.float64}, LOGITS),
        ({"save_as_external_data": True, "size_threshold": 0, "location": "weights.data"}, LOGITS),
    ],
    ids=str,
)
def test_an_adopted_network_answers_as_it_did(adopt, network, options):
    assert adopt(network, **options) == pytest.approx(EXPECTED, abs=2e-3 if "kind" in network else 1e-5)


def test_the_preprocessing_is_applied_and_recorded(adopt, tmp_path):
    mean, std = np.array([104, 117, 123]), np.array([50, 60, 70])
    found = adopt({}, **LOGITS | {"channels": "bgr", "scale": 255, "mean": mean, "std": "50,60,70"})
    assert found == pytest.approx(softmax((COLOUR[::-1] - mean) / std @ WEIGHTS), abs=1e-5)
    onnx.checker.check_model(tmp_path / "ours.onnx", full_check=True)
    metadata = open_session(tmp_path / "ours.onnx").get_modelmeta().custom_metadata_map
    recorded = json.loads(metadata["preprocessing"])
    assert (metadata["model"], recorded["channels"], recorded["layout"]) == ("adopted", "bgr", "nchw")
    assert (recorded["mean"], recorded["sizing"]["side_px"]) == ([104, 117, 123], 16)


def test_bytes_grey_and_tags(adopt):
    unscaled = {name: LOGITS[name] for name in ("fit", "channels", "labels", "scores")}
    assert adopt({"kind": np.uint8}, **unscaled) == pytest.approx(softmax(COLOUR @ WEIGHTS), abs=1e-5)
    grey = softmax(PHOTO.convert("L").getpixel((0, 0)) / 255 * WEIGHTS[0])
    assert adopt({"shape": (1, 1, 16, 16)}, **LOGITS | {"channels": None}) == pytest.approx(grey, abs=1e-5)
    for ending in (["Sigmoid"], ["Sigmoid", "Abs"]):
        tags = adopt({"ending": ending}, tags=True, scores="probabilities", **PLAIN)
        assert tags == pytest.approx(expit(COLOUR / 255 @ WEIGHTS), abs=1e-5)


def test_a_branch_that_reads_from_outside_itself_survives(adopt, tmp_path):
    model = onnx.load(file := colour_network(tmp_path / "branching.onnx"))
    result = helper.make_tensor_value_info("inner", onnx.TensorProto.FLOAT, None)
    branch = helper.make_graph([helper.make_node("Identity", ["logits"], ["inner"])], "branch", [], [result])
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(True), "always"))
    model.graph.node.append(
        helper.make_node("If", ["always"], ["end"], then_branch=branch, else_branch=branch)
    )
    model.graph.output[0].name = "end"
    onnx.save(model, file)
    assert adopt(file, **LOGITS) == pytest.approx(EXPECTED, abs=1e-5)


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        ({}, LOGITS | {"labels": LABELS[:3]}, "gives 4 scores, and --labels has 3"),
        ({}, LOGITS | {"labels": "a,b,c,A"}, "'a' and 'A' more than once"),
        ({}, LOGITS | {"labels": "labels.txt"}, "There is no file 'labels.txt'"),
        ({}, LOGITS | {"size": 224}, "--size is 224, but the network's graph says 16"),
        ({}, LOGITS | {"mean": "124,116,104"}, "units of --scale"),
        ({}, LOGITS | {"std": 0}, "above 0"),
        ({}, LOGITS | {"mean": "0.5,0.5"}, "one number, or three"),
        ({}, LOGITS | {"channels": "grey"}, "takes three"),
        ({}, LOGITS | {"output_name": "other"}, "gives 'logits'"),
        ({}, PLAIN | {"scores": "probabilities"}, "not probabilities"),
        ({"ending": ["Softmax", "Abs"]}, LOGITS, "not logits"),
        ({"ending": ["Softmax"]}, LOGITS, "graph says probabilities"),
        ({"ending": ["Sigmoid"]}, PLAIN, "give --tags"),
        ({"kind": np.uint8}, LOGITS, "--scale is 1"),
        ({"shape": (1, 3, 16, 20)}, LOGITS, "one square picture"),
        ({"shape": (1, 3, 9000, 9000)}, LOGITS, "1 to 2048"),
        ({"shape": (None,) * 4}, LOGITS, r"--size .*\n  --layout "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_right_is_refused(adopt, tmp_path, network, options, message):
    with pytest.raises((SettingError, ModelError), match=message):
        adopt(network, **options)
    assert not (tmp_path / "ours.onnx").exists()


def test_weights_outside_the_networks_folder_are_not_read(adopt, tmp_path):
    (tmp_path / "inner").mkdir()
    saving = {"save_as_external_data": True, "size_threshold": 0, "location": "weights.data"}
    model = onnx.load(colour_network(tmp_path / "theirs.onnx", **saving), load_external_data=False)
    for location in ("../weights.data", str(tmp_path / "weights.data"), "missing.data"):
        for tensor in model.graph.initializer:
            tensor.external_data[0].value = location
        (tmp_path / "inner/theirs.onnx").write_bytes(model.SerializeToString())
        with pytest.raises(ModelError, match="within its folder"):
            adopt(tmp_path / "inner/theirs.onnx", **LOGITS)


def test_only_an_adopted_file_is_ever_replaced(tmp_path):
    theirs, another = (colour_network(tmp_path / name) for name in ("theirs.onnx", "another.onnx"))
    before = theirs.read_bytes()
    for out in (theirs, another, tmp_path / "photo.jpg"):
        with pytest.raises(SettingError):
            tellapart.adopt(theirs, out, **LOGITS)
    assert theirs.read_bytes() == another.read_bytes() == before
    for fit in ("pad", "crop"):
        tellapart.adopt(theirs, tmp_path / "ours.onnx", **LOGITS | {"fit": fit})
    assert tellapart.load(tmp_path / "ours.onnx").metadata.framing.views[0].framing.fit == "crop"
    with pytest.raises(SettingError, match="already a tellapart model"):
        tellapart.adopt(tmp_path / "ours.onnx", tmp_path / "twice.onnx", **LOGITS)
    another.write_text("not a network")
    with pytest.raises(ModelError, match="not an ONNX file"):
        tellapart.adopt(another, tmp_path / "twice.onnx", **LOGITS)


def test_the_errors_example_completes_the_command(tmp_path):
    colour_network(tmp_path / "theirs.onnx")
    (tmp_path / "labels.txt").write_bytes("\r\n".join([*LABELS, ""]).encode("utf-8-sig"))
    start = ("adopt", "theirs.onnx", "--out", "ours.onnx")
    refusal = command(*start, cwd=tmp_path)
    assert refusal.returncode == 1
    assert "--size" not in refusal.stderr
    result = command(*start, *refusal.stderr.splitlines()[-1].split(), "--json", cwd=tmp_path)
    assert json.loads(result.stdout)["classes"] == LABELS


def test_evaluate_does_not_mix_up_two_adoptions_of_one_network(tmp_path):
    random = np.random.default_rng(0)
    for label, colour in (("red", (180, 0, 0)), ("blue", (0, 0, 180))):
        (tmp_path / "photos" / label).mkdir(parents=True)
        for number in range(4):
            pixels = (random.integers(0, 60, (20, 20, 3)) + colour).astype(np.uint8)
            Image.fromarray(pixels).save(tmp_path / "photos" / label / f"{number}.png")
    for channels, accuracy in (("rgb", 1), ("bgr", 0)):
        theirs = colour_network(tmp_path / "theirs.onnx")
        tellapart.adopt(theirs, tmp_path / "ours.onnx", **LOGITS | {"channels": channels})
        assert tellapart.evaluate(tmp_path / "ours.onnx", tmp_path / "photos").score.accuracy == accuracy
