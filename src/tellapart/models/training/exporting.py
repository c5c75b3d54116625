"""Any PyTorch network as an ONNX graph that holds nothing else."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from tellapart.errors import ModelError
from tellapart.networks.graph import FLOAT, OPSET, UINT8, Graph
from tellapart.networks.runtime import open_session

_TOLERANCE = 1e-3  # Of the largest feature.


def export_graph(network: nn.Module, name: str, framed: Tensor, tensors: Sequence[str]) -> bytes:
    """`network` takes `framed` and gives `tensors`, `features` first. The graph is checked against it."""
    with torch.no_grad():
        expected = network(framed)[0].numpy()
    try:
        with quietly():
            onnx = _export(network, framed, tensors, expected.shape)
        found = open_session(onnx).run(["features"], {"framed": framed.numpy()})[0]
    except Exception as error:  # The exporter and the runtime each have errors of their own.
        raise ModelError(
            f"{name} cannot be written as ONNX ({type(error).__name__}): choose another network."
        ) from error
    if not np.abs(found - expected).max() <= _TOLERANCE * np.abs(expected).max():
        raise ModelError(f"{name} gives other answers once it is written as ONNX: choose another network.")
    return onnx


def _export(network: nn.Module, framed: Tensor, tensors: Sequence[str], shape: Sequence[int]) -> bytes:
    program = torch.onnx.export(
        network, (framed,), input_names=["framed"], output_names=tensors, opset_version=OPSET, verbose=False
    )
    assert program is not None
    model = program.model_proto
    for part in (*model.graph.node, *model.graph.initializer):
        # These hold stack traces, with this machine's paths.
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    graph = Graph()
    graph.input("framed", (UINT8, list(framed.shape)))
    graph.include(model.SerializeToString(), {name: name for name in ("framed", *tensors)})
    return graph.serialise({"features": (FLOAT, shape)}, {})


@contextmanager
def quietly() -> Iterator[None]:
    """Without the warnings that PyTorch and timm address to their own programmers."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)  # PyTorch gives dozens of its loggers a level of their own.
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
