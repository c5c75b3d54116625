"""Samples together with what was computed from their pixels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tellapart.records.arrays import FeatureRows, Ints, Mask
from tellapart.records.framing import Recipe
from tellapart.records.samples import PhotoFacts, PhotoHeader, Sample


@dataclass(frozen=True, kw_only=True)
class Relations:
    """What was found once among some photos, for whoever trains on parts of them again and again."""

    pictures: Mapping[str, int]
    """By content hash. Copies share a number."""
    exposures: tuple[tuple[Mask, Ints, Ints], ...]
    """Which pictures were searched, with their sure and their likely pairs. Smaller searches are first."""


@dataclass(frozen=True, kw_only=True)
class Examined:
    """Readable photos. The first four fields are in step, one entry a photo."""

    samples: tuple[Sample, ...]
    hashes: tuple[str, ...]
    facts: tuple[PhotoFacts, ...]
    features: FeatureRows
    recipe: Recipe
    relations: Relations | None = None

    def __len__(self) -> int:
        return len(self.samples)

    def subset(self, chosen: Ints | Mask) -> "Examined":
        rows = np.arange(len(self))[chosen]
        return replace(
            self,
            samples=tuple(self.samples[row] for row in rows),
            hashes=tuple(self.hashes[row] for row in rows),
            facts=tuple(self.facts[row] for row in rows),
            features=self.features.subset(rows),
        )

    @property
    def headers(self) -> list[PhotoHeader]:
        return [facts.header for facts in self.facts]

    def truth(self, classes: Sequence[str]) -> Mask:
        return truth_of(self.samples, classes)


def truth_of(samples: Sequence[Sample], classes: Sequence[str]) -> Mask:
    """[photos, classes]: which labels each photo carries. Labels outside `classes` are ignored."""
    column = {label: index for index, label in enumerate(classes)}
    truth = np.zeros((len(samples), len(classes)), bool)
    for row, sample in enumerate(samples):
        for label in sample.labels:
            if label in column:
                truth[row, column[label]] = True
    return truth
