"""A linear model on pixels has one weight for each of them, so each class's weights are a picture."""

import numpy as np

from tellapart.learning.ridge import Linear
from tellapart.models.head import Head
from tellapart.records.arrays import Pixels
from tellapart.records.runs import AnyRun

_SHOWN_UNCLIPPED = 0.995


def class_templates(head: Head, run: AnyRun) -> dict[str, Pixels]:
    """[side, side, 3] for each class. Middle grey is a weight of zero, and brighter counts for the class."""
    assert isinstance(head.scorer, Linear)
    side_px = run.recipe.views[0].framing.side_px
    weights = head.scorer.weights.T
    reach = np.maximum(np.quantile(np.abs(weights), _SHOWN_UNCLIPPED, axis=1, keepdims=True), 1e-30)
    levels = np.round(127.5 * (1 + (weights / reach).clip(-1, 1))).astype(np.uint8)
    return dict(zip(run.classes, levels.reshape(-1, side_px, side_px, 3), strict=True))
