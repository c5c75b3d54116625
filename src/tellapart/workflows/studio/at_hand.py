"""Preparing a run from the photos that are in memory already."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tellapart.errors import UnreadablePhotoError
from tellapart.models.recipes import survey_recipe
from tellapart.networks.extractor import Extractor
from tellapart.records.examined import Examined
from tellapart.records.runs import Settings
from tellapart.records.samples import PhotoSet, Sample, Skipped
from tellapart.workflows.examining import Examiner
from tellapart.workflows.preparing import Prepared, prepare
from tellapart.workflows.region import region_fractions
from tellapart.workflows.workbench import Workbench


class _Recalling(Examiner):
    """Whatever `examined` lacks was unreadable, and is read again only for its reason."""

    def __init__(self, examined: Examined, bench: Workbench) -> None:
        super().__init__(Extractor(examined.recipe), bench.cache, bench.progress)
        self._examined = examined

    def examine(
        self, samples: Sequence[Sample], hashes: Sequence[str | UnreadablePhotoError] | None = None
    ) -> tuple[Examined, list[Skipped]]:
        row_of: dict[object, int] = {content: row for row, content in enumerate(self._examined.hashes)}
        listed = list(zip(samples, hashes or self.identify(samples), strict=True))
        others = [(sample, content) for sample, content in listed if content not in row_of]
        readable, skipped = super().examine(
            [sample for sample, _ in others], [content for _, content in others]
        )
        if readable:  # A file has changed this very moment.
            return super().examine(samples, hashes)
        photos = self._examined.subset(np.array([row_of[c] for _, c in listed if c in row_of], int))
        return replace(photos, samples=tuple(s for s, content in listed if content in row_of)), skipped


def prepare_from(examined: Examined, photo_set: PhotoSet, settings: Settings, bench: Workbench) -> Prepared:
    region = region_fractions(settings.region, photo_set.samples)
    if survey_recipe(settings, region, len(photo_set.samples)) != examined.recipe:
        return bench.prepare(photo_set, settings)
    examiner, database = _Recalling(examined, bench), bench.project.database
    return prepare(photo_set, examiner, settings, database, None, bench.progress, look_alikes=True)
