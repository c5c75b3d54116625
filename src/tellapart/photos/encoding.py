"""Pictures as the bytes of a file."""

import io
from typing import Any, Literal

from PIL import Image


def encoded(image: Image.Image, format: Literal["JPEG", "PNG"], **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()
