"""The one reader: any ordinary picture comes out upright, in sRGB, with transparency on white.

Everything here may be called from several threads at once.
"""

import hashlib
import math
import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from io import BufferedReader
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tellapart.errors import DataError, UnreadablePhotoError
from tellapart.photos.arrays import read_row
from tellapart.photos.colour import in_plain_mode, to_srgb
from tellapart.photos.decoders import RefusedError, has_deep_planes, in_eight_bits, load_picture, open_picture
from tellapart.photos.exif import origin_of, turn_upright
from tellapart.photos.formats import RAW_SUFFIXES, SIGNATURE_BYTES, format_of, why_unsupported
from tellapart.photos.levels import check_white_level, image_of
from tellapart.photos.scientific_tiffs import read_values
from tellapart.records.samples import Edges, PhotoHeader, Sample

READER_VERSION = 1
"""Part of the feature cache's key. Raise it whenever a file would give other pixels."""

_SHRINK_ABOVE_PIXELS = 4096 * 4096
_ONE_WHOLE_AT_A_TIME = threading.Lock()
_SIDEWAYS = {
    Image.Transpose.ROTATE_90,
    Image.Transpose.ROTATE_270,
    Image.Transpose.TRANSPOSE,
    Image.Transpose.TRANSVERSE,
}


@dataclass(frozen=True, kw_only=True)
class Decoded:
    image: Image.Image
    header: PhotoHeader


def read_photo(path: str | os.PathLike[str], *, white_level: float | None = None) -> Image.Image:
    """The picture at full size, as an RGB Pillow image.

    `white_level` is the value shown as white in a 16-bit or float picture. Without it, one that
    uses little of its range is scaled by its own. Raises `UnreadablePhotoError`, with the reason.
    """
    file = Path(path)
    return decode(Sample(locator=file.name, file=file), min_side_px=None, white_level=white_level).image


def decode(sample: Sample, *, min_side_px: int | None, white_level: float | None) -> Decoded:
    """With `min_side_px`, a large picture may come out smaller, but with no side under that."""
    check_white_level(white_level)
    with _reasons_for(sample):
        if sample.crop is not None:
            return _decode_crop(sample, sample.crop, white_level)
        if sample.row is not None:
            image = _finish(_image_of_array(read_row(sample.file, sample.row), white_level), None, None)
            header = PhotoHeader(width_px=image.width, height_px=image.height, format="ARRAY")
            return Decoded(image=image, header=header)
        with _open(sample.file) as file:
            return _decode_file(file, sample.file.suffix, min_side_px, white_level)


def from_memory(image_or_array: Image.Image | NDArray[Any], *, white_level: float | None) -> Image.Image:
    """A Pillow image or an array, as `read_photo` would give it. The original is left as it is."""
    check_white_level(white_level)
    try:
        if not isinstance(image_or_array, Image.Image):
            return _finish(_image_of_array(np.asarray(image_or_array), white_level), None, None)
        original = image_or_array
        if 0 in original.size:
            raise ValueError("it has no pixels")
        original.load()
        image = in_plain_mode(in_eight_bits(original.copy(), white_level))
        return _finish(image, original.info.get("icc_profile"), turn_upright(original))
    except (OSError, ValueError, SyntaxError, RefusedError) as error:
        raise DataError(f"Cannot use this {type(image_or_array).__name__} as a photo: {error}.") from error


def content_hash(sample: Sample) -> str:
    """SHA-256, in hex, of a file's bytes, or of an array row's type, shape and pixels."""
    with _reasons_for(sample):
        if sample.crop is not None:
            return crop_hash(_hash_of_whole(*_version_of(sample)), sample.crop)
        if sample.row is None:
            with _open(sample.file) as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        values = read_row(sample.file, sample.row)
        return hashlib.sha256(f"{values.dtype.str}{values.shape}".encode() + values.tobytes()).hexdigest()


def crop_hash(picture_hash: str, crop: Edges) -> str:
    return hashlib.sha256(f"{picture_hash}{list(crop)}".encode()).hexdigest()


def cut_out(image: Image.Image, crop: Edges) -> Image.Image:
    """As `Image.crop`, which refuses a part as large as our largest pictures."""
    return image._new(image.im.crop(crop))


def forget_pictures() -> None:
    """Frees the last few pictures that crops were cut from."""
    _decode_whole.cache_clear()


def upright_size(sample: Sample) -> tuple[int, int]:
    """Width and height, from the header alone where that tells."""
    with _reasons_for(sample), suppress(SyntaxError):
        if sample.row is None:
            with _open(sample.file) as file:
                picture = open_picture(file, _format(file, sample.file.suffix))
                # TIFF and HEIC give their upright size, and asking a PNG for absent Exif decodes it.
                sideways = "exif" in picture.info and turn_upright(picture) in _SIDEWAYS
                return picture.size[::-1] if sideways else picture.size
    header = decode(sample, min_side_px=1, white_level=None).header
    return header.width_px, header.height_px


def _decode_crop(sample: Sample, crop: Edges, white_level: float | None) -> Decoded:
    with _ONE_WHOLE_AT_A_TIME:  # Or every stream would decode the same picture.
        whole = _decode_whole(*_version_of(sample), white_level)
    image = cut_out(whole.image, crop)
    return Decoded(image=image, header=replace(whole.header, width_px=image.width, height_px=image.height))


def _version_of(sample: Sample) -> tuple[Path, int | None, object]:
    status = sample.file.stat()
    return sample.file, sample.row, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=2)
def _decode_whole(file: Path, row: int | None, _: object, white_level: float | None) -> Decoded:
    return decode(Sample(locator="", file=file, row=row), min_side_px=None, white_level=white_level)


