"""The first part of every model file: from a photo of any size to the network's square."""

from typing import Any

from tellapart.networks.graph import FLOAT, INT64, UINT8, Graph
from tellapart.records.adoption import Resampling, Sizing
from tellapart.records.framing import WHOLE_PHOTO, Framing, Region

_PADDING_GREY = 128
_HEIGHT_AND_WIDTH = [1, 2]
_LONGEST_ASPECT = 4
# These attributes, on uint8, match Pillow's filters. The defaults are 15 levels off.
_FILTERS: dict[Resampling, dict[str, Any]] = {
    "bicubic": {"mode": "cubic", "antialias": 1, "cubic_coeff_a": -0.5, "exclude_outside": 1},
    "bilinear": {"mode": "linear", "antialias": 1, "exclude_outside": 1},
}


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


def add_sizing(graph: Graph, image: str, sizing: Sizing, *, name: str) -> str:
    """As `add_framing`, for a network trained elsewhere: resized first and cut afterwards.

    That is within a pixel of `framing_of(sizing)`, but a pixel changes a few answers in a hundred.
    """
    pixels = graph.op("Unsqueeze", image, graph.ints([0]))
    side_px, fitted_px = sizing.side_px, int(sizing.side_px / sizing.crop_fraction)
    if sizing.fit == "pad":
        pixels = _resize_and_pad(graph, pixels, fitted_px, sizing.resampling)
    elif sizing.fit == "stretch":
        pixels = _resize(graph, pixels, graph.ints([fitted_px] * 2), sizing.resampling)
    else:
        # A strip one pixel high would otherwise be enlarged to gigabytes.
        longest = graph.op("Mul", graph.op("ReduceMin", _size(graph, pixels)), graph.ints(_LONGEST_ASPECT))
        pixels = _cut_middle(graph, pixels, graph.op("Min", _size(graph, pixels), longest))
        size = _size(graph, pixels)
        fitted = graph.op("Div", graph.op("Mul", size, graph.ints(fitted_px)), graph.op("ReduceMin", size))
        pixels = _resize(graph, pixels, fitted, sizing.resampling)
    pixels = _cut_middle(graph, pixels, graph.ints([side_px] * 2))
    return graph.op("Reshape", pixels, graph.ints([1, side_px, side_px, 3]), name=name)


def framing_of(sizing: Sizing) -> Framing:
    margin = (1 - sizing.crop_fraction) / 2
    return Framing(side_px=sizing.side_px, fit=sizing.fit, region=(margin, margin, 1 - margin, 1 - margin))


def _cut_middle(graph: Graph, pixels: str, size: str) -> str:
    spare = graph.op("Cast", graph.op("Sub", _size(graph, pixels), size), to=FLOAT)
    starts = _rounded(graph, graph.op("Mul", spare, graph.floats(0.5)))
    return graph.op("Slice", pixels, starts, graph.op("Add", starts, size), graph.ints(_HEIGHT_AND_WIDTH))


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


def _resize_and_pad(graph: Graph, pixels: str, side_px: int, resampling: Resampling = "bicubic") -> str:
    size = graph.op("Cast", _size(graph, pixels), to=FLOAT)
    scaled = graph.op("Div", graph.op("Mul", size, graph.floats(side_px)), graph.op("ReduceMax", size))
    fitted = graph.op("Max", _rounded(graph, scaled), graph.ints(1))
    spare = graph.op("Sub", graph.ints(side_px), fitted)
    before = graph.op("Div", spare, graph.ints(2))
    pads = graph.op("Concat", before, graph.op("Sub", spare, before), axis=0)
    grey = graph.op("Cast", graph.ints(_PADDING_GREY), to=UINT8)
    resized = _resize(graph, pixels, fitted, resampling)
    return graph.op("Pad", resized, pads, grey, graph.ints(_HEIGHT_AND_WIDTH))


def _resize(graph: Graph, pixels: str, size: str, resampling: Resampling = "bicubic") -> str:
    shape = graph.op("Concat", graph.ints([1]), size, graph.ints([3]), axis=0)
    return graph.op("Resize", pixels, "", "", shape, **_FILTERS[resampling])
