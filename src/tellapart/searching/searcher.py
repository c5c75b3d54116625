"""From a model and a picture to objects: score the windows, threshold, fit the boxes, remove duplicates."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from tellapart.errors import ModelError, SettingError
from tellapart.models.metadata import Metadata
from tellapart.records.arrays import Floats
from tellapart.records.search import NO_TARGET, Found, PictureSearch, WindowGrid, WindowScore, is_no_target
from tellapart.searching.boxes import Detections, Size, edges_of
from tellapart.searching.duplicates import without_duplicates
from tellapart.searching.head import FLOOR, above
from tellapart.searching.scanning import ExactScanner, FastScanner, Spread
from tellapart.searching.windows import Asked, boxes_of, count_windows, plan

_MOST_TILES = 50_000
_DECIMALS = 6


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """What came of one picture's windows. It still holds what is under the thresholds."""

    size: Size
    grids: tuple[WindowGrid, ...]
    probabilities: Floats | None
    """[windows, classes], if they were asked for."""
    candidates: Detections
    objects: Detections


class Searcher:
    """Threads can share it, once `scanner.start` has loaded the network."""

    def __init__(
        self,
        read_model: Callable[[], bytes],
        metadata: Metadata,
        *,
        exact: bool = False,
        threshold: float | None = None,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise SettingError(f"--threshold is {threshold:g}: give a probability from 0 to 1, such as 0.5.")
        if metadata.task == "tags":
            raise ModelError(
                "This model gives tags, and a search needs one class for each window: train on boxes, or on "
                f"class folders with one called '{NO_TARGET}'."
            )
        self.settings = settings = metadata.search
        self.background = next(filter(is_no_target, metadata.classes), None)
        self.classes = tuple(label for label in metadata.classes if label != self.background)
        if not self.classes:
            raise ModelError(f"This model's only class is '{self.background}', so it has nothing to find.")
        self.scanner: FastScanner | ExactScanner
        if settings and settings.head and not exact:
            side_px = metadata.framing.views[0].framing.side_px
            self.scanner = FastScanner(read_model, settings, side_px, len(self.classes))
            saved = settings.thresholds
        else:
            self.scanner = ExactScanner(read_model, list(map(metadata.classes.index, self.classes)))
            saved = settings.exact_thresholds if settings else {}
        usual = metadata.thresholds.accept_at
        self.thresholds = np.array(
            [saved.get(label, usual) if threshold is None else threshold for label in self.classes]
        )

    @property
    def exact(self) -> bool:
        return isinstance(self.scanner, ExactScanner)

    def plan(self, size: Size, asked: Asked, name: str) -> tuple[WindowGrid, ...]:
        grids = plan(size, asked, self.settings, name)
        if not self.exact and (tiles := self.scanner.passes(size, grids)) > _MOST_TILES:
            raise SettingError(
                f"Windows this small need {tiles:,} tiles of {name}, over the limit of {_MOST_TILES:,}: give "
                "a larger --window, or cut the picture into pieces."
            )
        return grids

    def sweep(
        self,
        picture: Image.Image,
        grids: tuple[WindowGrid, ...],
        spread: Spread,
        *,
        keep_scores: bool = False,
    ) -> Sweep:
        score, fit = self.scanner.scan(picture, grids, spread)
        floor, kept, fitted = min(FLOOR, self.thresholds.min()), [], []
        for boxes in boxes_of(grids):
            probabilities = score(boxes)
            if keep_scores:
                kept.append(probabilities)
            if promising := above(boxes, probabilities, floor):
                fitted.append(fit(promising))
        candidates = Detections.joined(fitted).at_least(floor)
        return Sweep(
            size=picture.size,
            grids=grids,
            probabilities=np.concatenate(kept) if keep_scores else None,
            candidates=candidates,
            objects=without_duplicates(candidates, agreeing=self.scanner.agreeing),
        )

    def record(self, path: str | None, sweep: Sweep, *, raw: bool = False) -> PictureSearch:
        found = found_in(sweep.objects.passing(self.thresholds), self.classes)
        record = replace(
            planned(path, sweep.size, sweep.grids),
            counts={label: sum(one.label == label for one in found) for label in self.classes},
            found=found,
        )
        if not raw:
            return record
        candidates = found_in(sweep.candidates.passing(self.thresholds).likeliest_first(), self.classes)
        return replace(record, candidates=candidates, scores=tuple(self._scores(sweep)))

    def _scores(self, sweep: Sweep) -> Iterator[WindowScore]:
        assert sweep.probabilities is not None
        values, labels = sweep.probabilities.astype(float), self.classes
        if self.background:
            values = np.hstack([values, (1 - values.sum(1, keepdims=True)).clip(0)])
            labels = (*labels, self.background)
        boxes = (box for some in boxes_of(sweep.grids) for box in some)
        for box, row in zip(boxes, values.round(_DECIMALS).tolist(), strict=True):
            yield WindowScore(
                box_xyxy=edges_of(box),
                label=labels[row.index(max(row))],
                probability=max(row),
                probabilities=dict(zip(labels, row, strict=True)),
            )


def planned(path: str | None, size: Size, grids: tuple[WindowGrid, ...]) -> PictureSearch:
    return PictureSearch(
        path=path,
        width_px=size[0],
        height_px=size[1],
        grids=grids,
        windows=count_windows(grids),
        counts={},
        found=(),
    )


def found_in(detections: Detections, classes: Sequence[str]) -> tuple[Found, ...]:
    return tuple(
        Found(label=classes[label], probability=round(float(probability), _DECIMALS), box_xyxy=edges_of(box))
        for box, label, probability in zip(
            detections.boxes, detections.labels, detections.probabilities, strict=True
        )
    )
