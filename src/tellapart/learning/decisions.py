"""From probabilities to answers, as the model file decides them."""

import numpy as np

from tellapart.records.arrays import Floats, Mask
from tellapart.records.samples import Task


def chosen(probabilities: Floats, task: Task) -> Mask:
    """[photos, classes]: the top class, or every tag that is at least as likely as not."""
    if task == "tags":
        return probabilities >= 0.5
    mask: Mask = probabilities.argmax(1)[:, None] == np.arange(probabilities.shape[1])
    return mask


def confidence(probabilities: Floats, task: Task) -> Floats:
    """[photos]: the top class's probability, or that of the least certain yes or no."""
    sure: Floats = (
        probabilities.max(1) if task == "classes" else np.maximum(probabilities, 1 - probabilities).min(1)
    )
    return sure
