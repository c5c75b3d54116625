"""Every photo that a project knows, with its features in memory. It holds no decision."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from tellapart.auditing.copies import find_copies
from tellapart.learning.outlines import clusters, outlines
from tellapart.networks.layout import emphasis
from tellapart.project.folder import Project
from tellapart.project.grouping import relations_among
from tellapart.project.ledger import Ledger, known_sides
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.examined import Examined
from tellapart.records.samples import Sample, Side, Task
from tellapart.workflows.collecting import Holdings

_ID_DIGITS = 20
_FEWEST_TO_KEEP_RELATIONS = 1000


@dataclass(frozen=True, slots=True)
class Photo:
    sample: Sample
    content: str
    in_source: bool
    """Then `sample` has the source's labels. Any other photo came in a batch, and is listed once."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Catalogue:
    """A `row` is a place in `photos`. The missing ones come last."""

    task: Task
    holdings: Holdings
    examined: Examined
    """Every readable file."""
    photos: Sequence[Photo]
    points: Floats
    """[present photos, width]: their outlines."""
    clusters: list[Ints]
    notices: tuple[str, ...]
    sides: Mapping[str, Side]
    """As they were when the outlines were drawn."""

    def to_train_on(self, labelled: int) -> Examined:
        """For a run on many of the photos, copies and exposures are found once among all, and kept."""
        worth_keeping = labelled >= max(_FEWEST_TO_KEEP_RELATIONS, len(self.examined) / 4)
        return self._related if worth_keeping else self.examined

    @cached_property
    def _related(self) -> Examined:
        photos, side = (
            self.examined,
            np.array([self.sides.get(content, "") for content in self.examined.hashes]),
        )
        return replace(
            photos, relations=relations_among(photos, find_copies(photos), [side == "train", side == "test"])
        )

    @cached_property
    def present(self) -> Mask:
        return np.arange(len(self.photos)) < len(self.points)

    @cached_property
    def in_source(self) -> Mask:
        return np.array([photo.in_source for photo in self.photos], bool)

    @cached_property
    def ids(self) -> list[str]:
        """From the content, so that they outlast a rename and a restart."""
        seen: Counter[str] = Counter()
        ids = []
        for photo in self.photos:
            ids.append(f"{photo.content[:_ID_DIGITS]}-{seen[photo.content]}")
            seen[photo.content] += 1
        return ids

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {photo_id: row for row, photo_id in enumerate(self.ids)}

    @cached_property
    def rows_of(self) -> Mapping[str, list[int]]:
        """By content."""
        rows = defaultdict(list)
        for row, photo in enumerate(self.photos):
            rows[photo.content].append(row)
        return dict(rows)

    @cached_property
    def draw_order(self) -> Ints:
        """See `project.lottery`."""
        return np.array(sorted(range(len(self.photos)), key=lambda row: self.photos[row].content), int)


def catalogue_of(
    project: Project,
    holdings: Holdings,
    examined: Examined,
    task: Task,
    notices: tuple[str, ...],
) -> Catalogue:
    sides = known_sides(project.database)
    row_of = {content: row for row, content in enumerate(examined.hashes)}
    listed = zip(holdings.in_source.samples, holdings.in_source.hashes, strict=True)
    present = [Photo(sample, content, True) for sample, content in listed if content in row_of]
    present += [
        Photo(sample, content, False)
        for content, sample in holdings.outside_source.items()
        if content in row_of and content in sides
    ]
    missing = {photo.content: photo for photo in _missing(project, holdings, sides.keys() - row_of.keys())}

    # Sealed photos have no say even in which directions are kept.
    training = np.flatnonzero([sides.get(photo.content) == "train" for photo in present])
    features = examined.features.subset(np.array([row_of[photo.content] for photo in present], int))
    points = outlines(features, emphasis(examined.recipe), training)
    labelled = project.ledger.labels()
    waiting = [row for row in training if not present[row].in_source and present[row].content not in labelled]
    return Catalogue(
        task=task,
        holdings=holdings,
        examined=examined,
        photos=[*present, *missing.values()],
        points=points,
        clusters=clusters(points, np.array(waiting, int)),
        notices=notices,
        sides=sides,
    )


def _missing(project: Project, holdings: Holdings, gone: set[str]) -> Iterator[Photo]:
    if not gone:
        return
    yield from _missing_arrivals(project.ledger, gone)
    if number := project.database.last_number():
        root = project.database.root(number)
        # A photo that was edited where it lay is not missing.
        taken = {sample.locator for sample in holdings.in_source.samples}
        arrived = project.ledger.sides()
        for content, locator, labels in project.ledger.last_places(gone - arrived.keys(), root):
            if locator not in taken:
                yield Photo(Sample(locator=locator, file=root / locator, labels=labels), content, True)


def _missing_arrivals(ledger: Ledger, gone: set[str]) -> Iterator[Photo]:
    roots: dict[int, Path] = {batch.number: batch.root for batch in ledger.batches()}
    for batch, content, locator, _, _ in ledger.arrivals():
        if content in gone:
            yield Photo(Sample(locator=locator, file=roots[batch] / locator), content, False)
