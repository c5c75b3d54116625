"""From a network's grid of patches to features of a fixed length."""

import numpy as np

from tellapart.networks.graph import Graph
from tellapart.records.arrays import Floats

SPOT_PLACES = "spot_places"
"""[spots]: which patches they are, counted row by row."""

_REDUCTIONS = {"mean": "ReduceMean", "max": "ReduceMax", "min": "ReduceMin"}
_CENTRE_SPREAD = 0.2  # Of the side.
_MOST_DEVIATIONS = 8
_SHARPNESS = 2
_TINY = 1e-6


def add_pooled(graph: Graph, way: str, feature_map: str) -> str:
    """[1, rows, columns, width] to [1, width]."""
    return graph.op(_REDUCTIONS[way], feature_map, graph.ints([1, 2]), keepdims=0)


def centre_shares(grid: int) -> Floats:
    """[patches]: a bell over the middle, where people put their subject. The shares add up to 1."""
    bell = np.exp(-((((np.arange(grid) + 0.5) / grid - 0.5) / _CENTRE_SPREAD) ** 2) / 2)
    return np.asarray(np.outer(bell, bell).ravel() / bell.sum() ** 2)


def add_spots(graph: Graph, patches: str, count: int) -> list[str]:
    """From [patches, width] to those that stand out most, [1, count · width], and their weights, [1, count].

    Each channel has one vote, and gives it to the patches where it is furthest from its mean in this photo.
    That finds a small flaw far more often than a patch's distance from the mean does.
    """
    op, down, across = graph.op, graph.ints([0]), graph.ints([1])
    gaps = op("Abs", op("Sub", patches, op("ReduceMean", patches, down)))
    deviation = op("Sqrt", op("Add", op("ReduceMean", op("Mul", gaps, gaps), down), graph.floats(_TINY)))
    far = op("Min", op("Div", gaps, deviation), graph.floats(_MOST_DEVIATIONS))
    votes = op("Softmax", op("Mul", far, graph.floats(_SHARPNESS)), axis=0)
    most, places = graph.top(op("ReduceSum", votes, across, keepdims=0), count + 1)
    op("Slice", places, down, graph.ints([count]), name=SPOT_PLACES)
    # A weight falls to nothing as its patch nears the cut, so no rounding can make an answer jump.
    leads = op("Sub", op("Slice", most, down, graph.ints([count])), op("Gather", most, graph.ints([count])))
    weights = op("Div", leads, op("Add", op("ReduceSum", leads), graph.floats(_TINY)))
    return [
        op("Reshape", part, graph.ints([1, -1])) for part in (op("Gather", patches, SPOT_PLACES), weights)
    ]
