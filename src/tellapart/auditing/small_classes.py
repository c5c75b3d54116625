"""Labels with too few examples to learn or to score."""

from collections.abc import Iterator, Sequence

import numpy as np

from tellapart.auditing.describing import finding_about
from tellapart.auditing.distinct import Distinct
from tellapart.learning.partitions import parts_per_class
from tellapart.records.findings import Finding
from tellapart.records.groups import Grouping
from tellapart.wording import counted

_ENOUGH_PHOTOS = 10
_ENOUGH_GROUPS = 3
_PHOTOS_SHOWN = 10


def small_classes(distinct: Distinct, classes: Sequence[str], grouping: Grouping) -> Iterator[Finding]:
    groups = parts_per_class(distinct.truth, grouping.groups[distinct.rows]).tolist()
    for label, carried, spread in zip(classes, distinct.truth.T, groups, strict=True):
        rows = distinct.rows[np.flatnonzero(carried)]
        has = f"'{label}' has {counted(len(rows), 'different photo')} to learn from"
        if len(rows) < _ENOUGH_PHOTOS:
            reason = f"{has}. Add at least {_ENOUGH_PHOTOS - len(rows)} more."
        elif spread < _ENOUGH_GROUPS:
            reason = f"{has}, in only {counted(spread, 'group')} of related shots. Add some from other days."
        else:
            continue
        strength = 1 - min(len(rows) / _ENOUGH_PHOTOS, spread / _ENOUGH_GROUPS)
        yield finding_about(distinct.photos, rows[:_PHOTOS_SHOWN], "small_class", reason, strength)
