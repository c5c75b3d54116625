"""Learning the fast search from whole pictures, whose tiles go through the network once."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PIL import Image, ImageOps
from threadpoolctl import threadpool_limits

from tellapart.learning.splits import assign_folds
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import EXTRACTOR_VERSION, Extractor
from tellapart.networks.graph import FLOAT
from tellapart.networks.runtime import in_streams
from tellapart.photos.reading import READER_VERSION
from tellapart.records.arrays import Ints
from tellapart.records.progress import Progress
from tellapart.records.search import SearchSettings
from tellapart.searching.boxes import Detections, flipped
from tellapart.searching.head import SearchHead
from tellapart.searching.learning import Scene, learn
from tellapart.searching.pooling import Scales
from tellapart.searching.scanning import TileNetwork
from tellapart.searching.tiles import TILES_VERSION, Piece, Place, Tile, Tiling
from tellapart.workflows.searching.pictures import Boxed

_FOLDS = 4
_MOST_TILES, _MOST_MIRRORED_TILES = 8000, 800
_FEWEST_PICTURES = 8


@dataclass(frozen=True)
class _Shot:
    """A picture, or its mirror image."""

    pictures: Boxed
    row: int
    mirrored: bool

    def read(self) -> Image.Image:
        picture = self.pictures.read(self.row)
        return ImageOps.mirror(picture) if self.mirrored else picture


class TileLearner:
    """Tiles' features wait in the cache, so memory does not grow with the pictures."""

    def __init__(self, extractor: Extractor, cache: Cache, progress: Progress) -> None:
        whole = extractor.network().serialise({"feature_map": (FLOAT, [1, "rows", "columns", "width"])}, {})
        self._network = TileNetwork(whole, extractor.recipe.views[0].framing.side_px)
        self._cache, self._progress = cache, progress
        versions = (READER_VERSION, EXTRACTOR_VERSION, TILES_VERSION)
        self._depends_on = (versions, extractor.identity[0], extractor.recipe.white_level)

    def learn(
        self, pictures: Boxed, search: SearchSettings, seed: int
    ) -> tuple[SearchHead, Ints, list[Detections]]:
        """The head, the rows of the pictures that it learned from, and what is found in each, held out."""
        folds, grids = assign_folds(pictures.truth, pictures.groups, _FOLDS, seed), pictures.grids(search)

        def scene(shot: _Shot) -> Scene:
            marked, size = pictures.marked[shot.row], pictures.sizes[shot.row]
            return Scene(
                marked=replace(marked, boxes=flipped(marked.boxes, size)) if shot.mirrored else marked,
                scales=Scales.of(size, search, self._network.cells),
                grids=grids[shot.row],
                fold=int(folds[shot.row]),
                features=partial(self._pieces, shot),
            )

        every = [scene(_Shot(pictures, row, False)) for row in range(len(pictures))]
        rows = _within(_MOST_TILES, every, seed)
        if len({every[row].fold for row in rows if len(every[row].marked.objects.boxes)}) < 2:
            rows = np.arange(len(every))
        shots = [_Shot(pictures, row, False) for row in rows.tolist()]
        # With several classes, a mirror could turn one into another. Slides have objects enough.
        if search.relative and len(pictures.classes) == 1:
            shots += [
                _Shot(pictures, row, True) for row in _within(_MOST_MIRRORED_TILES, every, seed).tolist()
            ]
        scenes = list(map(scene, shots))
        self._fill_cache([(shot, list(s.tilings.values())) for shot, s in zip(shots, scenes, strict=True)])
        with threadpool_limits(1):  # Folds are fitted side by side.
            head, found = learn(scenes, len(pictures.classes), seed, self._progress)
        return head, rows, found[: len(rows)]

    def _fill_cache(self, wanted: Sequence[tuple[_Shot, list[Tiling]]]) -> None:
        def lacking() -> Iterator[tuple[str, Tile]]:
            for done, (shot, tilings) in enumerate(wanted):
                self._progress("Reading pictures in tiles", done, len(wanted))
                keys = [self._key(shot, tiling, place) for tiling in tilings for place in tiling.places()]
                if not all(map(self._cache.get, keys)):
                    picture, side_px = shot.read(), self._network.side_px
                    tiles = (tile for tiling in tilings for tile in tiling.tiles(picture, side_px))
                    yield from zip(keys, tiles, strict=True)

        for _ in in_streams(lambda keyed: self._compute(*keyed), lacking()):
            pass

    def _compute(self, key: str, tile: Tile) -> None:
        self._cache.put(key, self._network.piece(tile)[1].astype("<f2").tobytes())

    def _pieces(self, shot: _Shot, tiling: Tiling) -> Iterator[Piece]:
        for place in tiling.places():
            key = self._key(shot, tiling, place)
            while (cached := self._cache.get(key)) is None:  # Another process has trimmed the cache.
                self._fill_cache([(shot, [tiling])])
            yield place, np.frombuffer(cached, "<f2").reshape(*(part.stop - part.start for part in place), -1)

    def _key(self, shot: _Shot, tiling: Tiling, place: Place) -> str:
        shape = (tiling.across.cells, tiling.down.cells, tiling.tile_cells)
        described = (self._depends_on, shot.pictures.photos.hashes[shot.row], shot.mirrored, shape, place)
        return f"tile:{hashlib.sha256(repr(described).encode()).hexdigest()}"


def _within(tiles: int, scenes: list[Scene], seed: int) -> Ints:
    """The rows of a random share of the scenes that has about so many tiles. More teach the head little."""
    order = np.random.default_rng(seed).permutation(len(scenes))
    so_far = np.cumsum([sum(map(len, scenes[row].tilings.values())) for row in order])
    return np.sort(order[: max(int((so_far <= tiles).sum()), _FEWEST_PICTURES)])
