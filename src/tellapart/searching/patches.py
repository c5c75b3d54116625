"""The head on patches: what each one is part of, and where in that object it lies.

Where it lies is what tells two touching objects from one large one.
"""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import scipy

from tellapart.records.arrays import Floats, Ints
from tellapart.searching.boxes import Marked, areas, centres, share_inside, sides
from tellapart.searching.perceptron import Examples, Perceptron, fit_perceptron
from tellapart.searching.tiles import Piece, Tiling

_PLACES = 6
"""Across and down within the box, how near its edge each way, and the box's width and height."""


def patch_targets(marked: Marked, shape: tuple[int, int], classes: int) -> tuple[Floats, Floats]:
    """Targets and their weights, each [rows * columns, classes + 6]. `marked` is measured in patches."""
    targets = np.zeros((*shape, classes + _PLACES), np.float32)
    weights = np.zeros_like(targets)
    weights[..., :classes] = 1
    # A small object is drawn last, since it would hide little of a large one.
    for index in np.lexsort((-areas(marked.boxes), ~marked.ignored)):
        box = marked.boxes[index : index + 1]
        left, top, right, bottom = box[0]
        region = np.s_[int(top) : int(np.ceil(bottom)), int(left) : int(np.ceil(right))]
        if marked.ignored[index]:
            weights[region] = 0
            continue
        y, x = np.indices(shape, sparse=True)
        corners = np.stack(np.broadcast_arrays(x[:, region[1]], y[region[0]]), -1)
        cells = np.concatenate([corners, corners + 1], -1).reshape(-1, 4).astype(float)
        cover = share_inside(cells, box).reshape(corners.shape[:2])
        place = ((corners + 0.5 - centres(box)) / sides(box) * 2).clip(-1, 1)
        extent = np.broadcast_to(np.log(sides(box) / 6), place.shape)
        label, inside = marked.labels[index], cover >= 0.5
        targets[region][..., label] = np.maximum(targets[region][..., label], cover)
        targets[region][inside, classes:] = np.concatenate([place, 2 * abs(place) - 1, extent], -1)[inside]
        weights[region][inside] = np.repeat([1, 0.3], [classes, _PLACES])
    return targets.reshape(-1, classes + _PLACES), weights.reshape(-1, classes + _PLACES)


def choose_patches(targets: Floats, classes: int, each: int, rng: np.random.Generator) -> Ints:
    """Up to `each` patches of every class, and twice as many of the background."""
    cover = targets[:, :classes]
    kinds = [*(cover > 0).T, *[cover.max(1) == 0] * 2]
    return np.unique(np.concatenate([rng.permutation(np.flatnonzero(kind))[:each] for kind in kinds]))


def fit_patch_head(examples: Examples, seed: int) -> Perceptron:
    classes = examples.targets.shape[1] - _PLACES
    return fit_perceptron(examples, probabilities=classes, steps=800, dropout=0.3, seed=seed)


def patch_scores(head: Perceptron, feature_map: Floats) -> Floats:
    """[rows, columns, channels]. Places fade where there is no object, so that they can be averaged."""
    outputs = head(feature_map.reshape(-1, feature_map.shape[-1]))
    present = scipy.special.expit(outputs[:, :-_PLACES])
    places = outputs[:, -_PLACES:] * present.max(1, keepdims=True)
    return np.hstack([present, places]).reshape(*feature_map.shape[:2], -1)


def patch_maps(
    head: Perceptron, tilings: Mapping[int, Tiling], features: Callable[[Tiling], Iterable[Piece]]
) -> dict[int, Floats]:
    """Only the few scores of each patch are kept, never a whole picture's features."""
    maps: dict[int, Floats] = {}
    for level, tiling in tilings.items():
        maps[level] = np.zeros((tiling.down.cells, tiling.across.cells, len(head.second_bias)), np.float32)
        for place, piece in features(tiling):
            maps[level][place] = patch_scores(head, piece)
    return maps


def mirrored(scores: Floats) -> Floats:
    """About what the picture's mirror image would score, without running the network on it."""
    flipped = scores[:, ::-1].copy()
    flipped[..., -_PLACES] *= -1
    return flipped
