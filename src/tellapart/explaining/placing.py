"""Where a network's square lies on the photo. It is in the graph, so a browser need not work it out.

Boxes are [4] tensors: left, top, right and bottom, as fractions of the upright photo.
"""

import numpy as np

from tellapart.networks.graph import FLOAT, Graph
from tellapart.records.framing import Framing


def add_boxes(graph: Graph, framing: Framing) -> tuple[str, str]:
    """The box of the square, and of the part of the photo in it, rounded as `networks.framing` rounds."""
    op, one = graph.op, graph.floats(1)
    size = op("Cast", op("Gather", op("Shape", "image"), graph.ints([1, 0])), to=FLOAT)
    near, far = (
        op("Round", op("Mul", size, graph.floats(edges)))
        for edges in (framing.region[:2], framing.region[2:])
    )
    start = op("Min", near, op("Sub", size, one))
    extent = op("Max", op("Sub", far, start), one)

    def margin(outer: str, inner: str) -> str:
        return op("Floor", op("Div", op("Sub", outer, inner), graph.floats(2)))

    def box(start: str, extent: str) -> str:
        return op("Concat", op("Div", start, size), op("Div", op("Add", start, extent), size), axis=0)

    if framing.fit == "crop":
        side = op("ReduceMin", extent)
        start, extent = op("Add", start, margin(extent, side)), side
    seen = box(start, extent)
    if framing.fit != "pad":
        return seen, seen
    side = graph.floats(framing.side_px)
    fitted = op("Max", op("Round", op("Div", op("Mul", extent, side), op("ReduceMax", extent))), one)
    scale = op("Div", extent, fitted)
    return box(op("Sub", start, op("Mul", margin(side, fitted), scale)), op("Mul", side, scale)), seen


def add_regridded(graph: Graph, values: str, box: str, cells: int, *, to_box: str, to_cells: int) -> str:
    """A square map on another square grid. Each cell is shared out by area, and the mean is kept."""
    op = graph.op

    def edges(box: str, axis: int, cells: int, shape: tuple[int, int]) -> tuple[str, str]:
        start, stop = (op("Gather", box, graph.ints([index])) for index in (axis, axis + 2))
        steps = np.linspace(0, 1, cells + 1)
        low, high = (graph.floats(fractions.reshape(shape)) for fractions in (steps[:-1], steps[1:]))
        extent = op("Sub", stop, start)
        return op("Add", start, op("Mul", low, extent)), op("Add", start, op("Mul", high, extent))

    def shares(axis: int) -> str:
        """[to_cells, cells]"""
        low, high = edges(box, axis, cells, (1, -1))
        to_low, to_high = edges(to_box, axis, to_cells, (-1, 1))
        overlap = op("Relu", op("Sub", op("Min", high, to_high), op("Max", low, to_low)))
        return op("Mul", op("Div", overlap, op("Sub", high, low)), graph.floats(to_cells / cells))

    return op("Gemm", op("MatMul", shares(1), values), shares(0), transB=1)
