"""What a foreign classifier's graph states about its input and output."""

from dataclasses import dataclass
from pathlib import Path

import onnx
from onnx import TensorProto

from tellapart.errors import ModelError, SettingError
from tellapart.records.adoption import Layout
from tellapart.wording import listed

_FLOATS = (TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.DOUBLE)
_KEEPING_VALUES = ("Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Cast")
_LARGEST_BATCH = 256


@dataclass(frozen=True, kw_only=True)
class Signature:
    input: str
    input_type: int
    batch: int | None
    """How many photos a call must have. None where the input has no axis for that."""
    shape: tuple[int | None, ...]
    """The last three axes. None is one of any length."""
    output: str
    last_step: str
    """The operator that gives the output its values."""
    before_last_step: str

    def layouts(self) -> list[Layout]:
        """Those that the shape allows. An axis of 1 or 3 is taken for the channels before a free one."""
        ends: dict[Layout, int | None] = {"nchw": self.shape[0], "nhwc": self.shape[-1]}
        fixed = [layout for layout, length in ends.items() if length in (1, 3)]
        return fixed or [layout for layout, length in ends.items() if length is None]

    def channels(self, layout: Layout) -> int | None:
        return self.shape[0 if layout == "nchw" else -1]

    def sides(self, layout: Layout) -> set[int]:
        return {side for side in (self.shape[1:] if layout == "nchw" else self.shape[:-1]) if side}


def signature_of(model: onnx.ModelProto, path: Path, output: str | None = None) -> Signature:
    graph = model.graph
    if len(graph.input) != 1:
        raise ModelError(f"'{path}' has {len(graph.input)} inputs: give a network that takes only a picture.")
    tensor = graph.input[0].type.tensor_type
    shape = [axis.dim_value if axis.dim_value > 0 else None for axis in tensor.shape.dim]
    if not tensor.HasField("shape"):
        shape = [None] * 4
    if tensor.elem_type not in (*_FLOATS, TensorProto.UINT8) or len(shape) not in (3, 4):
        raise _not_a_picture(graph.input[0], path)
    output = _chosen_output(graph, path, output)
    last = _last_step(graph, output)
    signature = Signature(
        input=graph.input[0].name,
        input_type=tensor.elem_type,
        batch=(shape[0] or 1) if len(shape) == 4 else None,
        shape=tuple(shape[-3:]),
        output=output,
        last_step=last.op_type,
        before_last_step=next(iter(last.input), ""),
    )
    if not any(len(signature.sides(layout)) < 2 for layout in signature.layouts()) or (
        (signature.batch or 1) > _LARGEST_BATCH
    ):
        raise _not_a_picture(graph.input[0], path)
    return signature


def _not_a_picture(value: onnx.ValueInfoProto, path: Path) -> ModelError:
    return ModelError(
        f"'{path}' takes {onnx.helper.printable_type(value.type)}: give a network that takes one square "
        "picture of 1 or 3 channels, as floats or bytes."
    )


def _chosen_output(graph: onnx.GraphProto, path: Path, name: str | None) -> str:
    floats = [value.name for value in graph.output if value.type.tensor_type.elem_type in _FLOATS]
    if not floats:
        raise ModelError(f"'{path}' gives no floats: give a network with a score for each class.")
    if name in floats or (name is None and len(floats) == 1):
        return name or floats[0]
    names = listed([f"'{name}'" for name in floats])
    raise SettingError(f"'{path}' gives {names}: name the one with the classes' scores in --output-name.")


def _last_step(graph: onnx.GraphProto, output: str) -> onnx.NodeProto:
    for node in reversed(graph.node):
        if output in node.output:
            if node.op_type not in _KEEPING_VALUES or not node.input:
                return node
            output = node.input[0]
    return onnx.NodeProto()
