"""Pictures as the data URLs that a page embeds."""

import base64

from PIL import Image

from tellapart.photos.encoding import encoded
from tellapart.records.arrays import Pixels

_LARGE_SIDE_PX = 800
_LONGEST_ASPECT = 5


def jpeg_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def png_url(pixels: Pixels) -> str:
    return f"data:image/png;base64,{base64.b64encode(encoded(Image.fromarray(pixels), 'PNG')).decode()}"


def photo_url(photo: Image.Image, short_side_px: int = _LARGE_SIDE_PX) -> str:
    """It goes by the shorter side, so that a panorama's crops stay sharp."""
    scale = min(1, short_side_px / min(photo.size), _LONGEST_ASPECT * short_side_px / max(photo.size))
    width, height = (max(1, round(side * scale)) for side in photo.size)
    small = photo.resize((width, height), Image.Resampling.BICUBIC)
    return jpeg_url(encoded(small, "JPEG", quality=85, subsampling=0))
