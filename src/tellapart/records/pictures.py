"""Photos' facts as arrays."""

from collections.abc import Sequence

import numpy as np

from tellapart.records.arrays import Ints, Pixels
from tellapart.records.samples import SKETCH_SIDE_PX, SWATCH_SIDE_PX, PhotoFacts


def sketches_of(facts: Sequence[PhotoFacts]) -> Pixels:
    levels = np.frombuffer(b"".join(photo.sketch for photo in facts), np.uint8)
    return levels.reshape(-1, SKETCH_SIDE_PX, SKETCH_SIDE_PX)


def swatches_of(facts: Sequence[PhotoFacts]) -> Pixels:
    levels = np.frombuffer(b"".join(photo.swatch for photo in facts), np.uint8)
    return levels.reshape(-1, SWATCH_SIDE_PX, SWATCH_SIDE_PX, 3)


def sizes_of(facts: Sequence[PhotoFacts]) -> Ints:
    """[photos, 2]: height and width in pixels."""
    return np.array([(photo.header.height_px, photo.header.width_px) for photo in facts], int).reshape(-1, 2)
