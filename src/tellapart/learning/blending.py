"""How much say to give each of several heads, judged by held-out scores."""

from collections.abc import Sequence

import numpy as np
import scipy

from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.samples import Task

_PHOTOS_THE_USUAL_IS_WORTH = 4


def blend(says: Sequence[float], scores: Sequence[Floats]) -> Floats:
    return np.asarray(sum(say * each for say, each in zip(says, scores, strict=True)), np.float32)


def fit_says(
    scores: Sequence[Floats], usual: Sequence[float], truth: Mask, counts: Floats, task: Task
) -> tuple[list[float], float]:
    """The says with the least squared error, drawn a little towards the `usual` ones, and that error.

    The arrays are [photos, classes], and `counts` is what each entry counts. On a few hundred photos, least
    squares was steadier than log loss.
    """

    def centred(values: Floats | Mask) -> Floats:
        """A number that is added to all of a photo's classes, or to all of a tag's photos, means nothing."""
        if task == "classes":
            middle = values.mean(1, keepdims=True)
        else:
            middle = (counts * values).sum(0) / counts.sum(0)
        return np.asarray(((values - middle) * np.sqrt(counts)).ravel(), np.float64)

    heads = np.column_stack(list(map(centred, scores)))
    pulls = np.linalg.norm(heads, axis=0) * (_PHOTOS_THE_USUAL_IS_WORTH / len(truth)) ** 0.5
    says, error = scipy.optimize.nnls(
        np.vstack([heads, np.diag(pulls)]), np.append(centred(truth), pulls * usual)
    )
    return says.tolist() if says.any() else list(usual), error**2


def balanced(truth: Mask, weights: Floats, task: Task) -> Floats:
    """[photos, classes]: what each score counts, so that a rare class or tag counts like a common one."""
    having = np.maximum(weights @ truth, 1)
    if task == "classes":
        counts = np.broadcast_to((truth @ (1 / having))[:, None], truth.shape)
    else:
        counts = np.where(truth, 1 / having, 1 / np.maximum(weights @ ~truth, 1))
    return np.asarray(counts * weights[:, None] / truth.shape[1], np.float32)


def even_sample(truth: Mask, rows: Ints, most: int) -> Ints:
    """Up to `most` of the rows, always the same ones, with as many of a rare class as of a common one."""
    if len(rows) <= most:
        return rows
    photos, columns = np.nonzero(truth[rows])
    rarest = np.full(len(rows), len(rows) - len(np.unique(photos)))  # Photos with no tag are one more kind.
    rarest[photos] = len(rows)
    np.minimum.at(rarest, photos, np.bincount(columns)[columns])
    return np.sort(rows[np.argsort(np.random.default_rng(0).random(len(rows)) * rarest)[:most]])