@lru_cache(maxsize=64)
def _hash_of_whole(file: Path, row: int | None, _: object) -> str:
    return content_hash(Sample(locator="", file=file, row=row))


def _open(path: Path) -> BufferedReader:
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        os.scandir(path).close()  # A folder that could not be listed gives its own reason.
        raise RefusedError("it is a folder")
    if not stat.S_ISREG(mode):  # Opening a pipe would wait for ever.
        raise RefusedError("it is not an ordinary file")
    return path.open("rb")


def _decode_file(file: BinaryIO, suffix: str, min_side_px: int | None, white_level: float | None) -> Decoded:
    format = _format(file, suffix)
    try:
        picture = open_picture(file, format)
    except SyntaxError:  # How Pillow says that it does not know a layout.
        if format != "TIFF":
            raise
        return _decode_scientific(file, min_side_px, white_level)
    if has_deep_planes(picture):
        return _decode_scientific(file, min_side_px, white_level)
    width_px, height_px = picture.size
    format = str(picture.format)
    if min_side_px is not None and format in ("JPEG", "MPO"):
        picture.draft(None, (min_side_px, min_side_px))
    image = load_picture(picture, file, white_level)
    origin, turn, profile = origin_of(picture), turn_upright(picture), picture.info.get("icc_profile")
    del picture  # Each step below can then free the pixels of the one before.

    image = in_plain_mode(image)
    image = _shrink(image, min_side_px)
    if turn in _SIDEWAYS:
        width_px, height_px = height_px, width_px
    header = PhotoHeader(
        width_px=width_px,
        height_px=height_px,
        format=format,
        camera=origin.camera,
        author=origin.author,
        taken_at=origin.taken_at,
    )
    return Decoded(image=_finish(image, profile, turn), header=header)


def _decode_scientific(file: BinaryIO, min_side_px: int | None, white_level: float | None) -> Decoded:
    image = image_of(read_values(file), white_level)
    header = PhotoHeader(width_px=image.width, height_px=image.height, format="TIFF")
    return Decoded(image=_finish(_shrink(image, min_side_px), None, None), header=header)


def _format(file: BinaryIO, suffix: str) -> str:
    start = file.read(SIGNATURE_BYTES)
    format = format_of(start)
    # Most RAW files are TIFFs whose first picture is a thumbnail, which must not pass for the photo.
    if format is not None and not (format == "TIFF" and suffix.lower() in RAW_SUFFIXES):
        return format
    if not start:
        raise RefusedError("the file is empty")
    if start.startswith(b"version https://git-lfs"):
        raise RefusedError("it is a Git LFS pointer; run 'git lfs pull'")
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise RefusedError("it is a web page, not a picture")
    raise RefusedError(why_unsupported(suffix) or "it is not a picture in a format that can be read")


def _shrink(image: Image.Image, min_side_px: int | None) -> Image.Image:
    if min_side_px is None:
        return image
    wanted = math.ceil(math.sqrt(image.width * image.height / _SHRINK_ABOVE_PIXELS))
    factor = min(wanted, min(image.size) // min_side_px)
    return image.reduce(factor) if factor > 1 else image


def _finish(image: Image.Image, profile: object, turn: Image.Transpose | None) -> Image.Image:
    """`image` is ours, and in a plain mode."""
    image = to_srgb(image, profile)
    if turn is not None:
        image = image.transpose(turn)
    # A bare image on the same pixels. With the file's Exif or profile, it would be turned or
    # converted a second time by whoever reads it next, and it would keep its decoder alive.
    bare = Image.new("RGB", (1, 1))._new(image.im)
    bare.readonly = image.readonly
    return bare


def _image_of_array(values: NDArray[Any], white_level: float | None) -> Image.Image:
    if values.dtype.kind not in "buif":
        raise RefusedError("it does not hold numbers")
    if values.size == 0 or not (values.ndim == 2 or (values.ndim == 3 and values.shape[2] in (1, 3, 4))):
        raise RefusedError(
            f"its shape is {values.shape}, and a photo is (height, width) or (height, width, 1, 3 or 4)"
        )
    if white_level is None and _holds_widened_bytes(values):
        values = values.astype(np.uint8)
    return image_of(values, white_level)


def _holds_widened_bytes(values: NDArray[Any]) -> bool:
    """`photo.astype(float)` and `np.array(lists)` are still 8-bit pictures, and must not be stretched."""
    if values.dtype.kind == "b" or (values.dtype.kind == "u" and values.dtype.itemsize <= 2):
        return False
    return bool(values.min() >= 0 and 1 < values.max() <= 255 and (values == values.astype(np.uint8)).all())


@contextmanager
def _reasons_for(sample: Sample) -> Iterator[None]:
    try:
        yield
    except ImportError:
        raise  # A broken install is not the photo's fault.
    except Exception as error:  # Decoders raise nearly every kind of error on a damaged file.
        raise UnreadablePhotoError(sample.path, _reason(error)) from error


def _reason(error: Exception) -> str:
    if isinstance(error, UnreadablePhotoError):
        return error.reason
    if isinstance(error, RefusedError | DataError):
        return str(error).rstrip(".")
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return "there is no such file"
    if isinstance(error, PermissionError):
        return "there is no permission to read it"
    if isinstance(error, MemoryError):
        return "there is not enough memory to decode it"
    if isinstance(error, Image.DecompressionBombError):
        return "it has more pixels than can be read in this format"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, EOFError) or "truncated" in str(error).lower():
        return "the file is cut off"
    return "the file is damaged or cut off"
