"""From an open file to a loaded Pillow image with 8-bit channels."""

import sys
from importlib import import_module
from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base
from PIL.ImageFile import ImageFile

from tellapart.photos.levels import image_of

MAX_PIXELS = 250_000_000

# `Image.open` refuses a 200-megapixel photo unless its limit is raised for the whole process.
# Calling the plug-ins ourselves leaves that limit alone, and imports only the one that is needed.
_OPENERS = {
    "JPEG": ("PIL.JpegImagePlugin", "jpeg_factory"),
    "PNG": ("PIL.PngImagePlugin", "PngImageFile"),
    "WEBP": ("PIL.WebPImagePlugin", "WebPImageFile"),
    "TIFF": ("PIL.TiffImagePlugin", "TiffImageFile"),
    "GIF": ("PIL.GifImagePlugin", "GifImageFile"),
    "BMP": ("PIL.BmpImagePlugin", "BmpImageFile"),
    "AVIF": ("PIL.AvifImagePlugin", "AvifImageFile"),
    "HEIF": ("pillow_heif", "HeifImageFile"),
    "JPEG2000": ("PIL.Jpeg2KImagePlugin", "Jpeg2KImageFile"),
    "PPM": ("PIL.PpmImagePlugin", "PpmImageFile"),
}

# Pillow keeps the high byte of 16-bit colour. Told the other byte order, it keeps the low one.
_OTHER_ORDER = {"16B": "16L", "16L": "16B", "16N": "16B" if sys.byteorder == "little" else "16L"}
_LOW_BYTES = {
    f"{mode};{order}": f"{mode};{other}"
    for mode in ("RGB", "RGBA", "RGBX")
    for order, other in _OTHER_ORDER.items()
}


class RefusedError(Exception):
    """The file is not one that we read. The message is the reason to give."""


def open_picture(file: BinaryIO, format: str) -> ImageFile:
    """Reads the header only."""
    module, opener = _OPENERS[format]
    file.seek(0)
    picture: ImageFile = getattr(import_module(module), opener)(file)
    check_size(*picture.size)
    return picture


def check_size(width_px: int, height_px: int) -> None:
    if width_px * height_px > MAX_PIXELS:
        raise RefusedError(
            f"it is {width_px:,} × {height_px:,} pixels, over the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def has_deep_planes(picture: ImageFile) -> bool:
    """Pillow reads 16-bit colour that is stored plane by plane as noise, or drops its low bytes."""
    tags = getattr(picture, "tag_v2", {})
    planes = tags.get(Base.PlanarConfiguration) == 2 and picture.mode in ("RGB", "RGBA")
    return planes and max(tags.get(Base.BitsPerSample, (8,))) > 8


def load_picture(picture: ImageFile, file: BinaryIO, white_level: float | None) -> Image.Image:
    """May return `picture` itself."""
    deep_colour = bool(picture.tile) and all(_raw_mode(tile.args) in _LOW_BYTES for tile in picture.tile)
    _load(picture)
    if picture.format == "JPEG" and _ends_early(picture, file):
        raise EOFError
    if not deep_colour:
        return in_eight_bits(picture, white_level)
    if white_level is None and _uses_its_range(picture):
        return picture
    values = np.asarray(picture).astype(np.uint16)
    values <<= 8
    values |= np.asarray(_low_bytes(file, str(picture.format)))
    return image_of(values, white_level)


def in_eight_bits(image: Image.Image, white_level: float | None) -> Image.Image:
    """May return `image` itself."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.asarray(image)
    grey = image_of(values, white_level)
    if isinstance(clear := image.info.get("transparency"), int):
        grey.putalpha(Image.fromarray(values != clear))
    return grey


def _load(picture: ImageFile) -> None:
    if picture.format == "TIFF":
        # TIFF applies the process's pixel limit again, unless it is given the memory to fill.
        tags = picture.tag_v2  # type: ignore[attr-defined]
        picture.im = Image.new(picture.mode, (tags[Base.ImageWidth], tags[Base.ImageLength])).im
    picture.load()


def _ends_early(jpeg: ImageFile, file: BinaryIO) -> bool:
    """The decoder fills in mid-grey after an early end marker, and Pillow drops its warning.

    A picture may really end in grey. Bytes put before the marker change only one that lacks some.
    """
    if jpeg.getpixel((jpeg.width - 1, jpeg.height - 1)) not in (128, (128, 128, 128)):
        return False
    file.seek(0)
    body, end, _ = file.read().rpartition(b"\xff\xd9")
    if not end or b"\xff\xc9" in body:  # Arithmetic coding may leave out its last bytes.
        return False
    return _preview(body + end) != _preview(body + bytes(range(255)) + end)


def _preview(jpeg: bytes) -> bytes:
    picture = open_picture(BytesIO(jpeg), "JPEG")
    picture.draft(None, (1, 1))
    return picture.tobytes()


def _uses_its_range(high_bytes: Image.Image) -> bool:
    counts = np.reshape(high_bytes.histogram(), (-1, 256))
    return bool(counts[:3, 256 // 4 :].any())


def _low_bytes(file: BinaryIO, format: str) -> ImageFile:
    picture = open_picture(file, format)
    for index, tile in enumerate(picture.tile):
        low = _LOW_BYTES[_raw_mode(tile.args)]
        picture.tile[index] = tile._replace(
            args=(low, *tile.args[1:]) if isinstance(tile.args, tuple) else low
        )
    _load(picture)
    return picture


def _raw_mode(args: object) -> str:
    return str(args[0] if isinstance(args, tuple) and args else args)
