"""One scene shot at several exposures."""

import numpy as np

from tellapart.learning.lookalikes_blocks import similar_blocks
from tellapart.records.arrays import Ints, Pixels


def exposure_pairs(sketches: Pixels) -> Ints:
    """[pairs, 2]: rows of `sketches` [photos, side, side] that show one scene, the surest first."""
    pairs = [np.empty((0, 2), int)]
    for block in similar_blocks(sketches[:, ::8, ::8].reshape(len(sketches), -1).astype(np.float32), 1024):
        light = np.log(sketches[block].astype(np.float32) + 4)
        detail = np.diff(np.diff(light, axis=1), axis=2).reshape(len(block), -1)
        detail /= np.maximum(np.linalg.norm(detail, axis=1, keepdims=True), 1e-5)
        alike = np.triu(detail @ detail.T, 1) > 0.6
        alike &= (alike.sum(0) < 12) & (alike.sum(1) < 12)[:, None]
        pairs.append(block[np.argwhere(alike)])
    return np.concatenate(pairs)
