"""Where the windows go. Each lies wholly inside the picture."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tellapart.errors import SettingError
from tellapart.records.arrays import Floats
from tellapart.records.search import NO_TARGET, SearchSettings, WindowGrid
from tellapart.searching.boxes import Size
from tellapart.searching.tiles import root_area

MOST_WINDOWS = 10_000_000
_STEPS_A_WINDOW = 3
_WINDOWS_AT_ONCE = 4096


@dataclass(frozen=True, kw_only=True)
class Asked:
    """What the user chose. The model's settings fill in the rest."""

    windows: tuple[Size, ...] = ()
    stride: int | None = None

    def __post_init__(self) -> None:
        if self.stride is not None and self.stride < 1:
            raise SettingError(
                f"--stride is {self.stride}, so the window would not move on: give 1 pixel or more."
            )
        for width, height in self.windows:
            if min(width, height) < 1:
                raise SettingError(
                    f"--window is {width}×{height}, which holds nothing: give 1 pixel or more."
                )


def plan(size: Size, asked: Asked, settings: SearchSettings | None, name: str) -> tuple[WindowGrid, ...]:
    """The windows for the picture called `name`."""
    for width, height in asked.windows:
        if width > size[0] or height > size[1]:
            raise SettingError(
                f"A window of {width:,}×{height:,} is larger than {name}, which is {size[0]:,}×{size[1]:,}: "
                f"give --window {min(size)} or less."
            )
    shapes = list(dict.fromkeys(asked.windows or _saved_windows(size, settings)))
    grids = tuple(_grid(size, shape, asked.stride) for shape in shapes)
    if (count := count_windows(grids)) > MOST_WINDOWS:
        raise SettingError(
            f"That makes {count:,} windows in {name}, over the limit of {MOST_WINDOWS:,}: "
            f"give --stride {_stride_that_fits(size, shapes)} or more."
        )
    return grids


def count_windows(grids: Sequence[WindowGrid]) -> int:
    return sum(grid.count for grid in grids)


def shapes_of(grids: Sequence[WindowGrid]) -> Floats:
    """One box of each size."""
    return np.array([(0, 0, grid.width_px, grid.height_px) for grid in grids], float)


def boxes_of(grids: Sequence[WindowGrid]) -> Iterator[Floats]:
    """Every window, grid by grid and row by row, a few thousand at a time."""
    for grid in grids:
        for start in range(0, grid.count, _WINDOWS_AT_ONCE):
            rows, columns = np.divmod(
                np.arange(start, min(start + _WINDOWS_AT_ONCE, grid.count)), grid.across
            )
            left, top = np.round(columns * grid.stride_x_px), np.round(rows * grid.stride_y_px)
            yield np.stack([left, top, left + grid.width_px, top + grid.height_px], 1)


def _saved_windows(size: Size, settings: SearchSettings | None) -> list[Size]:
    """One that is larger than the picture is cut to it."""
    if settings is None:
        raise SettingError(
            "This model does not know how large its objects are: give --window, their side in pixels. "
            f"Without a '{NO_TARGET}' class it will also find objects in empty background, so it is better "
            "to add a folder of that name, with crops of background, and train again; or to train on boxes."
        )
    unit = root_area(size) if settings.relative else 1
    return [
        (min(max(round(width * unit), 1), size[0]), min(max(round(height * unit), 1), size[1]))
        for width, height in settings.windows
    ]


def _grid(size: Size, shape: Size, stride: int | None) -> WindowGrid:
    (across, stride_x, right), (down, stride_y, bottom) = (
        _along(side, window, stride) for side, window in zip(size, shape, strict=True)
    )
    return WindowGrid(
        width_px=shape[0],
        height_px=shape[1],
        across=across,
        down=down,
        stride_x_px=stride_x,
        stride_y_px=stride_y,
        unseen_right_px=right,
        unseen_bottom_px=bottom,
    )


def _along(side: int, window: int, stride: int | None) -> tuple[int, float, int]:
    """How many windows, how far apart, and how many pixels are left at the end."""
    room = side - window
    if stride is not None:
        return room // stride + 1, stride, room % stride
    steps = math.ceil(room / max(window / _STEPS_A_WINDOW, 1))
    return steps + 1, room / steps if steps else window, 0


def _stride_that_fits(size: Size, shapes: Sequence[Size]) -> int:
    return next(
        stride
        for stride in range(1, max(size) + 1)
        if count_windows([_grid(size, shape, stride) for shape in shapes]) <= MOST_WINDOWS
    )
