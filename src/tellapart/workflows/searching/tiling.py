"""Learning the fast search from whole pictures, whose tiles go through the network once."""

import hashlib
from collections.abc import Iterator
from functools import partial

import numpy as np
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
from tellapart.searching.boxes import Detections
from tellapart.searching.head import SearchHead
from tellapart.searching.learning import Scene, learn
from tellapart.searching.pooling import Scales
from tellapart.searching.scanning import TileNetwork
from tellapart.searching.tiles import TILES_VERSION, Piece, Place, Tile, Tiling
from tellapart.workflows.searching.pictures import Boxed

_FOLDS = 4
_MOST_TILES = 8000
_FEWEST_PICTURES = 8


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
        """The head, the rows of the pictures that it learned from, and what each held out shows."""
        folds = assign_folds(pictures.truth, pictures.groups, _FOLDS, seed)
        scenes = [
            Scene(
                marked=pictures.marked[row],
                scales=Scales.of(pictures.sizes[row], search, self._network.cells),
                grids=grids,
                fold=int(folds[row]),
                features=partial(self._pieces, pictures, row),
            )
            for row, grids in enumerate(pictures.grids(search))
        ]
        rows = _affordable(scenes, seed)
        self._fill_cache(pictures, {row: list(scenes[row].tilings.values()) for row in rows.tolist()})
        with threadpool_limits(1):  # Folds are fitted side by side.
            head, found = learn([scenes[row] for row in rows], len(pictures.classes), seed, self._progress)
        return head, rows, found

    def _fill_cache(self, pictures: Boxed, tilings: dict[int, list[Tiling]]) -> None:
        def lacking() -> Iterator[tuple[str, Tile]]:
            for done, (row, own) in enumerate(tilings.items()):
                self._progress("Reading pictures in tiles", done, len(tilings))
                keys = [
                    self._key(pictures, row, tiling, place) for tiling in own for place in tiling.places()
                ]
                if not all(map(self._cache.get, keys)):
                    picture = pictures.read(row)
                    tiles = (tile for tiling in own for tile in tiling.tiles(picture, self._network.side_px))
                    yield from zip(keys, tiles, strict=True)

        for _ in in_streams(lambda keyed: self._compute(*keyed), lacking()):
            pass

    def _compute(self, key: str, tile: Tile) -> None:
        self._cache.put(key, self._network.piece(tile)[1].astype("<f2").tobytes())

    def _pieces(self, pictures: Boxed, row: int, tiling: Tiling) -> Iterator[Piece]:
        for place in tiling.places():
            key = self._key(pictures, row, tiling, place)
            while (cached := self._cache.get(key)) is None:  # Another process has trimmed the cache.
                self._fill_cache(pictures, {row: [tiling]})
            yield place, np.frombuffer(cached, "<f2").reshape(*(part.stop - part.start for part in place), -1)

    def _key(self, pictures: Boxed, row: int, tiling: Tiling, place: Place) -> str:
        shape = (tiling.across.cells, tiling.down.cells, tiling.tile_cells)
        described = repr((self._depends_on, pictures.photos.hashes[row], shape, place))
        return f"tile:{hashlib.sha256(described.encode()).hexdigest()}"


def _affordable(scenes: list[Scene], seed: int) -> Ints:
    """A random share of a very large set, which would teach the head no more."""
    order = np.random.default_rng(seed).permutation(len(scenes))
    tiles = np.cumsum([sum(map(len, scenes[row].tilings.values())) for row in order])
    rows = np.sort(order[: max(int((tiles <= _MOST_TILES).sum()), _FEWEST_PICTURES)])
    is_enough = len({scenes[row].fold for row in rows if len(scenes[row].marked.objects.boxes)}) > 1
    return rows if is_enough else np.arange(len(scenes))
