"""DINOv2 as an ONNX graph, built straight from its published weights."""

from collections.abc import Mapping

import numpy as np

from tellapart.networks.graph import FLOAT, Graph
from tellapart.networks.layout import DETAIL_BLOCK, PATCH_PX, TAPPED_BLOCKS
from tellapart.networks.normalising import IMAGENET_DEVIATION, IMAGENET_MEAN
from tellapart.networks.pooling import add_pooled, add_spots, centre_shares
from tellapart.records.arrays import Floats
from tellapart.records.framing import View

HEAD_WIDTH = 64
EPSILON = 1e-6

Tensors = Mapping[str, Floats]


def add_dinov2(
    graph: Graph, framed: str, tensors: Tensors, view: View, *, map_name: str
) -> tuple[list[str], list[str]]:
    """From uint8 [1, side, side, 3] to the view's parts, each [1, width], and to its spots, if any.

    The last block's patches are named `map_name`, as [1, rows, columns, width].
    """
    grid = view.framing.side_px // PATCH_PX
    tokens = _embed(graph, framed, tensors, grid)
    parts, patches = [], {}
    for block in range(1, TAPPED_BLOCKS[-1] + 1):
        prefix = f"encoder.layer.{block - 1}."
        layer = {name.removeprefix(prefix): tensors[name] for name in tensors if name.startswith(prefix)}
        tokens = graph.op("Add", tokens, _attend(graph, _normalise(graph, tokens, layer, "norm1"), layer))
        tokens = graph.op("Add", tokens, _mix(graph, _normalise(graph, tokens, layer, "norm2"), layer))
        if block not in TAPPED_BLOCKS:
            continue
        normed = _normalise(graph, tokens, tensors, "layernorm")
        patches[block] = graph.op("Slice", normed, graph.ints([1]), graph.ints([1 + grid * grid]))
        feature_map = graph.op(
            "Reshape",
            patches[block],
            graph.ints([1, grid, grid, -1]),
            name=map_name if block == TAPPED_BLOCKS[-1] else None,
        )
        parts += [graph.op("Gather", normed, graph.ints([0])), add_pooled(graph, "mean", feature_map)]
    parts += [add_pooled(graph, way, feature_map) for way in ("max", "min")]
    if view.centred:
        bell = graph.floats(centre_shares(grid)[None])
        parts += [graph.op("MatMul", bell, patches[block]) for block in TAPPED_BLOCKS[1:]]
    return parts, add_spots(graph, patches[DETAIL_BLOCK], view.spots) if view.spots else []


def _embed(graph: Graph, framed: str, tensors: Tensors, grid: int) -> str:
    """The class token and then the patches, row by row: [1 + grid², width]."""
    rows = graph.op("Reshape", framed, graph.ints([grid, PATCH_PX, grid, PATCH_PX * 3]))
    patches = graph.op("Reshape", graph.op("Transpose", rows, perm=[0, 2, 1, 3]), graph.ints([grid**2, -1]))
    mean, deviation = (
        graph.floats(np.tile(np.array(x, np.float32) * 255, PATCH_PX**2))
        for x in (IMAGENET_MEAN, IMAGENET_DEVIATION)
    )
    patches = graph.op("Div", graph.op("Sub", graph.op("Cast", patches, to=FLOAT), mean), deviation)

    kernel = tensors["embeddings.patch_embeddings.projection.weight"]
    positions = tensors["embeddings.position_embeddings"][0]
    offsets = _resample(positions[1:], grid) + tensors["embeddings.patch_embeddings.projection.bias"]
    embedded = _dense(graph, patches, kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1), offsets)
    class_token = graph.floats(tensors["embeddings.cls_token"][0] + positions[:1])
    return graph.op("Concat", class_token, embedded, axis=0)


def _resample(positions: Floats, grid: int) -> Floats:
    """The square grid of position vectors at another size, as PyTorch's bicubic mode computes it."""
    trained = round(len(positions) ** 0.5)
    centres = (np.arange(grid) + 0.5) * trained / grid - 0.5
    taps = np.floor(centres)[:, None] + np.arange(-1, 3)
    d, a = np.abs(taps - centres[:, None]), -0.75
    weights = np.where(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1, a * (((d - 5) * d + 8) * d - 4))
    matrix = np.zeros((grid, trained))
    np.add.at(matrix, (np.arange(grid)[:, None], taps.clip(0, trained - 1).astype(int)), weights)
    rows = (matrix @ positions.reshape(trained, -1)).reshape(grid, trained, -1)
    resampled: Floats = (matrix @ rows).reshape(grid * grid, -1)
    return resampled


def _normalise(graph: Graph, tokens: str, tensors: Tensors, name: str) -> str:
    scale, bias = graph.floats(tensors[f"{name}.weight"]), graph.floats(tensors[f"{name}.bias"])
    return graph.op("LayerNormalization", tokens, scale, bias, epsilon=EPSILON)


def _dense(graph: Graph, tokens: str, weight: Floats, bias: Floats) -> str:
    return graph.op("Gemm", tokens, graph.halves(weight), graph.floats(bias), transB=1)


def _scaled_dense(graph: Graph, tokens: str, layer: Tensors, name: str, scale: Floats) -> str:
    return _dense(graph, tokens, layer[f"{name}.weight"] * scale[:, None], layer[f"{name}.bias"] * scale)


def _attend(graph: Graph, tokens: str, layer: Tensors) -> str:
    width = len(layer["norm1.weight"])
    scales = {"query": HEAD_WIDTH**-0.5, "key": 1.0, "value": 1.0}
    weight, bias = (
        np.concatenate([layer[f"attention.attention.{role}.{kind}"] * s for role, s in scales.items()])
        for kind in ("weight", "bias")
    )
    by_head = graph.op("Reshape", _dense(graph, tokens, weight, bias), graph.ints([0, -1, HEAD_WIDTH]))
    query, key, value = graph.split(graph.op("Transpose", by_head, perm=[1, 0, 2]), 3)
    attention = graph.op("Softmax", graph.op("MatMul", query, graph.op("Transpose", key, perm=[0, 2, 1])))
    attended = graph.op("Transpose", graph.op("MatMul", attention, value), perm=[1, 0, 2])
    attended = graph.op("Reshape", attended, graph.ints([-1, width]))
    return _scaled_dense(graph, attended, layer, "attention.output.dense", layer["layer_scale1.lambda1"])


def _mix(graph: Graph, tokens: str, layer: Tensors) -> str:
    hidden = graph.op("Gelu", _dense(graph, tokens, layer["mlp.fc1.weight"], layer["mlp.fc1.bias"]))
    return _scaled_dense(graph, hidden, layer, "mlp.fc2", layer["layer_scale2.lambda1"])
