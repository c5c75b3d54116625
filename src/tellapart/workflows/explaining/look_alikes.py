"""A project's training photos, as examples of what its model learned from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from tellapart.errors import DataError
from tellapart.explaining.resemblance import most_alike
from tellapart.learning.blocks import chunks
from tellapart.models.inputs import InMemory
from tellapart.models.model import Model
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.networks.layout import direction_columns
from tellapart.project.stored import StoredSample
from tellapart.records.arrays import Floats, Ints
from tellapart.records.explanations import Explanation, LookAlike, LookAlikes
from tellapart.records.progress import Progress, no_progress
from tellapart.records.samples import Sample
from tellapart.wording import counted
from tellapart.workflows.behind import SEALED_WARNING, Behind
from tellapart.workflows.examining import Examiner
from tellapart.workflows.explaining.drawing import Drawn

_SHOWN_PER_LABEL = 3


class TrainingPhotos:
    def __init__(self, behind: Behind, model: Model, cache: Cache, progress: Progress) -> None:
        self._behind, self._progress, survey = behind, progress, behind.run.survey
        self._same_features = survey == behind.run.recipe
        extractor = Extractor(survey, model.file if self._same_features else None)
        self._examiner = Examiner(extractor, cache, no_progress)
        self._reader = Examiner(extractor, cache, progress)  # It is slow where the cache was emptied.
        self._columns = direction_columns(survey) or slice(None)
        self._by_label: dict[str, dict[str, StoredSample]] = defaultdict(dict)
        for stored in behind.training:
            for label in stored.sample.labels:
                self._by_label[label].setdefault(stored.content, stored)
        self._shown: dict[str, StoredSample] = {}
        self._lost: set[str] = set()

    def without_sealed(self, items: list[Sample | InMemory]) -> tuple[list[Sample | InMemory], list[str]]:
        """Only a sealed photo that comes alone was surely meant: a shell turns `*.jpg` into names too."""
        sealed = self._behind.are_sealed(items, self._contents(items))
        kept = [item for item, is_sealed in zip(items, sealed, strict=True) if not is_sealed]
        if len(kept) == len(items):
            return items, []
        if len(items) == 1:
            return items, [SEALED_WARNING]
        if not kept:
            raise DataError(
                "These are all sealed test photos, and what you learned from them could flatter the test's "
                "score: give other photos, or by itself one that you must see."
            )
        left_out = counted(len(items) - len(kept), "sealed test photo")
        return kept, [f"Left out, to keep the test sealed: {left_out}."]

    def look_alikes(
        self, items: Sequence[Sample | InMemory], drawn: Sequence[Drawn]
    ) -> tuple[list[tuple[LookAlikes, ...]], list[str]]:
        """For each photo, and notes."""
        labels, contents = [_labels_of(each.explanation) for each in drawn], self._contents(items)
        askers: dict[str, list[int]] = defaultdict(list)
        for index, wanted in enumerate(labels):
            for label in wanted:
                askers[label].append(index)
        features = self._features(items, drawn)
        found = {}
        for done, (label, indices) in enumerate(askers.items(), 1):
            examples = list(self._by_label[label].values())
            queries = np.array([features[index][self._columns] for index in indices])
            best = most_alike(queries, self._batches(examples), _SHOWN_PER_LABEL)
            for index, rows, cosines in zip(indices, *best, strict=True):
                pairs = zip(rows, cosines.tolist(), strict=True)
                photos = tuple(self._alike(examples[row], cosine, contents[index]) for row, cosine in pairs)
                found[index, label] = LookAlikes(label=label, photos=photos)
            self._progress("Finding look-alikes", done, len(askers))
        ordered = [[found[index, label] for label in wanted] for index, wanted in enumerate(labels)]
        return [tuple(kind for kind in kinds if kind.photos) for kinds in ordered], self._notes()

    def thumbnail(self, path: str) -> bytes | None:
        stored = self._shown.get(path)
        return self._examiner.thumbnail(stored.sample, stored.content) if stored else None

    def _contents(self, items: Sequence[Sample | InMemory]) -> list[object]:
        return [self._examiner.identify([item])[0] if isinstance(item, Sample) else None for item in items]

    def _features(self, items: Sequence[Sample | InMemory], drawn: Sequence[Drawn]) -> dict[int, Floats]:
        """For the readable photos. The pass that made a heatmap has often given them already."""
        given = {index: each.features for index, each in enumerate(drawn) if each.explanation.heatmap}
        known = {index: one for index, one in given.items() if self._same_features and one is not None}
        if lacking := [index for index in given if index not in known]:
            self._progress("Finding look-alikes", 0, None)
            known.update(zip(lacking, self._examiner.features([items[i] for i in lacking]), strict=True))
        return known

    def _batches(self, examples: Sequence[StoredSample]) -> Iterator[tuple[Ints, Floats]]:
        row_of = {stored.content: row for row, stored in enumerate(examples)}
        for chunk in chunks(len(examples)):
            contents = [stored.content for stored in examples[chunk]]
            photos, _ = self._reader.examine([stored.sample for stored in examples[chunk]], contents)
            self._lost.update(set(contents) - set(photos.hashes))
            rows = np.array([row_of[content] for content in photos.hashes], int)
            yield rows, photos.features.copy(self._columns)

    def _alike(self, stored: StoredSample, cosine: float, explained: object) -> LookAlike:
        missing = self._contents([stored.sample]) != [stored.content]
        if not missing:
            self._shown[stored.sample.path] = stored
        return LookAlike(
            path=stored.sample.path,
            similarity=round(min(cosine, 1.0), 4),
            same_photo=stored.content == explained,
            missing=missing,
        )

    def _notes(self) -> list[str]:
        notes = []
        if direction_columns(self._behind.run.survey) is None:
            notes.append("No network has seen these training photos, so the look-alikes go by colour alone.")
        if self._lost:
            gone = counted(len(self._lost), "training photo")
            notes.append(f"Moved or changed, and so not searched for look-alikes: {gone}.")
        return notes


def _labels_of(explanation: Explanation) -> list[str]:
    """The winner, the runner-up, and any other label that was mapped."""
    if explanation.heatmap is None:
        return []
    leaders = [ranked.label for ranked in explanation.prediction.top[:2]]
    return list(dict.fromkeys([*leaders, explanation.heatmap.label]))
