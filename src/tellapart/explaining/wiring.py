"""Reading how a model file is wired, and adding to it without copying its weights."""

import onnx
from onnx import numpy_helper

from tellapart.networks.graph import Graph, TensorType
from tellapart.networks.runtime import Session, open_pieces


class Wiring:
    """Which node makes each tensor. Files name few of their tensors, so the rest are found from here."""

    def __init__(self, model_file: bytes) -> None:
        graph = onnx.load_model_from_string(model_file).graph
        self._makers = {name: node for node in graph.node for name in node.output}
        self._constants = {constant.name: constant for constant in graph.initializer}
        self._varying = {"image"}
        for node in graph.node:
            if self._varying.intersection(node.input):
                self._varying.update(node.output)

    def maker(self, tensor: str) -> onnx.NodeProto:
        """An empty node for an input or a constant."""
        return self._makers.get(tensor, onnx.NodeProto())

    def varies(self, tensor: str) -> bool:
        """Whether it depends on the photo."""
        return tensor in self._varying

    def behind(self, tensor: str, op_type: str) -> onnx.NodeProto:
        """The nearest node of this type, going back through first inputs."""
        node = self._makers[tensor]
        return node if node.op_type == op_type else self.behind(node.input[0], op_type)

    def integers(self, tensor: str) -> list[int]:
        """A constant's values, or none if the file computes them."""
        if tensor in self._constants:
            return list(numpy_helper.to_array(self._constants[tensor]).flat)
        node = self.maker(tensor)
        if node.op_type != "Constant":
            return []
        return list(node.attribute[0].ints or numpy_helper.to_array(node.attribute[0].t).flat)


class Addition(Graph):
    """More nodes for a finished file. They may read any of its tensors."""

    def _new_name(self, stem: str) -> str:
        return super()._new_name(f"heatmap/{stem}")

    def joined_to(self, model_file: bytes, outputs: dict[str, TensorType]) -> bytes:
        """Protobuf reads two messages in a row as one, so the file is not even parsed."""
        return model_file + self._appendix(outputs)

    def run_with(self, model_file: bytes, outputs: dict[str, TensorType]) -> Session:
        return open_pieces([model_file, self._appendix(outputs)])

    def _appendix(self, outputs: dict[str, TensorType]) -> bytes:
        graph = onnx.load_model_from_string(self.serialise(outputs, {})).graph
        return onnx.ModelProto(graph=graph).SerializeToString()
