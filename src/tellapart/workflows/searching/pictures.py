"""A set's whole pictures, with their boxes in their own pixels, their sides and their groups."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from PIL import Image

from tellapart.errors import DataError
from tellapart.learning.partitions import parts_per_class
from tellapart.photos.boxes.placing import place_boxes
from tellapart.photos.names import quoted
from tellapart.photos.reading import decode
from tellapart.records.arrays import Ints, Mask
from tellapart.records.examined import Examined
from tellapart.records.samples import Skipped
from tellapart.records.search import SearchSettings, WindowGrid
from tellapart.searching.boxes import Marked, Size
from tellapart.searching.sizing import is_relative, window_shapes
from tellapart.searching.windows import Asked, plan


@dataclass(frozen=True, kw_only=True)
class Boxed:
    """Pictures to learn from, or to score on."""

    photos: Examined
    classes: tuple[str, ...]
    groups: Ints

    def __len__(self) -> int:
        return len(self.photos)

    def subset(self, chosen: Ints | Mask) -> "Boxed":
        return replace(self, photos=self.photos.subset(chosen), groups=self.groups[chosen])

    @cached_property
    def marked(self) -> list[Marked]:
        return [Marked.of(sample.boxes or (), self.classes) for sample in self.photos.samples]

    @cached_property
    def sizes(self) -> list[Size]:
        return [(header.width_px, header.height_px) for header in self.photos.headers]

    @property
    def truth(self) -> Mask:
        """[pictures, classes]: whether it shows one."""
        columns = np.arange(len(self.classes))
        return np.array([np.isin(columns, marked.objects.labels) for marked in self.marked])

    def grids(self, search: SearchSettings) -> list[tuple[WindowGrid, ...]]:
        paths = (sample.path for sample in self.photos.samples)
        return [
            plan(size, Asked(), search, f"'{path}'") for size, path in zip(self.sizes, paths, strict=True)
        ]

    def read(self, row: int) -> Image.Image:
        return decode(
            self.photos.samples[row], min_side_px=None, white_level=self.photos.recipe.white_level
        ).image

    def windows(self) -> SearchSettings:
        """Settings with the windows that these boxes call for, and no thresholds yet."""
        relative = is_relative(self.marked, self.sizes)
        shapes = window_shapes(self.marked, self.sizes, relative=relative)
        return SearchSettings(windows=shapes, relative=relative, from_boxes=True)


def with_boxes_placed(photos: Examined) -> tuple[Examined, Mask, list[Skipped], list[str]]:
    """The pictures that keep a box or never had one, which those are, the faulty boxes, and notes."""
    placed, skipped, notes = place_boxes(photos.samples, photos.headers)
    kept = np.array([sample is not None for sample in placed], bool)
    return replace(photos.subset(kept), samples=tuple(filter(None, placed))), kept, skipped, notes


def learnable(training: Boxed, faults: list[Skipped]) -> tuple[tuple[str, ...], list[str]]:
    """The classes that have boxes to learn from, and notes on those that have too few."""
    spread = parts_per_class(training.truth, training.groups) if len(training) else np.zeros(1, int)
    if spread.max(initial=0) < 2:
        fault = f" In '{faults[0].path}', {faults[0].reason}." if faults else ""
        raise DataError(
            "No label has boxes on two unrelated training pictures, so none can be held out to choose a "
            f"threshold: mark more pictures, or cut a large one into pieces.{fault}"
        )
    remarks = {
        "Left out of the model, for having no box on a training picture": spread == 0,
        "On one group of pictures only, so it cannot be found in held-out ones": spread == 1,
    }
    notes = [
        f"{remark}: {quoted(list(compress(training.classes, mask)))}."
        for remark, mask in remarks.items()
        if mask.any()
    ]
    return tuple(compress(training.classes, spread > 0)), notes
