"""What is kept of a picture's pixels once it has been decoded."""

import numpy as np
from PIL import Image

from tellapart.photos.encoding import encoded
from tellapart.records.samples import SKETCH_SIDE_PX, SWATCH_SIDE_PX, PhotoFacts, PhotoHeader

FACTS_VERSION = 2
"""Part of the cache's key: raise it whenever `describe` or `thumbnail` changes."""

_THUMBNAIL_SIDE_PX = 160


def describe(image: Image.Image, header: PhotoHeader) -> PhotoFacts:
    grey = image.convert("L")
    sketch = grey.resize((SKETCH_SIDE_PX, SKETCH_SIDE_PX), Image.Resampling.BOX)
    swatch = image.resize((SWATCH_SIDE_PX, SWATCH_SIDE_PX), Image.Resampling.BOX, reducing_gap=4)
    return PhotoFacts(
        header=header, sketch=sketch.tobytes(), swatch=swatch.tobytes(), sharpness=_sharpness(grey)
    )


def thumbnail(image: Image.Image) -> bytes:
    return encoded(_shrunk(image), "JPEG", quality=80, comment=b"")


def _shrunk(image: Image.Image) -> Image.Image:
    scale = min(1, _THUMBNAIL_SIDE_PX / max(image.size))
    width, height = (max(1, round(side * scale)) for side in image.size)
    return image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=1.5)


def _sharpness(grey: Image.Image) -> float:
    """How much the levels bend within one pixel, for how much they change over four.

    Fourth powers let the strongest edges decide, so a sharp subject on a soft background is sharp.
    The lower of the two directions is taken, since a shaken camera blurs only one.
    """
    levels = np.asarray(_shrunk(grey), np.float32)
    ratios = [
        np.square(np.diff(lines, 2, axis=0) ** 2).mean()
        / (np.square((lines[4:] - lines[:-4]) ** 2).mean() + 1)
        for lines in (levels, levels.T)
        if len(lines) > 4
    ]
    return float(min(ratios, default=0.0) ** 0.25)
