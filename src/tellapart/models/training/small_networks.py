"""`tiny-cnn` and `cnn`, which learn from scratch, and their graphs."""

import torch
from torch import Tensor, nn

from tellapart.models.plans import NetworkPlan
from tellapart.networks.graph import FLOAT, UINT8, Graph
from tellapart.networks.ready import Network

_MIDDLE_LEVEL, _LEVELS_PER_UNIT = 128, 64
_CNN_FILTERS = (16, 32, 64, 128)
_TINY_FILTERS, _TINY_GRID = (16, 24), 3  # 24 × 3 × 3 = 216 features.


class SmallNetwork(nn.Module):
    """uint8 [photos, side, side, 3] to features."""

    def __init__(self, plan: NetworkPlan) -> None:
        super().__init__()
        self.side_px = plan.side_px
        self.averages = plan.architecture == "cnn"
        blocks, self.width = _cnn_blocks(plan) if self.averages else _tiny_blocks(plan)
        self.blocks = nn.Sequential(*blocks)

    def forward(self, framed: Tensor) -> Tensor:
        maps: Tensor = self.blocks((framed.permute(0, 3, 1, 2).float() - _MIDDLE_LEVEL) / _LEVELS_PER_UNIT)
        return maps.mean((2, 3)) if self.averages else maps.permute(0, 2, 3, 1).flatten(1)

    def export(self) -> Network:
        """Written layer by layer, which spares the seconds that PyTorch's exporter takes to start.

        Each block's output is named, from `block_1`, and is [1, rows, columns, filters].
        """
        graph = Graph()
        framed = graph.input("framed", (UINT8, [1, self.side_px, self.side_px, 3]))
        centred = graph.op("Sub", graph.op("Cast", framed, to=FLOAT), graph.floats(_MIDDLE_LEVEL))
        maps = graph.op("Div", centred, graph.floats(_LEVELS_PER_UNIT))
        for number, block in enumerate(self.blocks, 1):
            maps = graph.op("Transpose", maps, perm=[0, 3, 1, 2])  # Runtimes cancel each pair of these.
            for layer in block.children():
                maps = _add_layer(graph, maps, layer)
            maps = graph.op("Transpose", maps, perm=[0, 2, 3, 1], name=f"block_{number}")
        if self.averages:
            maps = graph.op("Identity", maps, name="feature_map")
            graph.op("ReduceMean", maps, graph.ints([1, 2]), keepdims=0, name="features")
        else:
            graph.op("Flatten", maps, name="features")
        onnx = graph.serialise({"features": (FLOAT, [1, self.width])}, {})
        return Network(onnx=onnx, width=self.width, weights=())


class _Convolution(nn.Module):
    """Convolution, batch normalisation, ReLU."""

    def __init__(self, inputs: int, filters: int, kernel: int) -> None:
        super().__init__()
        self.convolve = nn.Conv2d(inputs, filters, kernel, padding=kernel // 2, bias=False)
        self.normalise = nn.BatchNorm2d(filters)

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu_(self.normalise(self.convolve(maps)))


def _cnn_blocks(plan: NetworkPlan) -> tuple[list[nn.Sequential], int]:
    blocks: list[nn.Sequential] = []
    inputs = 3
    for filters in (round(usual * plan.width) for usual in _CNN_FILTERS):
        pool = [nn.MaxPool2d(2)] if blocks else []
        blocks.append(
            nn.Sequential(*pool, _Convolution(inputs, filters, 3), _Convolution(filters, filters, 3))
        )
        inputs = filters
    return blocks, inputs


def _tiny_blocks(plan: NetworkPlan) -> tuple[list[nn.Sequential], int]:
    first, second = round(_TINY_FILTERS[0] * plan.width), _TINY_FILTERS[1]
    # The last pooling leaves the same grid whatever the side.
    stride, spare = divmod(plan.side_px // 2, _TINY_GRID)
    blocks = [
        nn.Sequential(_Convolution(3, first, 5), nn.MaxPool2d(2)),
        nn.Sequential(_Convolution(first, second, 5), nn.MaxPool2d(stride + spare, stride)),
    ]
    return blocks, second * _TINY_GRID**2


def _add_layer(graph: Graph, maps: str, layer: nn.Module) -> str:
    if isinstance(layer, nn.MaxPool2d):
        return graph.op("MaxPool", maps, kernel_shape=[layer.kernel_size] * 2, strides=[layer.stride] * 2)
    assert isinstance(layer, _Convolution)
    folded = nn.utils.fuse_conv_bn_eval(layer.convolve, layer.normalise)
    weights, bias = (graph.floats(values.detach().numpy()) for values in folded.parameters())
    return graph.op("Relu", graph.op("Conv", maps, weights, bias, pads=[*folded.padding] * 2))
