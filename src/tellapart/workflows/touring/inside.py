"""Reading the tensors inside a model file."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper

from tellapart.networks.extractor import IMAGE
from tellapart.networks.graph import cut
from tellapart.networks.mobilenet import stage_names
from tellapart.networks.runtime import open_session
from tellapart.pages.tour.contents import Anatomy, Block, BlockOutput
from tellapart.records.arrays import Floats, Pixels

_CHANNELS_SHOWN = 6
_LAST = "feature_map"


class Probe:
    """Some named tensors of a model file, each without its leading 1."""

    def __init__(self, file: bytes, tensors: Sequence[str]) -> None:
        self._session = open_session(cut(file, {"image": IMAGE}, tensors))

    def read(self, pixels: Pixels) -> list[NDArray[Any]]:
        return [tensor[0] for tensor in self._session.run(None, {"image": pixels})]


class Convolutions:
    """`cnn` or MobileNetV2, block by block."""

    def __init__(self, file: bytes, side_px: int) -> None:
        graph = onnx.load_model_from_string(file).graph
        self._names = _block_names([name for node in graph.node for name in node.output])
        self._probe = Probe(file, list(self._names))
        first = next(node.input[1] for node in graph.node if node.op_type == "Conv")
        kernel = next(numpy_helper.to_array(array) for array in graph.initializer if array.name == first)
        blank = self._maps(np.zeros((1, 1, 3), np.uint8))
        self.anatomy = Anatomy(
            side_px=side_px,
            filters=kernel.transpose(0, 2, 3, 1),
            blocks=[
                Block(name=name, side_px=maps.shape[1], channels=len(maps))
                for name, maps in zip(self._names.values(), blank, strict=True)
            ],
        )

    def outputs(self, pixels: Pixels) -> list[BlockOutput]:
        outputs = []
        for maps in self._maps(pixels):
            channels = np.argsort(-maps.std((1, 2)), kind="stable")[:_CHANNELS_SHOWN]
            outputs.append(BlockOutput(channels=channels, maps=maps[channels]))
        return outputs

    def _maps(self, pixels: Pixels) -> list[Floats]:
        """[channels, rows, columns] for each block."""
        tensors = zip(self._names, self._probe.read(pixels), strict=True)
        return [maps if name in stage_names() else maps.transpose(2, 0, 1) for name, maps in tensors]


def main_directions(feature_map: Floats) -> Floats:
    """[rows, columns, 3]: each patch along the first three principal components."""
    patches = feature_map.reshape(-1, feature_map.shape[-1])
    directions = np.linalg.svd(patches - patches.mean(0), full_matrices=False)[0][:, :3]
    return directions.reshape(*feature_map.shape[:2], 3)


def _block_names(tensors: Sequence[str]) -> Mapping[str, str]:
    """From each block's tensor to its name for a reader."""
    stem, *stages = stage_names()
    if stem in tensors:
        numbered = {name: f"Stage {number}" for number, name in enumerate(stages, 1)}
        return {stem: "First layer", **numbered, _LAST: "Last layer"}
    blocks = [name for name in tensors if name.rpartition("/")[2].startswith("block_")]
    return {name: f"Block {number}" for number, name in enumerate(blocks, 1)}
