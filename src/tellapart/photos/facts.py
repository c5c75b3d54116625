"""What is kept of a picture's pixels once it has been decoded."""

import io

from PIL import Image

from tellapart.records.samples import SKETCH_SIDE_PX, PhotoFacts, PhotoHeader

FACTS_VERSION = 1
"""Part of the cache's key: raise it whenever `describe` or `thumbnail` changes."""

_THUMBNAIL_SIDE_PX = 160


def describe(image: Image.Image, header: PhotoHeader) -> PhotoFacts:
    sketch = image.convert("L").resize((SKETCH_SIDE_PX, SKETCH_SIDE_PX), Image.Resampling.BOX)
    return PhotoFacts(header=header, sketch=sketch.tobytes())


def thumbnail(image: Image.Image) -> bytes:
    small = image.copy()
    small.thumbnail((_THUMBNAIL_SIDE_PX, _THUMBNAIL_SIDE_PX), Image.Resampling.BILINEAR)
    file = io.BytesIO()
    small.save(file, "JPEG", quality=80, comment=b"")
    return file.getvalue()
