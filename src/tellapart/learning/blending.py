"""How much say to give a second head, judged by held-out scores."""

from dataclasses import dataclass

import numpy as np
import scipy

from tellapart.records.arrays import Floats, Mask
from tellapart.records.samples import Task

# Of the first head's squared error. With less, the gain is as likely to be chance.
_LEAST_GAIN = 0.03


@dataclass(frozen=True)
class Says:
    first: float
    second: float

    def blend(self, first: Floats, second: Floats) -> Floats:
        return np.asarray(self.first * first + self.second * second, np.float32)


def fit_says(first: Floats, second: Floats, truth: Mask, counts: Floats, task: Task) -> Says | None:
    """The blend with the least squared error. None if the second head adds too little.

    All are [photos, classes], and `counts` is what each entry counts. On a few hundred photos, least
    squares was steadier than log loss.
    """

    def centred(values: Floats | Mask) -> Floats:
        """A number that is added to all of a photo's classes, or to all of a tag's photos, means nothing."""
        if task == "classes":
            middle = values.mean(1, keepdims=True)
        else:
            middle = (counts * values).sum(0) / counts.sum(0)
        return np.asarray(((values - middle) * np.sqrt(counts)).ravel(), np.float64)

    scores, targets = np.column_stack([centred(first), centred(second)]), centred(truth)
    _, error_alone = scipy.optimize.nnls(scores[:, :1], targets)
    says, error = scipy.optimize.nnls(scores, targets)
    return Says(*says.tolist()) if error**2 < (1 - _LEAST_GAIN) * error_alone**2 else None
