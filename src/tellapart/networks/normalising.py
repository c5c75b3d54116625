"""From a framed photo's bytes to the numbers that a network was trained on."""

from collections.abc import Sequence

import numpy as np

from tellapart.networks.graph import FLOAT, Graph

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


def add_normalising(
    graph: Graph, pixels: str, mean: Sequence[float], deviation: Sequence[float], *, scale: float = 1
) -> str:
    """(pixels brought to 0..scale − mean) / deviation, with the channels last."""
    mean_level, deviation_levels = (graph.floats(np.multiply(x, 255 / scale)) for x in (mean, deviation))
    return graph.op("Div", graph.op("Sub", graph.op("Cast", pixels, to=FLOAT), mean_level), deviation_levels)
