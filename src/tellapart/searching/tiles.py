"""One pass of the network over a picture at one scale, in tiles that overlap."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from tellapart.records.arrays import Floats, Pixels
from tellapart.searching.boxes import Size

TILES_VERSION = 1
"""Part of the cache's key: raise it whenever the same picture would give other tiles."""

Place = tuple[slice, slice]
"""Rows and columns of a feature map."""
Piece = tuple[Place, Floats]
"""A part of a picture's feature map, and where in the whole it goes."""

_PADDING_GREY = (128, 128, 128)
_LEAST_SHARE_STRETCHED = 0.6


@dataclass(frozen=True)
class Axis:
    """How one side of a picture is divided."""

    cells: int
    """Patches that the picture spans."""
    spans: tuple[tuple[int, int, int], ...]
    """For each tile, its first patch, and the range of patches that are taken from it."""

    @classmethod
    def of(cls, wanted_cells: float, tile_cells: int) -> "Axis":
        """The picture is stretched a little to fill whole tiles, since half a tile costs as much."""
        if wanted_cells < _LEAST_SHARE_STRETCHED * tile_cells:
            cells = max(1, round(wanted_cells))
            return cls(cells, ((0, 0, cells),))
        # A patch at a tile's edge sees little around it, so it is taken from the next tile.
        margin = tile_cells // 8
        step = tile_cells - 2 * margin
        # A little more often up than down, since shrinking loses the smallest objects.
        tiles = max(1, math.floor((wanted_cells - 2 * margin) / step + 0.6))
        cells = tiles * step + 2 * margin
        seams = [0, *(tile * step + margin for tile in range(1, tiles)), cells]
        return cls(cells, tuple((tile * step, seams[tile], seams[tile + 1]) for tile in range(tiles)))


@dataclass(frozen=True, kw_only=True)
class Tile:
    pixels: Pixels
    """[1, side, side, 3], as the network takes it at `framed`."""
    kept: Place
    """The rows and columns of its feature map that are used."""
    place: Place
    """Where those go in the whole picture's map."""


@dataclass(frozen=True)
class Tiling:
    size: Size
    across: Axis
    down: Axis
    tile_cells: int

    @classmethod
    def of(cls, size: Size, cell_px: float, tile_cells: int) -> "Tiling":
        across, down = (Axis.of(side / cell_px, tile_cells) for side in size)
        return cls(size, across, down, tile_cells)

    def __len__(self) -> int:
        return len(self.across.spans) * len(self.down.spans)

    @property
    def cells_per_px(self) -> Floats:
        """[4], to multiply boxes by."""
        return np.tile(np.array([self.across.cells, self.down.cells]) / self.size, 2)

    def places(self) -> list[Place]:
        return [
            (slice(*rows[1:]), slice(*columns[1:]))
            for rows in self.down.spans
            for columns in self.across.spans
        ]

    def tiles(self, picture: Image.Image, side_px: int) -> Iterator[Tile]:
        """Each is resized by itself, so the picture is never held at another scale."""
        patch_px = side_px // self.tile_cells
        columns, rows = (min(axis.cells, self.tile_cells) for axis in (self.across, self.down))
        for top, first_row, last_row in self.down.spans:
            for left, first, last in self.across.spans:
                edges = np.array([left, top, left + columns, top + rows]) / self.cells_per_px
                x0, y0, x1, y1 = np.minimum(edges, self.size * 2).tolist()
                tile = Image.new("RGB", (side_px, side_px), _PADDING_GREY)
                target = (columns * patch_px, rows * patch_px)
                tile.paste(picture.resize(target, Image.Resampling.BICUBIC, (x0, y0, x1, y1), 3))
                yield Tile(
                    pixels=np.asarray(tile)[None],
                    kept=(slice(first_row - top, last_row - top), slice(first - left, last - left)),
                    place=(slice(first_row, last_row), slice(first, last)),
                )


def root_area(size: Size) -> float:
    return math.sqrt(size[0] * size[1])
