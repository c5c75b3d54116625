"""The first part of every model file: from a photo of any size to the network's square."""

from tellapart.networks.graph import FLOAT, INT64, UINT8, Graph
from tellapart.records.framing import WHOLE_PHOTO, Framing, Region

_PADDING_GREY = 128
_HEIGHT_AND_WIDTH = [1, 2]


def add_framing(graph: Graph, image: str, framing: Framing, *, name: str) -> str:
    """uint8 [height, width, 3] to uint8 [1, side, side, 3]."""
    pixels = graph.op("Unsqueeze", image, graph.ints([0]))
    if framing.region != WHOLE_PHOTO:
        pixels = _cut_region(graph, pixels, framing.region)
    if framing.fit == "crop":
        pixels = _cut_central_square(graph, pixels)
    if framing.fit == "pad":
        pixels = _resize_and_pad(graph, pixels, framing.side_px)
    else:
        pixels = _resize(graph, pixels, graph.ints([framing.side_px] * 2))
    return graph.op("Reshape", pixels, graph.ints([1, framing.side_px, framing.side_px, 3]), name=name)


def _size(graph: Graph, pixels: str) -> str:
    return graph.op("Shape", pixels, start=1, end=3)


def _rounded(graph: Graph, values: str) -> str:
    return graph.op("Cast", graph.op("Round", values), to=INT64)


def _cut_region(graph: Graph, pixels: str, region: Region) -> str:
    left, top, right, bottom = region
    size, one = _size(graph, pixels), graph.ints(1)
    float_size = graph.op("Cast", size, to=FLOAT)
    starts = _rounded(graph, graph.op("Mul", float_size, graph.floats([top, left])))
    ends = _rounded(graph, graph.op("Mul", float_size, graph.floats([bottom, right])))
    # Even a tiny photo keeps one pixel.
    starts = graph.op("Min", starts, graph.op("Sub", size, one))
    ends = graph.op("Max", ends, graph.op("Add", starts, one))
    return graph.op("Slice", pixels, starts, ends, graph.ints(_HEIGHT_AND_WIDTH))


def _cut_central_square(graph: Graph, pixels: str) -> str:
    size = _size(graph, pixels)
    side = graph.op("ReduceMin", size)
    starts = graph.op("Div", graph.op("Sub", size, side), graph.ints(2))
    return graph.op("Slice", pixels, starts, graph.op("Add", starts, side), graph.ints(_HEIGHT_AND_WIDTH))


def _resize_and_pad(graph: Graph, pixels: str, side_px: int) -> str:
    size = graph.op("Cast", _size(graph, pixels), to=FLOAT)
    scaled = graph.op("Div", graph.op("Mul", size, graph.floats(side_px)), graph.op("ReduceMax", size))
    fitted = graph.op("Max", _rounded(graph, scaled), graph.ints(1))
    spare = graph.op("Sub", graph.ints(side_px), fitted)
    before = graph.op("Div", spare, graph.ints(2))
    pads = graph.op("Concat", before, graph.op("Sub", spare, before), axis=0)
    grey = graph.op("Cast", graph.ints(_PADDING_GREY), to=UINT8)
    return graph.op("Pad", _resize(graph, pixels, fitted), pads, grey, graph.ints(_HEIGHT_AND_WIDTH))


def _resize(graph: Graph, pixels: str, size: str) -> str:
    # These attributes, on uint8, match Pillow's bicubic filter. The defaults are 15 levels off.
    shape = graph.op("Concat", graph.ints([1]), size, graph.ints([3]), axis=0)
    return graph.op(
        "Resize", pixels, "", "", shape, mode="cubic", antialias=1, cubic_coeff_a=-0.5, exclude_outside=1
    )
