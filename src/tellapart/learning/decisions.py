"""From probabilities to answers, as the model file decides them."""

import numpy as np

from tellapart.records.arrays import Floats, Mask
from tellapart.records.samples import Task

WINNING_MARGIN = 0.01


def leaned(logits: Floats, leans: Floats, task: Task) -> Floats:
    """Where adding `leans` would change the answer, the new answer is raised until it only just wins.

    So the answer is still the largest probability in every runtime, such a photo is never
    accepted, and every other photo keeps its calibrated probabilities.
    """
    wanted = logits + leans
    if task == "tags":
        return np.where((logits < 0) & (wanted >= 0), WINNING_MARGIN * (1 + wanted), logits)
    top = logits.max(1, keepdims=True)
    overtakes = (wanted == wanted.max(1, keepdims=True)) & (logits < top)
    return np.where(overtakes, top + WINNING_MARGIN, logits)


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
