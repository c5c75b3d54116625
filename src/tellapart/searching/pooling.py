"""Describing any box from the patch scores that all boxes share, with summed-area tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from tellapart.records.arrays import Floats, Ints
from tellapart.records.search import SearchSettings, WindowGrid
from tellapart.searching.boxes import Size, areas, sides
from tellapart.searching.tiles import Tiling, root_area
from tellapart.searching.windows import shapes_of

# A box is cut in three each way, with a ring of cells around it that shows whether the object goes on.
_CUTS = np.array([-0.3, 0, 0.3, 0.7, 1, 1.3])
_USUAL_SPAN = 5
_LEAST_SPAN = 2.1
_WHOLE_PICTURE_SPAN = 7 / 8
_FINEST_CELL_PX = 2


@dataclass(frozen=True)
class Scales:
    """The scales at which one picture can be seen. At level `n`, a patch is `2 ** n` units wide."""

    size: Size
    unit_px: float
    smallest_window_px: float
    tile_cells: int

    @classmethod
    def of(cls, size: Size, settings: SearchSettings, tile_cells: int) -> "Scales":
        smallest = min(width * height for width, height in settings.windows) ** 0.5
        if not settings.relative:
            return cls(size, smallest / _LEAST_SPAN, smallest, tile_cells)
        root = root_area(size)
        return cls(size, root / (_WHOLE_PICTURE_SPAN * tile_cells), smallest * root, tile_cells)

    def levels(self, boxes: Floats) -> Ints:
        """The coarsest at which each box spans a few patches. The finest costs most, so it is spared."""
        roots = np.sqrt(areas(boxes))
        # Being rounded, or cut to a narrow picture, must not earn a window a finer level of its own.
        smallest = np.minimum(1.3 * sides(boxes).max(1), self.smallest_window_px)
        cells_px = np.maximum(roots / _USUAL_SPAN, smallest / _LEAST_SPAN).clip(_FINEST_CELL_PX)
        levels = np.floor(np.log2(cells_px / self.unit_px) + 1e-6)
        return np.asarray(np.minimum(levels, np.ceil(np.log2(self._coarsest_px / self.unit_px))), int)

    def tilings(self, grids: Sequence[WindowGrid]) -> dict[int, Tiling]:
        """Those that these windows need, by level."""
        return {
            level: Tiling.of(self.size, min(self.unit_px * 2.0**level, self._coarsest_px), self.tile_cells)
            for level in np.unique(self.levels(shapes_of(grids))).tolist()
        }

    @property
    def _coarsest_px(self) -> float:
        """Once the picture fits one tile, nothing is gained by shrinking it."""
        return max(self.unit_px, root_area(self.size) / (_WHOLE_PICTURE_SPAN * self.tile_cells))


class Pooler:
    """One picture's patch scores, at some of its scales."""

    def __init__(self, scales: Scales, maps: Mapping[int, Floats]) -> None:
        self.size, self._scales = scales.size, scales
        self._tables = {level: _summed(scores) for level, scores in maps.items()}

    def describe(self, boxes: Floats) -> Floats:
        """[boxes, features], each box from the nearest scale to its own."""
        levels = np.array(list(self._tables))
        nearest = levels[abs(self._scales.levels(boxes)[:, None] - levels).argmin(1)]
        channels = self._tables[levels[0]].shape[2]
        features = np.empty((len(boxes), (len(_CUTS) - 1) ** 2 * channels + 6), np.float32)
        for level, table in self._tables.items():
            rows, shape = nearest == level, np.array(table.shape[1::-1]) - 1
            in_cells = boxes[rows] * np.tile(shape / self.size, 2)
            features[rows, :-6] = cell_means(table, in_cells).reshape(-1, features.shape[1] - 6)
            features[rows, -6:-4] = np.log(sides(in_cells))
        # The room between each side and the picture's edge, as far as the ring reaches.
        room = np.hstack([boxes[:, :2], np.array(self.size) - boxes[:, 2:]]) / np.tile(sides(boxes), 2)
        features[:, -4:] = room.clip(0, -_CUTS[0])
        return features


def _summed(scores: Floats) -> Floats:
    """[rows + 1, columns + 1, channels]. In float32, a large picture's sums would swamp a small box's."""
    table = np.pad(scores.astype(np.float64), [(1, 0), (1, 0), (0, 0)])
    return np.asarray(table.cumsum(0, out=table).cumsum(1, out=table))


def cell_means(table: Floats, boxes: Floats) -> Floats:
    """[boxes, 5, 5, channels]. Outside the picture is zero. Interpolating the table is exact."""
    rows, columns, channels = table.shape
    (x, x_weights), (y, y_weights) = (
        _neighbours(boxes[:, axis, None] + sides(boxes)[:, axis, None] * _CUTS, last)
        for axis, last in enumerate((columns - 1, rows - 1))
    )
    indices = (y[:, :, None, :, None] * columns + x[:, None, :, None, :]).ravel()
    weights = (y_weights[:, :, None, :, None] * x_weights[:, None, :, None, :]).ravel()
    lookup = scipy.sparse.csr_array(
        (weights, indices, np.arange(0, len(indices) + 1, 4)), shape=(len(indices) // 4, rows * columns)
    )
    corners = (lookup @ table.reshape(-1, channels)).reshape(-1, len(_CUTS), len(_CUTS), channels)
    cell_areas = areas(boxes)[:, None, None] * np.outer(np.diff(_CUTS), np.diff(_CUTS))
    return np.asarray(np.diff(np.diff(corners, axis=1), axis=2) / cell_areas[..., None])


def _neighbours(places: Floats, last: int) -> tuple[Ints, Floats]:
    places = places.clip(0, last)
    before = np.minimum(places.astype(int), last - 1)
    return np.stack([before, before + 1], -1), np.stack([before + 1 - places, places - before], -1)
