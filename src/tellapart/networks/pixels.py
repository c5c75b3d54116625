"""Features that take no network: the pixels themselves, and two shares of colour."""

from tellapart.networks.graph import FLOAT, Graph

_RED, _GREEN, _BLUE = range(3)


def add_pixels(graph: Graph, framed: str) -> str:
    """[1, side * side * 3]: levels from 0 to 255, row by row, with each pixel's channels together."""
    return graph.op("Cast", graph.op("Reshape", framed, graph.ints([1, -1])), to=FLOAT)


def add_colour_shares(graph: Graph, framed: str) -> str:
    """[1, 2]: the share of pixels whose blue is above both other channels, then the same for green."""
    pixels = graph.op("Cast", graph.op("Reshape", framed, graph.ints([-1, 3])), to=FLOAT)

    def channels(*wanted: int) -> str:
        return graph.op("Gather", pixels, graph.ints(wanted), axis=1)

    rivals = graph.op("Max", channels(_RED, _RED), channels(_GREEN, _BLUE))
    mostly = graph.op("Cast", graph.op("Greater", channels(_BLUE, _GREEN), rivals), to=FLOAT)
    return graph.op("ReduceMean", mostly, graph.ints([0]))
