"""What the project keeps of a run's photos."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from tellapart.learning.partitions import firsts, repeats
from tellapart.models.file_head import Outputs
from tellapart.models.metadata import STATUSES
from tellapart.photos.names import quoted
from tellapart.project.grouping import find_groups
from tellapart.project.stored import StoredAnswers, StoredSample
from tellapart.records.arrays import Ints, Mask
from tellapart.records.groups import Grouping
from tellapart.records.samples import Side
from tellapart.workflows.preparing import Prepared


def stored_samples(prepared: Prepared, folds: Ints, group_by: Sequence[str]) -> list[StoredSample]:
    split, photos = prepared.split, prepared.split.photos
    stored = [
        StoredSample(sample=sample, path=sample.path, content=content, header=header, side="left_out")
        for sample, content, header in zip(photos.samples, photos.hashes, photos.headers, strict=True)
    ]

    def place(rows: Mask, side: Side, grouping: Grouping, folds: Iterable[int | None]) -> None:
        places = zip(
            np.flatnonzero(rows), grouping.known.tolist(), grouping.groups.tolist(), folds, strict=False
        )
        for row, known, group, fold in places:
            stored[row] = replace(stored[row], side=side, known_group=known, group=group, fold=fold)

    place(split.sides.train, "train", prepared.grouping, folds.tolist())
    if test := photos.subset(split.sides.test):
        truth, copies = test.truth(prepared.development.classes), split.copies[split.sides.test]
        place(split.sides.test, "test", find_groups(test, truth, copies, group_by), repeat(None))
    return stored


def sealed_answers(
    prepared: Prepared, answer: Callable[[Ints], Outputs]
) -> tuple[StoredAnswers | None, list[str]]:
    """The finished file's answers on the test photos, stored unscored until `test` opens them."""
    split, development = prepared.split, prepared.development
    truth = split.photos.truth(development.classes)
    unknown = split.sides.test & ~truth.any(1) & (development.task == "classes")
    labels = sorted({split.photos.samples[row].labels[0] for row in np.flatnonzero(unknown)})
    notes = (
        [f"Test photos of {quoted(labels)} cannot be scored, since no training photo has that label."]
        if labels
        else []
    )
    rows = np.flatnonzero(split.sides.test & ~unknown)
    rows = rows[firsts(repeats(split.copies[rows], truth[rows]))]
    if not truth[rows].any():
        return None, notes
    outputs = answer(rows)
    unfamiliar = outputs.statuses == STATUSES.index("unfamiliar")
    return StoredAnswers(positions=rows, logits=outputs.logits, unfamiliar=unfamiliar), notes
