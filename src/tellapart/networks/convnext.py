"""ConvNeXt as an ONNX graph, built straight from timm's published weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tellapart.networks.graph import Graph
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
    scale = tensors[f"{prefix}gamma"]
    cells = _convolve(graph, cells, tensors, f"{prefix}conv_dw", pads=[3] * 4, group=len(scale))
    rows = graph.op("Flatten", _normalise(graph, cells, tensors, f"{prefix}norm"), axis=3)
    hidden = graph.op("Gelu", _dense(graph, rows, tensors, f"{prefix}mlp.fc1"))
    change = graph.op("Mul", _dense(graph, hidden, tensors, f"{prefix}mlp.fc2"), graph.floats(scale))
    return graph.op("Reshape", change, graph.op("Shape", cells))


def _convolve(graph: Graph, cells: str, tensors: Tensors, name: str, **geometry: Any) -> str:
    planes = graph.op("Transpose", cells, perm=[0, 3, 1, 2])
    kernel, bias = graph.halves(tensors[f"{name}.weight"]), graph.floats(tensors[f"{name}.bias"])
    return graph.op("Transpose", graph.op("Conv", planes, kernel, bias, **geometry), perm=[0, 2, 3, 1])


def _normalise(graph: Graph, cells: str, tensors: Tensors, name: str) -> str:
    scale, bias = graph.floats(tensors[f"{name}.weight"]), graph.floats(tensors[f"{name}.bias"])
    return graph.op("LayerNormalization", cells, scale, bias, epsilon=_EPSILON)


def _dense(graph: Graph, rows: str, tensors: Tensors, name: str) -> str:
    weight, bias = graph.levels(tensors[f"{name}.weight"]), graph.floats(tensors[f"{name}.bias"])
    return graph.op("Gemm", rows, weight, bias, transB=1)
