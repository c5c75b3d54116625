"""Drawn plates, some with a flaw of a few pixels."""

import numpy as np
from PIL import Image, ImageDraw

SIDE, FLAWS = 140, ("crack", "none", "pit")


def plate(flaw, random):
    """A mottled plate, and where its flaw is."""
    cells = random.integers(3, 12)
    mottle = random.integers(70, 180, 3) + random.normal(0, 14, (cells, cells, 1))
    image = Image.fromarray(mottle.clip(0, 255).astype(np.uint8)).resize(
        (SIDE, SIDE), Image.Resampling.BICUBIC
    )
    x, y = random.integers(15, SIDE - 15, 2).tolist()
    shade = tuple(level - 30 for level in image.getpixel((x, y)))
    if flaw == "pit":
        ImageDraw.Draw(image).circle((x, y), 2, shade)
    if flaw == "crack":
        ImageDraw.Draw(image).line((x - 4, y - 3, x + 4, y + 3), shade)
    return (np.asarray(image) + random.normal(0, 6, (SIDE, SIDE, 1))).clip(0, 255).astype(np.uint8), (x, y)
