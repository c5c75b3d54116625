"""Writing ONNX graphs, and cutting them at named tensors."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

# The oldest that have antialiased Resize and Gelu, so that the most runtimes open the file.
OPSET = 20
IR_VERSION = 9

UINT8, INT64, FLOAT = TensorProto.UINT8, TensorProto.INT64, TensorProto.FLOAT

TensorType = tuple[int, Sequence[int | str]]


class Graph:
    """An ONNX model under construction. Methods take and return the names of tensors.

    Each piece is serialised as it is added, since protobuf reads joined pieces as one message.
    Serialising all the weights as one takes three times their size in memory.
    """

    def __init__(self, start: "Graph | None" = None) -> None:
        """Empty, or going on from `start`, which is left as it is."""
        self._pieces: list[bytes] = list(start._pieces) if start else []
        self._names_made: int = start._names_made if start else 0

    def input(self, name: str, tensor_type: TensorType) -> str:
        self._add(input=[helper.make_tensor_value_info(name, *tensor_type)])
        return name

    def op(self, op_type: str, *inputs: str, name: str | None = None, **attributes: Any) -> str:
        name = name or self._new_name(op_type)
        self._add(node=[helper.make_node(op_type, inputs, [name], **attributes)])
        return name

    def split(self, tensor: str, parts: int) -> list[str]:
        names = [self._new_name("Split") for _ in range(parts)]
        self._add(node=[helper.make_node("Split", [tensor], names, num_outputs=parts)])
        return names

    def columns(self, matrix: str, part: slice) -> str:
        return self.op("Slice", matrix, *(self.ints([edge]) for edge in (part.start or 0, part.stop, 1)))

    def top(self, values: str, count: int) -> list[str]:
        """The largest values, from the largest down, and their places."""
        names = [self._new_name("TopK") for _ in range(2)]
        self._add(node=[helper.make_node("TopK", [values, self.ints([count])], names)])
        return names

    def constant(self, array: NDArray[Any]) -> str:
        name = self._new_name("constant")
        self._add(initializer=[numpy_helper.from_array(array, name)])
        return name

    def ints(self, values: ArrayLike) -> str:
        return self.constant(np.asarray(values, np.int64))

    def floats(self, values: ArrayLike) -> str:
        return self.constant(np.asarray(values, np.float32))

    def halves(self, values: ArrayLike) -> str:
        """Stored as float16, which halves the file. Runtimes fold the cast once, when they load it."""
        return self.op("Cast", self.constant(np.asarray(values, np.float16)), to=FLOAT)

    def include(self, model: bytes, names: Mapping[str, str]) -> None:
        """Adds another model, of the same opset. Its tensors take `names`, or else new ones."""
        other = onnx.load_model_from_string(model).graph
        prefix = self._new_name("included")

        def rename(graph: onnx.GraphProto) -> None:
            def renamed(name: str) -> str:
                return name and names.get(name, f"{prefix}/{name}")  # An omitted input is "".

            for named in (*graph.input, *graph.output, *graph.initializer):
                named.name = renamed(named.name)  # type: ignore[attr-defined]
            del graph.value_info[:]
            for node in graph.node:
                node.name = ""
                node.input[:], node.output[:] = (
                    map(renamed, list(node.input)),
                    map(renamed, list(node.output)),
                )
                for attribute in node.attribute:
                    if attribute.HasField("g"):
                        rename(attribute.g)

        rename(other)
        self._add(node=other.node)
        for constant in other.initializer:
            self._add(initializer=[constant])

    def serialise(self, outputs: Mapping[str, TensorType], metadata: Mapping[str, str]) -> bytes:
        return b"".join(self.pieces(outputs, metadata))

    def pieces(self, outputs: Mapping[str, TensorType], metadata: Mapping[str, str]) -> list[bytes]:
        """The model, without the copy that joining it takes."""
        model = onnx.ModelProto(ir_version=IR_VERSION, producer_name="tellapart")
        model.opset_import.add(domain="", version=OPSET)
        helper.set_model_props(model, dict(metadata))
        declared = [
            helper.make_tensor_value_info(name, *tensor_type) for name, tensor_type in outputs.items()
        ]
        pieces = [*self._pieces, onnx.GraphProto(name="tellapart", output=declared).SerializeToString()]
        field = _field_header(onnx.ModelProto.GRAPH_FIELD_NUMBER, sum(map(len, pieces)))
        return [model.SerializeToString(), field, *pieces]

    def _add(self, **fields: Any) -> None:
        self._pieces.append(onnx.GraphProto(**fields).SerializeToString())

    def _new_name(self, stem: str) -> str:
        self._names_made += 1
        return f"{stem}_{self._names_made}"


def _field_header(number: int, length: int) -> bytes:
    """What protobuf puts before an embedded message: its field, then its length, seven bits a byte."""
    *low, high = (length >> shift & 0x7F for shift in range(0, length.bit_length(), 7))
    return bytes([number << 3 | 2, *(bits | 0x80 for bits in low), high])


def _reads(node: onnx.NodeProto) -> Iterator[str]:
    """The branches of an `If` or a `Loop` read tensors from outside by name."""
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _reads(inner)


def cut(model: bytes, inputs: Mapping[str, TensorType], outputs: Sequence[str]) -> bytes:
    """The part of a model that computes `outputs` from `inputs`."""
    whole = onnx.load_model_from_string(model)
    needed, nodes = set(outputs), []
    for node in reversed(whole.graph.node):
        if needed.intersection(node.output).difference(inputs):
            nodes.append(node)
            needed.update(_reads(node))
    part = helper.make_graph(
        nodes[::-1],
        whole.graph.name,
        [helper.make_tensor_value_info(name, *tensor_type) for name, tensor_type in inputs.items()],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [constant for constant in whole.graph.initializer if constant.name in needed],
    )
    return helper.make_model(
        part, ir_version=whole.ir_version, opset_imports=whole.opset_import
    ).SerializeToString()
