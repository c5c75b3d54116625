"""Collecting boxes by picture, whatever format they come in."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from tellapart.errors import DataError
from tellapart.photos.gathering import Gathered
from tellapart.photos.label_tables import locator_of
from tellapart.photos.locating import Place
from tellapart.photos.names import clean_name
from tellapart.records.samples import Box, Sample, Skipped
from tellapart.records.search import is_no_target

_MARKS = str.maketrans(",\uff0e\uff0d\u2212", "..--")  # With the full-width ones of East Asian keyboards.
_THOUSANDS_SPACE = re.compile(r"(?<=\d)\s(?=\d{3}(?!\d))")


@dataclass(kw_only=True)
class Marking:
    """A set of boxes in the making."""

    root: Path
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _pictures: dict[Place, Sample] = field(default_factory=dict)
    _boxes: dict[Place, dict[Box, None]] = field(default_factory=dict)
    _spoilt: set[Place] = field(default_factory=set)

    def add_picture(self, place: Place, **said: object) -> None:
        """`said` are fields of its `Sample`. A picture that is listed on both sides is for training."""
        sample = Sample(locator=locator_of(place, self.root), file=place.file, row=place.row, **said)  # type: ignore[arg-type]
        first = self._pictures.setdefault(place, sample)
        if first.split == "test" and sample.split not in (None, "test"):
            self._pictures[place] = sample
        self._boxes.setdefault(place, {})

    def add_box(self, place: Place, box: Box) -> None:
        left, top, right, bottom = box.box_xyxy
        if not all(map(math.isfinite, box.box_xyxy)):
            self.refuse(place, box.origin, "does not have four numbers", box.row)
        elif right <= left or bottom <= top:
            edges = ", ".join(f"{edge:g}" for edge in box.box_xyxy)
            self.refuse(place, box.origin, f"is empty ({edges} as left, top, right, bottom)", box.row)
        elif not clean_name(box.label):
            self.refuse(place, box.origin, "has no label", box.row)
        elif not is_no_target(box.label):
            self._boxes[place][box] = None

    def refuse(self, place: Place, origin: str, problem: str, row: int | None = None) -> None:
        self._spoilt.add(place)
        path = self._pictures[place].path
        self.skipped.append(Skipped(path=path, reason=f"{origin} {problem}", row=row))

    def gathered(self, source: Path) -> Gathered:
        """A picture whose every box is faulty is left out, since it is not known to be background."""
        samples = [
            replace(sample, boxes=tuple(boxes), labels=tuple(dict.fromkeys(box.label for box in boxes)))
            for place, sample in self._pictures.items()
            if (boxes := self._boxes[place]) or place not in self._spoilt
        ]
        if not samples:
            why = f" '{self.skipped[0].path}' is one: {self.skipped[0].reason}." if self.skipped else ""
            raise DataError(
                f"'{source}' gives no picture that can be used.{why} If they are in another folder, "
                "give it with --root."
            )
        return Gathered(root=self.root, task="tags", samples=samples, skipped=self.skipped, notes=self.notes)


def number(text: object) -> float:
    """NaN for anything else. Some languages write 1 234,5."""
    plain = _THOUSANDS_SPACE.sub("", str(text)).translate(_MARKS)
    try:
        return math.nan if "_" in plain else float(plain)  # Python would read 1_0 as ten.
    except ValueError:
        return math.nan


def frame_of(width: object, height: object) -> tuple[float, float] | None:
    """Labelling tools write 0 for a size that they could not read."""
    frame = number(width), number(height)
    return frame if all(1 < side < math.inf for side in frame) else None
