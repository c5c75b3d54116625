"""Dividing whole groups so that every class is spread evenly."""

import numpy as np

from tellapart.learning.partitions import members, parts_per_class
from tellapart.records.arrays import Floats, Ints, Mask

FEWEST_PHOTOS_TO_TEST = 25
FEWEST_GROUPS_TO_TEST = 5
_GROUPS_KEPT_FOR_TRAINING = 3


def assign_folds(truth: Mask, groups: Ints, folds: int, seed: int) -> Ints:
    """[photos]: a fold from 0. None is empty unless there are fewer groups than folds."""
    parts = members(groups)
    order = np.random.default_rng(seed).permutation(len(parts)).tolist()
    sizes = np.maximum(truth.sum(0), 1)
    load, photos = np.zeros((folds, truth.shape[1])), np.zeros(folds)
    assigned = np.empty(len(groups), int)
    for part in sorted(order, key=lambda part: -len(parts[part])):
        shares = truth[parts[part]].sum(0) / sizes
        fold = np.lexsort((photos, load @ shares))[0]
        load[fold] += shares
        photos[fold] += len(parts[part])
        assigned[parts[part]] = fold
    return assigned


def can_spare_test_photos(truth: Mask, groups: Ints, counted: Mask) -> Mask:
    """[classes]. Only the `counted` photos count, so that copies do not."""
    enough: Mask = truth[counted].sum(0) >= FEWEST_PHOTOS_TO_TEST
    return enough & (parts_per_class(truth, groups) >= FEWEST_GROUPS_TO_TEST)


def choose_test_photos(truth: Mask, groups: Ints, free: Mask, wanted: Floats, seed: int) -> Mask:
    """Random whole groups of `free` photos, while they bring each class nearer its `wanted` count."""
    parts = members(groups)
    sizes, groups_left = np.maximum(truth.sum(0), 1), parts_per_class(truth, groups)
    lacking, taken = wanted.astype(float), np.zeros(len(groups), bool)
    for part in np.random.default_rng(seed).permutation(len(parts)):
        rows = parts[part]
        if not free[rows].all():
            continue
        counts = truth[rows].sum(0)
        helps = (((lacking - counts) ** 2 - lacking**2) / sizes**2).sum() < 0
        if helps and (groups_left[counts > 0] > _GROUPS_KEPT_FOR_TRAINING).all():
            taken[rows] = True
            lacking -= counts
            groups_left -= counts > 0
    return taken
