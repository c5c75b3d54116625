import numpy as np
import onnx
import pytest
from explaining.scenes import EMBLEMS, MARK, peaks_in, save_scenes, scene
from onnx import numpy_helper
from PIL import Image, ImageDraw
from ready_made.foreign_networks import PLAIN, colour_network
from shapes import train

import tellapart
from tellapart.explaining.heatmaps import Explainer, heatmap_model
from tellapart.explaining.overlays import heat_of, overlay
from tellapart.explaining.placing import add_regridded
from tellapart.learning.ridge import Linear
from tellapart.models.assembly import finish
from tellapart.models.head import add_decision, add_linear
from tellapart.models.metadata import Metadata, Thresholds
from tellapart.networks.extractor import IMAGE
from tellapart.networks.framing import add_framing
from tellapart.networks.graph import FLOAT, Graph, cut
from tellapart.networks.layout import emphasis, meaning_columns
from tellapart.networks.runtime import in_streams, open_session
from tellapart.records.framing import WHOLE_PHOTO, Framing, Recipe, View

SIZE = 112


@pytest.fixture(scope="module")
def emblems(tmp_path_factory):
    return save_scenes(tmp_path_factory.mktemp("emblems"), {name: (name, False) for name in EMBLEMS}, 12)


@pytest.fixture(scope="module")
def model(emblems, tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    train(emblems, project, size=SIZE)
    return tellapart.load(project)


@pytest.fixture(scope="module")
def explainer(model):
    return Explainer(model)


def unseen(count):
    random = np.random.default_rng(1)
    drawn = [(label, *scene(label, random)) for label in EMBLEMS * (count // 2)]
    return [(label, np.asarray(image), box) for label, image, box in drawn]


def tensors(model, pixels, *names):
    return open_session(cut(model.file, {"image": IMAGE}, names)).run(None, {"image": pixels})


def with_head(model, change, folder):
    file = onnx.load(model.path)
    name = next(node.input[1] for node in file.graph.node if "logits" in node.output)
    weights = next(constant for constant in file.graph.initializer if constant.name == name)
    weights.CopyFrom(numpy_helper.from_array(change(numpy_helper.to_array(weights)), name))
    onnx.save(file, folder / "changed.onnx")
    return Explainer(tellapart.load(folder / "changed.onnx"))


def red_spot(size, centre, radius):
    image = Image.new("RGB", size, (40, 90, 90))
    ImageDraw.Draw(image).circle((centre[0] * size[0] - 0.5, centre[1] * size[1] - 0.5), radius, "red")
    return np.asarray(image)


def redness_model(path, framing, pool="ReduceMean"):
    """Its feature map is the framed picture itself, so its heatmap shows exactly where things went."""
    graph = Graph()
    framed = add_framing(graph, graph.input("image", IMAGE), framing, name="framed")
    graph.op(pool, graph.op("Cast", framed, to=FLOAT), graph.ints([1, 2]), keepdims=0, name="features")
    add_linear(graph, Linear(centre=np.full(3, 9.0), weights=np.eye(3)[:, :2] / 50, bias=np.array([1, 2])))
    add_decision(graph, task="classes", accept_at=0.9)
    metadata = Metadata(
        task="classes",
        classes=("red", "green"),
        framing=Recipe(views=(View(network="redness", framing=framing),), white_level=None),
        thresholds=Thresholds(accept_at=0.9, unfamiliar_beyond=None, leans={}),
        weights=(),
    )
    path.write_bytes(finish(graph, metadata))
    return tellapart.load(path)


def test_the_peak_is_on_the_deciding_part(explainer):
    hits = in_streams(lambda case: peaks_in(explainer.explain(case[1])[0], case[2]), unseen(30))
    assert explainer.method == "relevance"
    assert np.mean(list(hits)) >= 0.9


def test_a_planted_shortcut_shows(tmp_path):
    source = save_scenes(tmp_path / "photos", {"passed": (None, True), "failed": (None, False)}, 10)
    train(source, tmp_path / "project", size=SIZE)
    explainer, random = Explainer(tellapart.load(tmp_path / "project")), np.random.default_rng(1)
    for _ in range(6):
        heatmap, _ = explainer.explain(np.asarray(scene(None, random, marked=True)[0]))
        assert heatmap.label == "passed"
        assert peaks_in(heatmap, MARK)


def test_a_shuffled_head_changes_the_map(model, explainer, tmp_path):
    other = with_head(model, np.random.default_rng(0).permutation, tmp_path)
    pairs = [
        [np.ravel(e.explain(p, label)[0].values) for e in (explainer, other)] for label, p, _ in unseen(8)
    ]
    assert np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs]) < 0.4


def test_a_head_that_reads_only_the_class_token_is_mapped(model, tmp_path):
    kept = np.zeros((len(emphasis(model.metadata.framing)), 1), np.float32)
    kept[meaning_columns(model.metadata.framing)] = 1
    explainer = with_head(model, lambda weights: weights * kept, tmp_path)
    assert sum(peaks_in(explainer.explain(p, label)[0], box) for label, p, box in unseen(8)) >= 7


def test_the_answer_is_the_models_own_and_any_label_can_be_mapped(model, explainer):
    label, pixels, box = unseen(2)[0]
    heatmap, prediction = explainer.explain(pixels)
    other, same = explainer.explain(pixels, "CROSS")
    assert prediction == same
    assert prediction.probabilities == pytest.approx(model.predict(pixels)[0].probabilities, abs=1e-5)
    assert (heatmap.label, other.label) == (label, "cross")
    assert not peaks_in(other, box)


def test_the_file_for_browsers_gives_the_same_map_and_shares_its_weights(model, explainer):
    file, pixels = heatmap_model(model), unseen(2)[1][1]
    onnx.checker.check_model(file)
    values, box = open_session(file).run(["heatmap", "heatmap_box"], {"image": pixels})
    heatmap, _ = explainer.explain(pixels)
    assert values == pytest.approx(np.array(heatmap.values), abs=1e-3)
    assert tuple(box) == heatmap.box
    assert len(file) < 1.01 * len(model.file)


def test_an_activation_maps_mean_plus_the_bias_is_the_logit(emblems, tmp_path):
    train(emblems, tmp_path, model="mobilenet", size=None)
    pixels = unseen(2)[0][1]
    for model in map(tellapart.load, (tmp_path, "imagenet/mobilenetv2")):
        explainer, (logits,) = Explainer(model), tensors(model, pixels, "logits")
        for column in (0, 1):
            heatmap, _ = explainer.explain(pixels, model.classes[column])
            assert (heatmap.method, np.shape(heatmap.values)) == ("activation", (7, 7))
            assert np.mean(heatmap.values) + heatmap.bias == pytest.approx(logits[0, column], abs=1e-3)


@pytest.mark.parametrize(
    ("network", "method"),
    [
        ({}, "activation"),
        ({"shape": (1, 16, 16, 3), "last": True, "opset": 18}, "activation"),
        ({"ending": ["Softsign"]}, "occlusion"),
    ],
)
def test_an_adopted_network_gets_the_method_that_its_graph_allows(network, method, tmp_path):
    foreign = colour_network(tmp_path / "foreign.onnx", **network)
    tellapart.adopt(foreign, out=tmp_path / "adopted.onnx", scores="logits", **PLAIN)
    model = tellapart.load(tmp_path / "adopted.onnx")
    heatmap, _ = Explainer(model).explain(red_spot((160, 80), (0.8, 0.3), 12), "red")
    assert heatmap.method == method
    assert (heatmap_model(model) is None) == (method == "occlusion")
    assert peaks_in(heatmap, (112, 10, 144, 38), (160, 80))


@pytest.mark.parametrize("fit", ["stretch", "pad", "crop"])
@pytest.mark.parametrize("region", [WHOLE_PHOTO, (0.3, 0.1, 0.9, 0.7)])
def test_overlays_line_up(fit, region, tmp_path):
    framing = Framing(side_px=96, fit=fit, region=region)
    explainer = Explainer(redness_model(tmp_path / "model.onnx", framing))
    middle = np.reshape(region, (2, 2)).mean(0)
    for size, radius in (((300, 200), 9), ((200, 300), 9), ((1800, 150), 12), ((11, 7), 0.5)):
        centre = (np.floor(middle * size + min(size) * np.array([0.12, -0.1])) + 0.5) / size
        heatmap, _ = explainer.explain(red_spot(size, centre, radius), "red")
        heat, seen = heat_of(heatmap, *size)
        found = np.argwhere(heat > 0.8 * heat.max()).mean(0)[::-1] + 0.5
        assert found == pytest.approx(centre * size, abs=max(0.6, max(size) / 200))
        assert seen.all() == (region == WHOLE_PHOTO and fit != "crop")


def test_occlusion_lines_up_and_says_when_it_finds_nothing(tmp_path):
    framing = Framing(side_px=64, fit="pad", region=(0.5, 0, 1, 1))
    explainer = Explainer(redness_model(tmp_path / "model.onnx", framing, pool="ReduceMax"))
    heatmap, _ = explainer.explain(red_spot((400, 100), (0.84, 0.37), 8), "red")
    assert heatmap.method == "occlusion"
    assert peaks_in(heatmap, (320, 22, 352, 52), (400, 100))
    blank, _ = explainer.explain(np.full((64, 128, 3), 200, np.uint8))
    assert blank.flat
    assert np.ptp(np.asarray(overlay(Image.new("RGB", (128, 64), "white"), blank)), axis=2).max() == 0


def test_a_second_views_map_lands_where_that_view_looked():
    graph = Graph()
    values = graph.floats([[8, 0], [0, 4]])
    inner, outer = graph.floats([0.25, 0, 0.75, 1]), graph.floats(WHOLE_PHOTO)
    name = add_regridded(graph, values, inner, 2, to_box=outer, to_cells=4)
    (moved,) = open_session(graph.serialise({name: (FLOAT, [4, 4])}, {})).run(None, {})
    assert moved.tolist() == [[0, 16, 0, 0], [0, 16, 0, 0], [0, 0, 8, 0], [0, 0, 8, 0]]
