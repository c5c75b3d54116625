"""Recognising photos that a project has seen before, though their bytes have changed."""

from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from tellapart.auditing.copies import copies_by_pixels
from tellapart.project.database import Database
from tellapart.project.grouping import given_groups
from tellapart.project.ledger import known_sides
from tellapart.records.arrays import Ints, Mask
from tellapart.records.examined import Examined
from tellapart.records.samples import Side


@dataclass(frozen=True, kw_only=True)
class Seen:
    """How some photos stand to a run. Each is [photos], and holds for copies too."""

    trained: Mask
    sealed: Mask
    related: Mask
    """In one of the user's groups with a training photo."""

    @classmethod
    def nothing(cls, photos: Examined) -> "Seen":
        none = np.zeros(len(photos), bool)
        return cls(trained=none, sealed=none, related=none)


def recognise(photos: Examined, copies: Ints, database: Database, number: int) -> Seen:
    """It needs neither the project's own photos nor the cache, so a colleague's copy of it will do."""
    training = database.training_samples(number)
    # The training side is given on arrival too, but nothing learns from a photo until a run has it.
    sides: dict[str, Side] = {c: side for c, side in known_sides(database).items() if side == "test"}
    sides |= database.sides()
    # A final run learned from sealed ones too.
    sides.update((stored.content, "train") for stored in training)
    copied = sides_copied(photos, sides, database)
    found = np.array(
        [sides.get(content, side) or "" for content, side in zip(photos.hashes, copied, strict=True)]
    )
    trained, sealed = (np.isin(copies, copies[found == side]) for side in ("train", "test"))

    keys = database.run(number).settings.group_by
    ours = set(given_groups([s.sample for s in training], [s.header for s in training], keys)[0]) - {None}
    related = np.array(
        [group in ours for group in given_groups(photos.samples, photos.headers, keys)[0]], bool
    )
    return Seen(trained=trained, sealed=sealed & ~trained, related=related)


def remembered_sides(photos: Examined, database: Database | None) -> list[Side | None]:
    """Each photo's side, or None for a new photo. One that came in through the studio got its side then.

    A photo that was converted, resized or edited takes the side of the vanished one that it replaces.
    """
    if not database:
        return [None] * len(photos)
    sides = known_sides(database)
    vanished = {content: sides[content] for content in database.sides().keys() - set(photos.hashes)}
    new = photos.subset(np.array([content not in sides for content in photos.hashes]))
    if vanished and new:
        at_place = {
            _place(at): vanished.get(content) for at, content in database.contents_by_locator().items()
        }
        for sample, content, copied in zip(
            new.samples, new.hashes, sides_copied(new, vanished, database), strict=True
        ):
            # Where the source gives the sides, a name says nothing: they may just have been redrawn.
            edited = at_place.get(_place(sample.locator)) if sample.split is None else None
            if side := copied or edited:
                sides[content] = side
    return [sides.get(content) for content in photos.hashes]


def sides_copied(photos: Examined, sides: dict[str, Side], database: Database) -> list[Side | None]:
    """For each photo, the side of whichever of `sides` it copies. Training outranks the test."""
    earlier = database.facts(sides)
    copies = copies_by_pixels([*photos.facts, *earlier.values()], [*photos.hashes, *earlier]).tolist()
    side_of: dict[int, Side] = {}
    for copy, content in zip(copies[len(photos) :], earlier, strict=True):
        side_of[copy] = "train" if side_of.get(copy) == "train" else sides[content]
    return [side_of.get(copy) for copy in copies[: len(photos)]]


def _place(locator: str) -> str:
    """Without the extension. A row of an array file keeps its number."""
    return locator if "#" in locator else locator.removesuffix(PurePosixPath(locator).suffix)
