import numpy as np
import onnx
import pytest

from tellapart.errors import ModelError
from tellapart.models.voting import NEIGHBOURS, Vote, add_vote, read_search
from tellapart.networks.graph import FLOAT, INT64, Graph, cut
from tellapart.networks.runtime import open_session
from tellapart.records.arrays import FeatureRows

both_metrics = pytest.mark.parametrize("metric", ["l1", "l2"])


def file_of(vote):
    graph = Graph()
    points = graph.op("Identity", graph.input("input", (FLOAT, [1, vote.examples.shape[1]])), name="features")
    graph.op("Identity", add_vote(graph, vote, points), name="scores")
    return graph.serialise({"scores": (FLOAT, [1, "classes"]), NEIGHBOURS: (INT64, [1, vote.k])}, {})


def assert_file_agrees(vote, queries):
    file, points = file_of(vote), queries.astype(np.float32)
    session = open_session(file)
    answers = [session.run(None, {"input": point[None]}) for point in points]
    scores, neighbours = map(np.vstack, zip(*answers, strict=True))
    assert np.array_equal(neighbours, read_search(file).neighbours(points))
    assert np.allclose(scores, vote.scores(FeatureRows.of(queries)), atol=1e-6)


@both_metrics
@pytest.mark.parametrize("seed", range(12))
def test_the_file_finds_the_kernels_neighbours_among_many_ties(metric, seed):
    random = np.random.default_rng(seed)
    count, width = [1, 26, 333, 1501][seed % 4], [2, 48, 700][seed % 3]
    examples = random.choice([0, 255], (count // 3 + 1, width)).astype(np.uint8)
    examples = examples[random.integers(0, len(examples), count)]
    queries = random.choice([0, 255], (6, width)).astype(np.uint8)
    queries[0] = 0  # The padding is zeros too, and must not be found.
    k = min(count, int(random.choice([1, 3, 9, 25])))
    assert_file_agrees(Vote(examples, random.random((count, 11)) < 0.3, k, metric), queries)


@both_metrics
def test_the_file_is_exact_at_the_largest_width(metric):
    examples = np.full((3, 224 * 224 * 3), 255, np.uint8)
    examples[:, -1] = [1, 0, 2]
    assert_file_agrees(Vote(examples, np.eye(3, dtype=bool), 3, metric), np.zeros_like(examples[:1]))


@both_metrics
@pytest.mark.parametrize("width", [2, 384])
def test_the_file_agrees_on_features(metric, width):
    random = np.random.default_rng(width)
    points = random.normal(size=(421, width)).astype(np.float32)
    truth = np.eye(4, dtype=bool)[random.integers(0, 4, 401)]
    assert_file_agrees(Vote(points[:401], truth, 7, metric), points[401:])


def test_the_file_is_a_byte_a_pixel_and_can_be_entered_at_its_neighbours():
    random = np.random.default_rng(0)
    examples = random.integers(0, 256, (2003, 768), np.uint8)
    vote = Vote(examples, np.eye(100, dtype=bool)[random.integers(0, 100, 2003)], 5, "l1")
    file = file_of(vote)
    onnx.checker.check_model(file, full_check=True)
    assert len(file) < 1.03 * examples.size

    search = read_search(file)
    assert (search.points, search.k, search.metric) == ("features", 5, "l1")
    assert np.array_equal(search.examples, examples)
    rest = cut(file, {NEIGHBOURS: (INT64, [1, 5])}, ["scores"])
    assert len(rest) < examples.size / 50
    (scores,) = open_session(rest).run(None, {NEIGHBOURS: search.neighbours(examples[:1])})
    assert np.allclose(scores, vote.scores(FeatureRows.of(examples[:1])))


def test_other_models_have_no_search_and_damaged_ones_say_so():
    file = file_of(Vote(np.zeros((2, 3), np.uint8), np.eye(2, dtype=bool), 1, "l2"))
    assert read_search(cut(file, {"input": (FLOAT, [1, 3])}, ["features"])) is None
    damaged = onnx.load_model_from_string(file)
    damaged.graph.initializer[0].raw_data = b"short"
    with pytest.raises(ModelError, match="damaged"):
        read_search(damaged.SerializeToString())
