"""Class activation maps: exact, where a network ends in a mean over positions and a linear head."""

from dataclasses import dataclass, replace

import onnx

from tellapart.explaining.wiring import Wiring
from tellapart.networks.graph import Graph

_KEEP_VALUES = {"Cast", "Dropout", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}


@dataclass(frozen=True, kw_only=True)
class Readout:
    """One logit, as `tensor · weights + bias`. All three are names of tensors."""

    tensor: str
    weights: str
    """[1, width]"""
    bias: str


def add_readout(graph: Graph, wiring: Wiring, logits: str, choice: str) -> Readout:
    """The one of `logits` that the one-hot `choice` picks, from as early a tensor as it is linear in."""
    readout = Readout(tensor=logits, weights=choice, bias=graph.floats(0))
    while earlier := _step_back(graph, wiring, readout):
        readout = earlier
    return readout


def add_activation_map(graph: Graph, wiring: Wiring, features: str, weights: str) -> str | None:
    """[rows, columns], whose mean is `features · weights`. None unless `features` are a mean."""
    pool = wiring.maker(features)
    axes = {axis % 4 for name in pool.input[1:] for axis in wiring.integers(name)}
    if pool.op_type in ("GlobalAveragePool", "AveragePool") or (pool.op_type, axes) == ("ReduceMean", {2, 3}):
        cells = graph.op("Transpose", pool.input[0], perm=[0, 2, 3, 1])
    elif (pool.op_type, axes) == ("ReduceMean", {1, 2}):
        cells = pool.input[0]
    else:
        return None
    return graph.op("ReduceSum", graph.op("Mul", cells, weights), graph.ints([0, 3]), keepdims=0)


def _step_back(graph: Graph, wiring: Wiring, readout: Readout) -> Readout | None:
    node = wiring.maker(readout.tensor)
    takes_a_row = node.op_type == "Gather" and not any(each.i for each in node.attribute)
    if node.op_type in _KEEP_VALUES or takes_a_row or (node.op_type, len(node.input)) == ("Concat", 1):
        return replace(readout, tensor=node.input[0])
    inputs = [name for name in node.input if name]
    if node.op_type in ("Add", "Mul"):
        inputs.sort(key=wiring.varies, reverse=True)
    if len(inputs) < 2 or any(map(wiring.varies, inputs[1:])):
        return None
    tensor, operand, *offsets = inputs

    def as_row(constant: str) -> str:
        return graph.op("Reshape", constant, graph.ints([1, -1]))

    def weighed(constant: str) -> str:
        return graph.op("ReduceSum", graph.op("Mul", readout.weights, as_row(constant)), keepdims=0)

    weights, bias = readout.weights, readout.bias
    if node.op_type in ("Add", "Sub"):
        bias = graph.op(node.op_type, bias, weighed(operand))
    elif node.op_type in ("Mul", "Div"):
        weights = graph.op(node.op_type, weights, as_row(operand))
    elif node.op_type in ("Gemm", "MatMul", "Conv"):
        matrix = graph.op("Flatten", operand)  # On pooled features, a convolution is a dense layer.
        weights = graph.op("Gemm", weights, matrix, transB=int(not _stores_a_row_per_output(node)))
        bias = graph.op("Sum", bias, *map(weighed, offsets))
    else:
        return None
    return Readout(tensor=tensor, weights=weights, bias=bias)


def _stores_a_row_per_output(node: onnx.NodeProto) -> bool:
    return node.op_type == "Conv" or any(each.name == "transB" and each.i for each in node.attribute)
