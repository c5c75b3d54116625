"""Which pictures train and which are sealed. It is settled for whole pictures, before any crop is cut."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tellapart.errors import DataError
from tellapart.project.grouping import find_groups
from tellapart.project.pictures import StoredPicture
from tellapart.records.runs import Settings
from tellapart.records.samples import PhotoSet, Side
from tellapart.records.search import Found
from tellapart.workflows.preparing import Prepared
from tellapart.workflows.searching.pictures import Boxed, learnable, with_boxes_placed
from tellapart.workflows.workbench import Workbench

_ABOUT_WHOLE_PICTURES = ("unreadable", "leak", "duplicate")


@dataclass(frozen=True, kw_only=True)
class SplitPictures:
    whole: Prepared
    every: Boxed
    """The pictures of both sides."""
    training: Boxed
    test: Boxed

    def stored(self, found: Mapping[int, tuple[Found, ...]]) -> list[StoredPicture]:
        """`found` is by the row of a training picture that was held out."""
        sides: dict[Side, Boxed] = {"train": self.training, "test": self.test}
        return [
            StoredPicture(
                locator=sample.locator,
                row=sample.row,
                content=pictures.photos.hashes[row],
                header=pictures.photos.facts[row].header,
                side=side,
                group=int(pictures.groups[row]),
                boxes=sample.boxes or (),
                found=found.get(row) if side == "train" else None,
            )
            for side, pictures in sides.items()
            for row, sample in enumerate(pictures.photos.samples)
        ]


def split_pictures(
    bench: Workbench, photo_set: PhotoSet, settings: Settings, decisions: Path | None
) -> SplitPictures:
    if not photo_set.names:
        raise DataError(f"No picture in '{photo_set.root}' has a box, so there is nothing to find: add some.")
    whole = bench.prepare(photo_set, settings, decisions)
    photos, sides = whole.split.photos, whole.split.sides
    groups = np.zeros(len(photos), int)
    groups[sides.train] = whole.grouping.groups
    if test := photos.subset(sides.test):
        among_test = find_groups(
            test, test.truth(photo_set.names), whole.split.copies[sides.test], settings.group_by
        )
        groups[sides.test] = len(photos) + among_test.groups
    used = sides.train | sides.test
    placed, kept, faults, doubts = with_boxes_placed(photos.subset(used))
    every, trains = (
        Boxed(photos=placed, classes=photo_set.names, groups=groups[used][kept]),
        sides.train[used][kept],
    )
    classes, too_few = learnable(every.subset(trains), [*faults, *photo_set.skipped])
    every = replace(every, classes=classes)
    whole = replace(
        whole,
        skipped=(*whole.skipped, *faults),
        notes=(*photo_set.notes, *doubts, *whole.split.notes, *whole.grouping.notes, *too_few),
        known_findings=tuple(one for one in whole.findings(None) if one.kind in _ABOUT_WHOLE_PICTURES),
    )
    return SplitPictures(whole=whole, every=every, training=every.subset(trains), test=every.subset(~trains))
