"""ConvNeXt as an ONNX graph, built straight from timm's published weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tellapart.networks.graph import FLOAT, Graph
from tellapart.networks.layout import parts_of
from tellapart.networks.normalising import IMAGENET_DEVIATION, IMAGENET_MEAN, add_normalising
from tellapart.networks.pooling import add_pooled
from tellapart.records.arrays import Floats
from tellapart.records.framing import View

STRIDE_PX = 32

_DEPTHS = (3, 3, 9, 3)
_EPSILON = 1e-6

Tensors = Mapping[str, Floats]


def add_convnext(graph: Graph, framed: str, tensors: Tensors, view: View, *, map_name: str) -> list[str]:
    """From uint8 [1, side, side, 3] to the view's parts, each [1, width].

    Each is pooled from a stage's normalised cells. The last stage's are named `map_name`.
    """
    cells = add_normalising(graph, framed, IMAGENET_MEAN, IMAGENET_DEVIATION)
    cells = _normalise(graph, _convolve(graph, cells, tensors, "stem.0", strides=[4, 4]), tensors, "stem.1")
    maps = []
    for stage, depth in enumerate(_DEPTHS):
        if stage:
            cells = _normalise(graph, cells, tensors, f"stages.{stage}.downsample.0")
            cells = _convolve(graph, cells, tensors, f"stages.{stage}.downsample.1", strides=[2, 2])
        for block in range(depth):
            cells = graph.op("Add", cells, _block(graph, cells, tensors, f"stages.{stage}.blocks.{block}."))
        ones = graph.floats(np.ones_like(tensors[f"stages.{stage}.blocks.0.gamma"]))
        name = map_name if stage == len(_DEPTHS) - 1 else None
        maps.append(graph.op("LayerNormalization", cells, ones, epsilon=_EPSILON, name=name))
    pooled = (name.split("_") for name in parts_of(view))
    return [add_pooled(graph, way, maps[int(stage) - 1]) for way, stage in pooled]


def _block(graph: Graph, cells: str, tensors: Tensors, prefix: str) -> str:
    """Its two matrices are stored as bytes. Their steps go into the scales before and after them."""
    widen, in_steps = _in_levels(graph, tensors[f"{prefix}mlp.fc1.weight"], axis=0)
    narrow, out_steps = _in_levels(graph, tensors[f"{prefix}mlp.fc2.weight"], axis=1)
    cells = _convolve(graph, cells, tensors, f"{prefix}conv_dw", pads=[3] * 4, group=len(in_steps))
    rows = graph.op("Flatten", _normalise(graph, cells, tensors, f"{prefix}norm", in_steps), axis=3)
    hidden = graph.op("Gemm", rows, widen, graph.floats(tensors[f"{prefix}mlp.fc1.bias"]), transB=1)
    bias = graph.floats(tensors[f"{prefix}mlp.fc2.bias"] / out_steps)
    change = graph.op("Gemm", graph.op("Gelu", hidden), narrow, bias, transB=1)
    change = graph.op("Mul", change, graph.floats(out_steps * tensors[f"{prefix}gamma"]))
    return graph.op("Reshape", change, graph.op("Shape", cells))


def _in_levels(graph: Graph, matrix: Floats, *, axis: int) -> tuple[str, Floats]:
    """Whole numbers up to 127, and what one is worth. Runtimes cast them once, and sum in float32."""
    steps = np.maximum(matrix.max(axis, keepdims=True), -matrix.min(axis, keepdims=True)) / 127
    return graph.op("Cast", graph.constant(np.rint(matrix / steps).astype(np.int8)), to=FLOAT), steps.ravel()


def _convolve(graph: Graph, cells: str, tensors: Tensors, name: str, **geometry: Any) -> str:
    planes = graph.op("Transpose", cells, perm=[0, 3, 1, 2])
    kernel, bias = graph.halves(tensors[f"{name}.weight"]), graph.floats(tensors[f"{name}.bias"])
    return graph.op("Transpose", graph.op("Conv", planes, kernel, bias, **geometry), perm=[0, 2, 3, 1])


def _normalise(graph: Graph, cells: str, tensors: Tensors, name: str, times: Floats | float = 1) -> str:
    scale, bias = (graph.floats(tensors[f"{name}.{kind}"] * times) for kind in ("weight", "bias"))
    return graph.op("LayerNormalization", cells, scale, bias, epsilon=_EPSILON)
