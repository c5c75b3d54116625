"""The two ways to score windows: from one shared feature map, or crop by crop."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

import numpy as np
from PIL import Image

from tellapart.networks.graph import UINT8, cut
from tellapart.networks.layout import PATCH_PX
from tellapart.networks.runtime import Session, open_session
from tellapart.photos.reading import cut_out
from tellapart.records.arrays import Floats
from tellapart.records.search import SearchSettings, WindowGrid
from tellapart.searching.boxes import Detections, Size
from tellapart.searching.duplicates import FITTED_AGREE, WINDOWS_AGREE
from tellapart.searching.head import SearchHead, fit_boxes, score_windows
from tellapart.searching.patches import patch_maps
from tellapart.searching.pooling import Pooler, Scales
from tellapart.searching.soundness import check_head, mismatch
from tellapart.searching.tiles import Piece, Tile, Tiling
from tellapart.searching.windows import count_windows

Item = TypeVar("Item")
Result = TypeVar("Result")
Scorer = Callable[[Floats], Floats]
"""From boxes to probabilities [boxes, classes], without `no-target`."""
Fitter = Callable[[Detections], Detections]


class Spread(Protocol):
    """`map`, or `in_streams` to use every core. Each item is one pass of the network."""

    def __call__(self, work: Callable[[Item], Result], items: Iterable[Item], /) -> Iterator[Result]: ...


class TileNetwork:
    """A model file from `framed` to `feature_map`: the network that crops go through takes tiles too."""

    def __init__(self, model_file: bytes, side_px: int) -> None:
        self.side_px, self.cells = side_px, side_px // PATCH_PX
        framed = {"framed": (UINT8, [1, side_px, side_px, 3])}
        self._session = open_session(cut(model_file, framed, ["feature_map"]))
        self.shape = self._session.get_outputs()[0].shape[1:]

    def piece(self, tile: Tile) -> Piece:
        feature_map = self._session.run(["feature_map"], {"framed": tile.pixels})[0][0]
        return tile.place, feature_map[tile.kept].astype(np.float16)


class FastScanner:
    agreeing = FITTED_AGREE

    def __init__(
        self, read_model: Callable[[], bytes], settings: SearchSettings, side_px: int, classes: int
    ) -> None:
        assert settings.head
        self._read_model, self._settings, self._side_px = read_model, settings, side_px
        self._head = SearchHead.from_bytes(settings.head)
        check_head(self._head, classes)
        if side_px < PATCH_PX:
            raise mismatch()
        self._network: TileNetwork | None = None

    def start(self) -> TileNetwork:
        self._network = self._network or self._open()
        return self._network

    def passes(self, size: Size, grids: Sequence[WindowGrid]) -> int:
        return sum(map(len, self._scales(size).tilings(grids).values()))

    def scan(
        self, picture: Image.Image, grids: Sequence[WindowGrid], spread: Spread
    ) -> tuple[Scorer, Fitter]:
        def pieces(tiling: Tiling) -> Iterator[Piece]:
            return spread(self.start().piece, tiling.tiles(picture, self._side_px))

        scales, head = self._scales(picture.size), self._head.windows
        pooler = Pooler(scales, patch_maps(self._head.patches, scales.tilings(grids), pieces))
        return (
            lambda boxes: score_windows(head, pooler, boxes),
            lambda found: fit_boxes(head, pooler, found.boxes),
        )

    def _open(self) -> TileNetwork:
        try:
            network = TileNetwork(self._read_model(), self._side_px)
        except MemoryError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise mismatch() from error
        if network.shape != [network.cells, network.cells, len(self._head.patches.first)]:
            raise mismatch()
        return network

    def _scales(self, size: Size) -> Scales:
        return Scales.of(size, self._settings, self._side_px // PATCH_PX)


class ExactScanner:
    agreeing = WINDOWS_AGREE

    def __init__(self, read_model: Callable[[], bytes], columns: Sequence[int]) -> None:
        self._read_model, self._columns = read_model, list(columns)
        self._session: Session | None = None

    def start(self) -> Session:
        self._session = self._session or open_session(self._read_model())
        return self._session

    def passes(self, size: Size, grids: Sequence[WindowGrid]) -> int:
        return count_windows(grids)

    def scan(
        self, picture: Image.Image, grids: Sequence[WindowGrid], spread: Spread
    ) -> tuple[Scorer, Fitter]:
        session = self.start()

        def classify(box: list[int]) -> Floats:
            left, top, right, bottom = box
            crop = np.asarray(cut_out(picture, (left, top, right, bottom)))
            return np.asarray(session.run(["probabilities"], {"image": crop})[0][self._columns])

        return lambda boxes: np.array(list(spread(classify, boxes.astype(int).tolist()))), lambda found: found
