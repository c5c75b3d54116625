"""Numbers of any type as 8-bit levels."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tellapart.errors import DataError, SettingError
from tellapart.records.arrays import Pixels

_BLOCK_VALUES = 1 << 20  # Work in blocks, so that a huge picture never has a float copy.


def check_white_level(white_level: float | None) -> None:
    if white_level is not None and not (math.isfinite(white_level) and white_level > 0):
        raise SettingError(f"The white level is {white_level}. Give a number above 0, such as 4095.")


def image_of(values: NDArray[Any], white_level: float | None) -> Image.Image:
    """`values` is [height, width] or [height, width, 1 to 4]; with 2 or 4 channels the last is alpha."""
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    if values.dtype == np.uint8:
        return Image.fromarray(values)
    if values.dtype == np.bool_:
        return Image.fromarray(np.where(values, np.uint8(255), np.uint8(0)))
    levels = np.empty(values.shape, np.uint8)
    if values.ndim == 3 and values.shape[2] in (2, 4):
        colour, alpha = values[..., :-1], values[..., -1]
        _scale(colour, *_black_and_white(colour, white_level), out=levels[..., :-1])
        _scale(alpha, *_black_and_white(alpha, None), out=levels[..., -1])
    else:
        _scale(values, *_black_and_white(values, white_level), out=levels)
    return Image.fromarray(levels)


def _black_and_white(values: NDArray[Any], white_level: float | None) -> tuple[float, float]:
    if white_level is not None:
        return 0, white_level
    low, high = _finite_range(values)
    if values.dtype.kind == "f" and low >= 0 and high <= 1:
        return 0, 1
    if low == high and (low < 0 or values.dtype.kind == "f"):
        return 0, abs(high)
    if low < 0 or values.dtype.kind == "f":
        return low, high
    # Pillow widens some 16-bit files to 32 bits, so the values say more than a wide type does.
    full = min(np.iinfo(values.dtype).max, 65535) if high <= 65535 else np.iinfo(values.dtype).max
    # A 12-bit camera fills a sixteenth of a 16-bit file, which would be black at full scale.
    return 0, full if high >= full / 4 else max(high, 1)


def _finite_range(values: NDArray[Any]) -> tuple[float, float]:
    low, high = math.inf, -math.inf
    for rows in _blocks(values):
        block = values[rows]
        if values.dtype.kind == "f":
            # Maps mark missing data with NaN, or with the type's most negative number.
            block = block[np.abs(block) < np.finfo(block.dtype).max]
        if block.size:
            low, high = min(low, float(block.min())), max(high, float(block.max()))
    if low > high:
        raise DataError("none of its pixels is a finite number")
    return low, high


def _scale(values: NDArray[Any], black: float, white: float, *, out: Pixels) -> None:
    for rows in _blocks(values):
        block = np.nan_to_num(values[rows].astype(np.float64), copy=False, nan=black)
        np.clip(block, black, white, out=block)
        block -= black
        block *= 255 / (white - black)
        out[rows] = np.rint(block, out=block)


def _blocks(values: NDArray[Any]) -> list[slice]:
    step = max(1, _BLOCK_VALUES // values[0].size)
    return [slice(top, top + step) for top in range(0, len(values), step)]
