"""The last part of a model file: from features to probabilities and a status."""

from dataclasses import dataclass

import numpy as np
from safetensors.numpy import save

from tellapart.learning.decisions import WINNING_MARGIN
from tellapart.learning.ridge import Linear
from tellapart.networks.graph import INT64, Graph
from tellapart.records.arrays import Floats
from tellapart.records.samples import Task


@dataclass(frozen=True, kw_only=True)
class Head:
    linear: Linear
    """From features to logits, with the calibration folded in."""
    leans: Floats
    centres: Floats
    """[centres, width], unit length."""
    token_columns: slice
    """The features that are compared with the centres."""
    unfamiliar_beyond: float
    accept_at: float

    def to_bytes(self) -> bytes:
        arrays = {**vars(self.linear), "centres": self.centres, "leans": self.leans}
        arrays["thresholds"] = np.array([self.accept_at, self.unfamiliar_beyond])
        return save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def add_head(graph: Graph, head: Head, task: Task) -> None:
    """Adds `logits`, `probabilities` and `status` after `features`. `learning.decisions` is its twin."""
    centred = graph.op("Sub", "features", graph.floats(head.linear.centre))
    weights, bias = graph.floats(head.linear.weights), graph.floats(head.linear.bias)
    logits = graph.op("Squeeze", graph.op("Gemm", centred, weights, bias, name="logits"), graph.ints([0]))
    if head.leans.any():
        logits = _add_leans(graph, logits, head.leans, task)
    if task == "classes":
        confidence = graph.op("ReduceMax", graph.op("Softmax", logits, name="probabilities"), keepdims=0)
    else:
        graph.op("Sigmoid", logits, name="probabilities")
        confidence = graph.op("ReduceMin", graph.op("Sigmoid", graph.op("Abs", logits)), keepdims=0)
    unsure = graph.op("Cast", graph.op("Less", confidence, graph.floats(head.accept_at)), to=INT64)

    columns = (graph.ints([edge]) for edge in (head.token_columns.start, head.token_columns.stop, 1))
    token = graph.op("Slice", "features", *columns)
    direction = graph.op("Div", token, graph.op("ReduceL2", token))
    nearest = graph.op("ReduceMax", graph.op("MatMul", direction, graph.floats(head.centres.T)), keepdims=0)
    unfamiliar = graph.op("Less", nearest, graph.floats(1 - head.unfamiliar_beyond))
    graph.op("Where", unfamiliar, graph.ints(2), unsure, name="status")


def _add_leans(graph: Graph, logits: str, leans: Floats, task: Task) -> str:
    wanted, margin = graph.op("Add", logits, graph.floats(leans)), graph.floats(WINNING_MARGIN)
    if task == "tags":
        needed = to_beat = graph.floats(0)
        raised = graph.op("Mul", margin, graph.op("Add", wanted, graph.floats(1)))
    else:
        needed, to_beat = graph.op("ReduceMax", wanted), graph.op("ReduceMax", logits)
        raised = graph.op("Add", to_beat, margin)
    overtakes = graph.op("And", graph.op("GreaterOrEqual", wanted, needed), graph.op("Less", logits, to_beat))
    return graph.op("Where", overtakes, raised, logits)
