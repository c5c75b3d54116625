"""Whether a search head that was read from a file can be used."""

import numpy as np

from tellapart.errors import ModelError
from tellapart.records.arrays import Floats
from tellapart.searching.head import SearchHead, score_windows
from tellapart.searching.patches import patch_scores
from tellapart.searching.perceptron import Perceptron
from tellapart.searching.pooling import Pooler, Scales

_LARGEST_WEIGHT = 1e6


def check_head(head: SearchHead, classes: int) -> None:
    if not (_is_whole(head.patches) and _is_whole(head.windows) and _classes_scored(head) == classes):
        raise mismatch()


def mismatch() -> ModelError:
    return ModelError("The model's search settings do not match its network: copy it afresh, or train again.")


def _is_whole(layers: Perceptron) -> bool:
    arrays: list[Floats] = list(vars(layers).values())
    return (
        [array.ndim for array in arrays] == [2, 1, 2, 1]
        and layers.first.shape[1] == len(layers.first_bias) == len(layers.second)
        and layers.second.shape[1] == len(layers.second_bias)
        and all(array.dtype.kind == "f" and (abs(array) <= _LARGEST_WEIGHT).all() for array in arrays)
    )


def _classes_scored(head: SearchHead) -> int | None:
    """By searching one blank patch. None if the two layers do not fit each other."""
    try:
        scores = patch_scores(head.patches, np.zeros((1, 1, len(head.patches.first))))
        pooler = Pooler(Scales((8, 8), 8, 8, 1), {0: scores})
        return int(score_windows(head.windows, pooler, np.array([[0.0, 0, 8, 8]])).shape[1])
    except ValueError:
        return None
