"""What a network is asked to get right: every class, or each side of every tag, equally."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.samples import Task

_SMOOTHING = 0.1


class Objective:
    """Class-balanced loss and accuracy on one set of photos."""

    def __init__(self, truth: Mask, weights: Floats, task: Task) -> None:
        """`truth` is [photos, classes] and `weights` [photos]."""
        self._truth, self._task = truth, task
        says = _equal_says(truth, weights)
        says = says + _equal_says(~truth, weights) if task == "tags" else says.sum(1, keepdims=True)
        # One scale for the whole set: dividing by each batch's own total would undo part of the balance.
        self._says = (says * len(truth) / says.sum()).astype(np.float32)

    def measure(self, logits: Tensor, rows: Ints | slice = slice(None)) -> tuple[Tensor, Tensor]:
        """Loss and accuracy. Over batches that cover the set, their means are the set's."""
        truth = torch.tensor(self._truth[rows], device=logits.device)
        says = torch.tensor(self._says[rows], device=logits.device)
        if self._task == "tags":
            targets = truth * (1 - _SMOOTHING) + _SMOOTHING / 2
            losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
            right = (logits > 0) == truth
        else:
            losses = functional.cross_entropy(
                logits, truth.float(), reduction="none", label_smoothing=_SMOOTHING
            )[:, None]
            right = truth.gather(1, logits.argmax(1, keepdim=True))
        return (losses * says).sum() / len(says), (right * says).sum() / len(says)


def _equal_says(members: Mask, weights: Floats) -> Floats:
    """[photos, classes]: each column sums to 1, unless it has no members."""
    weighted = members * weights[:, None].astype(np.float32)
    totals = weighted.sum(0, dtype=np.float64)
    return np.asarray(weighted / np.where(totals > 0, totals, 1), np.float32)
