"""MobileNetV2 as an ONNX graph, built straight from timm's published weights."""

from collections.abc import Mapping

import numpy as np

from tellapart.networks.graph import Graph
from tellapart.networks.normalising import IMAGENET_DEVIATION, IMAGENET_MEAN, add_normalising
from tellapart.records.arrays import Floats

WIDTH = 1280

_EPSILON = 1e-5
_BLOCKS_AND_STRIDE = ((1, 1), (2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1))

Tensors = Mapping[str, Floats]


def stage_names(map_name: str = "feature_map") -> list[str]:
    """The output of the first convolution, then of each of the seven stages: [1, channels, rows, columns]."""
    return [f"{map_name}/stage_{stage}" for stage in range(len(_BLOCKS_AND_STRIDE) + 1)]


def add_mobilenet(graph: Graph, framed: str, tensors: Tensors, *, map_name: str) -> str:
    """From uint8 [1, side, side, 3], of any side, to [1, 1280].

    That is the mean of the map named `map_name`, which is [1, rows, columns, 1280].
    """
    stem, *stages = stage_names(map_name)
    pixels = add_normalising(graph, framed, IMAGENET_MEAN, IMAGENET_DEVIATION)
    layer = graph.op("Transpose", pixels, perm=[0, 3, 1, 2])
    layer = _relu6(graph, _convolve(graph, layer, tensors, "conv_stem", "bn1", stride=2), name=stem)
    for stage, (blocks, stride) in enumerate(_BLOCKS_AND_STRIDE):
        for block in range(blocks):
            prefix = f"blocks.{stage}.{block}."
            own = {name.removeprefix(prefix): tensors[name] for name in tensors if name.startswith(prefix)}
            change = _add_block(graph, layer, own, stride=1 if block else stride)
            layer = graph.op("Add", layer, change) if block else change  # The first changes the shape.
        layer = graph.op("Identity", layer, name=stages[stage])
    layer = _relu6(graph, _convolve(graph, layer, tensors, "conv_head", "bn2"))
    feature_map = graph.op("Transpose", layer, perm=[0, 2, 3, 1], name=map_name)
    return graph.op("ReduceMean", feature_map, graph.ints([1, 2]), keepdims=0)


def _add_block(graph: Graph, layer: str, tensors: Tensors, *, stride: int) -> str:
    """Widen, filter each channel by itself, then narrow. The very first block does not widen."""
    *activated, narrowing = (
        ("conv_pw", "conv_dw", "conv_pwl") if "conv_pwl.weight" in tensors else ("conv_dw", "conv_pw")
    )
    for number, name in enumerate(activated, 1):
        channels = len(tensors[f"{name}.weight"])
        options = {"stride": stride, "groups": channels} if name == "conv_dw" else {}
        layer = _relu6(graph, _convolve(graph, layer, tensors, name, f"bn{number}", **options))
    return _convolve(graph, layer, tensors, narrowing, f"bn{len(activated) + 1}")


def _convolve(
    graph: Graph, layer: str, tensors: Tensors, name: str, norm: str, *, stride: int = 1, groups: int = 1
) -> str:
    """A convolution with the batch normalisation after it folded in."""
    scale = tensors[f"{norm}.weight"] / np.sqrt(tensors[f"{norm}.running_var"] + _EPSILON)
    kernel = tensors[f"{name}.weight"] * scale[:, None, None, None]
    bias = tensors[f"{norm}.bias"] - tensors[f"{norm}.running_mean"] * scale
    geometry = {"strides": [stride] * 2, "pads": [kernel.shape[-1] // 2] * 4, "group": groups}
    return graph.op("Conv", layer, graph.floats(kernel), graph.floats(bias), name=None, **geometry)


def _relu6(graph: Graph, layer: str, name: str | None = None) -> str:
    return graph.op("Clip", layer, graph.floats(0), graph.floats(6), name=name)
