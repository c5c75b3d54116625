"""Heatmaps that the model file computes itself, in the same pass as its answer."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tellapart.explaining.activation import Readout, add_activation_map, add_readout
from tellapart.explaining.placing import add_boxes, add_regridded
from tellapart.explaining.relevance import add_relevance_maps
from tellapart.explaining.wiring import Addition, Wiring
from tellapart.models.metadata import Metadata
from tellapart.models.spotting import POOLED_LOGITS, SPOT_MATCHES, SPOT_SLOPES
from tellapart.networks.graph import FLOAT, INT64, Graph, TensorType
from tellapart.networks.runtime import Session
from tellapart.records.arrays import Floats, Pixels
from tellapart.records.explanations import Method

_SHOWN: dict[str, TensorType] = {
    "heatmap": (FLOAT, ["heatmap_rows", "heatmap_columns"]),
    "heatmap_box": (FLOAT, [4]),
    "seen_box": (FLOAT, [4]),
}
_BEHIND: dict[str, TensorType] = {
    "heatmap_logit": (FLOAT, []),
    "heatmap_bias": (FLOAT, []),
    "heatmap_features": (FLOAT, ["heatmap_feature_count"]),
}
_LIKELIEST = -1
_OWN_WEIGHTS = np.zeros((1, 1), np.float32)


@dataclass(frozen=True, kw_only=True)
class Traced:
    """What either kind of mapper gives: the file's own outputs, and a map with its place."""

    probabilities: Floats
    status: int
    column: int
    logit: float
    bias: float | None
    values: Floats
    box: Floats
    seen: Floats
    features: Floats | None = None
    """What a linear head read."""


class Tracer:
    def __init__(self, method: Method, session: Session) -> None:
        self.method, self._session = method, session

    def trace(self, pixels: Pixels, column: int | None, weights: Floats | None = None) -> Traced:
        """With `weights`, its slope against the features, the map is that of another head."""
        inputs = {
            "image": pixels,
            "heatmap_choice": np.array(_LIKELIEST if column is None else column, np.int64),
            "heatmap_weights": _OWN_WEIGHTS if weights is None else weights[None].astype(np.float32),
        }
        outputs = ["probabilities", "status", "heatmap_logit", "heatmap_bias", "heatmap_features", *_SHOWN]
        probabilities, status, logit, bias, features, values, box, seen = self._session.run(outputs, inputs)
        return Traced(
            probabilities=probabilities,
            status=int(status),
            column=int(probabilities.argmax()) if column is None else column,
            logit=float(logit),
            bias=float(bias) if self.method == "activation" else None,
            values=values,
            box=box,
            seen=seen,
            features=features,
        )


def open_tracer(model_file: bytes, metadata: Metadata) -> Tracer | None:
    """None for a model whose graph shows neither a linear head on a mean nor the default model."""
    graph = Addition()
    choice = graph.input("heatmap_choice", (INT64, []))
    column = graph.op("Where", graph.op("Equal", choice, graph.ints(_LIKELIEST)), _likeliest(graph), choice)
    weights = graph.input("heatmap_weights", (FLOAT, [1, "heatmap_width"]))
    method = _add_heatmap(graph, Wiring(model_file), metadata, column, weights)
    if method is None:
        return None
    start = partial(graph.run_with, model_file, _SHOWN | _BEHIND)
    if method == "relevance":
        return Tracer(method, start())
    try:
        tracer = Tracer(method, start())
        return tracer if _adds_up(tracer) else None
    except Exception:  # An adopted graph can look right and not be. ONNX Runtime's errors share no base.
        return None


def with_heatmap(model_file: bytes, metadata: Metadata) -> bytes:
    """For a file that `open_tracer` accepts: the same, with the likeliest label's map as more outputs."""
    graph = Addition()
    _add_heatmap(graph, Wiring(model_file), metadata, _likeliest(graph), None)
    return graph.joined_to(model_file, _SHOWN)


def _likeliest(graph: Graph) -> str:
    return graph.op("ArgMax", "probabilities", keepdims=0)


def _adds_up(tracer: Tracer) -> bool:
    traced = tracer.trace(np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8), None)
    tolerance = 1e-3 * (1 + np.abs(traced.values).mean())
    return bool(traced.values.size > 1 and abs(traced.values.mean() + traced.bias - traced.logit) < tolerance)


def _add_heatmap(
    graph: Graph, wiring: Wiring, metadata: Metadata, column: str, other_weights: str | None
) -> Method | None:
    picked = graph.op("Equal", graph.ints(np.arange(len(metadata.classes))[None]), column)
    choice = graph.op("Cast", picked, to=FLOAT)
    readout = _add_slope(graph, wiring, choice)
    graph.op("ReduceSum", graph.op("Mul", "logits", choice), keepdims=0, name="heatmap_logit")
    graph.op("Identity", readout.bias, name="heatmap_bias")
    graph.op("Reshape", readout.tensor, graph.ints([-1]), name="heatmap_features")
    weights = readout.weights
    if other_weights:
        given = graph.op("Greater", graph.op("Size", other_weights), graph.ints(1))
        weights = graph.op("Where", given, other_weights, weights)

    box, seen = add_boxes(graph, metadata.framing.views[0].framing)
    graph.op("Identity", box, name="heatmap_box")
    graph.op("Identity", seen, name="seen_box")
    if values := add_activation_map(graph, wiring, readout.tensor, weights):
        graph.op("Identity", values, name="heatmap")
        return "activation"
    if maps := add_relevance_maps(graph, wiring, readout.tensor, weights, metadata.framing):
        # A later view sees no more than the first does, so the first one's grid can hold them all.
        onto_first = partial(add_regridded, graph, to_box=box, to_cells=maps[0].cells)
        later = [onto_first(each.values, add_boxes(graph, each.framing)[0], each.cells) for each in maps[1:]]
        graph.op("Sum", maps[0].values, *later, name="heatmap")
        return "relevance"
    return None


def _add_slope(graph: Graph, wiring: Wiring, choice: str) -> Readout:
    """Where the head reads spots, the weights go on with its slope against each, as `Spotter.slope` does."""
    reads_spots = wiring.varies(POOLED_LOGITS)
    readout = add_readout(graph, wiring, POOLED_LOGITS if reads_spots else "logits", choice)
    before = wiring.maker(readout.tensor)
    if (before.op_type, before.input[:1]) == ("Slice", ["features"]):  # The pooled ones.
        readout = replace(readout, tensor="features")
    if not reads_spots:
        return readout
    shares = graph.op("Softmax", graph.op("MatMul", choice, SPOT_MATCHES))
    slopes = graph.op("Gemm", shares, graph.op("MatMul", choice, SPOT_SLOPES), transA=1)
    weights = graph.op("Concat", readout.weights, graph.op("Flatten", slopes, axis=0), axis=1)
    return replace(readout, weights=weights)
