"""Reading an ONNX file that someone else wrote, and bringing it to our opset."""

from collections.abc import Iterator
from pathlib import Path

import onnx
import onnx.inliner
import onnx.version_converter
from google.protobuf.message import DecodeError, Message
from onnx.external_data_helper import ExternalDataInfo, load_external_data_for_tensor, uses_external_data

from tellapart.errors import ModelError
from tellapart.networks.graph import IR_VERSION, OPSET
from tellapart.wording import clipped, listed

LARGEST_BYTES = 2_000_000_000  # Protobuf's own limit, less room for what we add.

_STANDARD_DOMAINS = ("", "ai.onnx")
_FIRST_IR_WITH_PLAIN_CONSTANTS = 4


def read_foreign(path: Path) -> onnx.ModelProto:
    """Whole in memory, with the weights that it keeps in other files, and only its true inputs listed."""
    if not path.is_file():
        raise ModelError(f"There is no file '{path}': give an ONNX classifier.")
    _check_size(path, path.stat().st_size)
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except DecodeError:
        model = onnx.ModelProto()
    if not model.graph.node:
        raise ModelError(f"'{path}' is cut off or is not an ONNX file: export the network to ONNX first.")
    _load_external_weights(model, path)
    constants = {constant.name for constant in model.graph.initializer}
    inputs = [value for value in model.graph.input if value.name not in constants]
    del model.graph.input[:]
    model.graph.input.extend(inputs)
    model.ir_version = max(model.ir_version, _FIRST_IR_WITH_PLAIN_CONSTANTS)
    return model


def at_our_opset(model: onnx.ModelProto, path: Path) -> onnx.ModelProto:
    """A copy that `Graph.include` can take. The caller must check that it still gives the same answers."""
    version = next((entry.version for entry in model.opset_import if entry.domain in _STANDARD_DOMAINS), 0)
    try:
        plain = onnx.inliner.inline_local_functions(model)
        _check_operators(plain, path)
        # Later opsets mostly add number types, and the converter lacks many of the steps back down.
        converted = onnx.version_converter.convert_version(plain, OPSET) if version < OPSET else plain
    except ModelError:
        raise
    except Exception as error:  # The converter's errors share no base class.
        raise unconvertible(path, error) from error
    del converted.opset_import[:]
    converted.opset_import.add(domain="", version=OPSET)
    converted.ir_version = IR_VERSION
    return converted


def unconvertible(path: Path, reason: object) -> ModelError:
    return ModelError(
        f"'{path}' cannot be brought to opset {OPSET} ({one_line(reason)}): export it again with that opset."
    )


def one_line(reason: object) -> str:
    return clipped(" ".join(str(reason).split()), 300)


def _check_operators(model: onnx.ModelProto, path: Path) -> None:
    nodes = [part for part in _parts(model.graph) if isinstance(part, onnx.NodeProto)]
    if special := sorted({f"{n.domain}.{n.op_type}" for n in nodes if n.domain not in _STANDARD_DOMAINS}):
        raise ModelError(
            f"'{path}' uses {listed(special[:3])}, which is not standard ONNX: "
            "export it again with no runtime's own optimisations."
        )


def _load_external_weights(model: onnx.ModelProto, path: Path) -> None:
    """A file from a stranger must not name one of the user's other files, and so copy it into the model."""
    folder, size = path.parent.resolve(), path.stat().st_size
    outside = [t for t in _parts(model) if isinstance(t, onnx.TensorProto) and uses_external_data(t)]
    try:
        for info in map(ExternalDataInfo, outside):
            file = (folder / info.location).resolve()
            if not file.is_relative_to(folder) or not file.is_file():
                raise ValueError(f"there is no ordinary file '{info.location}' within its folder")
            size += file.stat().st_size if info.length is None else info.length
        _check_size(path, size)
        for tensor in outside:
            load_external_data_for_tensor(tensor, str(folder))
            tensor.data_location = onnx.TensorProto.DEFAULT
            del tensor.external_data[:]
    except (ValueError, OSError, onnx.checker.ValidationError) as error:
        raise ModelError(
            f"'{path}' keeps weights in another file, which cannot be read ({one_line(error)}): "
            "copy both files into one folder."
        ) from error


def _check_size(path: Path, size: int) -> None:
    if size > LARGEST_BYTES:
        raise ModelError(
            f"'{path}' has {size / 1e9:.1f} GB of weights, and a model file holds {LARGEST_BYTES / 1e9:g}: "
            "give a smaller network."
        )


def _parts(message: Message) -> Iterator[Message]:
    """Every message within, however deep: a tensor or node may be in a branch, function or attribute."""
    yield message
    if isinstance(message, onnx.TensorProto):
        return  # Listing its fields would copy the weights.
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if isinstance(value, Message) else value:
                yield from _parts(part)
