"""Things that give a label away without anyone looking at the subject."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from tellapart.auditing.describing import finding_about
from tellapart.auditing.distinct import Distinct
from tellapart.learning.partitions import numbered
from tellapart.photos.names import quoted
from tellapart.records.arrays import Ints, Mask
from tellapart.records.findings import Finding
from tellapart.records.pictures import sizes_of, swatches_of
from tellapart.records.samples import Task
from tellapart.wording import percent

_FEWEST_PHOTOS = 8
_LEAST_CAUGHT = 0.8
_MOST_FALSE_ALARMS = 0.2
_BORDER_STEP = 52
_EXAMPLES_OF_A_CLASS = 3
_CLASSES_SHOWN = 4


def shortcuts(distinct: Distinct, classes: Sequence[str], task: Task) -> Iterator[Finding]:
    rivals = max(int(distinct.truth.any(axis=0).sum()) - 1, 1) if task == "classes" else 1
    carriers = [np.flatnonzero(column) for column in distinct.truth.T]
    for name, views in _attributes(distinct).items():
        caught: dict[int, Ints] = {}
        for values in map(numbered, views):
            totals = np.bincount(values)
            for label, rows in enumerate(carriers):
                found = rows[_given_away(values[rows], totals, rivals)]
                if len(found) > len(caught.get(label, ())):
                    caught[label] = found
        if caught:
            share = sum(map(len, caught.values())) / sum(len(carriers[label]) for label in caught)
            named = quoted([classes[label] for label in sorted(caught)])
            reason = (
                f"{name} alone picks out {percent(share)} of the photos of {named}. If that is chance, "
                "the model may learn it in place of the subject: take every label's photos the same way."
            )
            examples = [rows[:_EXAMPLES_OF_A_CLASS] for rows in caught.values()][:_CLASSES_SHOWN]
            shown = distinct.rows[np.concatenate(examples)]
            yield finding_about(distinct.photos, dict.fromkeys(shown), "shortcut", reason, share)


def _given_away(values: Ints, totals: Ints, rivals: int) -> Mask:
    """Which of one label's photos its `values` give away: none, unless most are and few others are mistaken.

    A value belongs to the label when the label's other photos have it more often than all its
    `rivals` together, were the classes equally common. So a value met once gives nothing away.
    """
    others = totals.sum() - len(values)
    if min(len(values), others) < _FEWEST_PHOTOS:
        return np.zeros(len(values), bool)
    met, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    elsewhere = rivals * (totals[met] - counts) / others
    belongs = (counts - 1) / (len(values) - 1) > elsewhere
    caught: Mask = belongs[places]
    telling = caught.mean() >= _LEAST_CAUGHT and elsewhere[belongs].sum() <= _MOST_FALSE_ALARMS
    return caught if telling else np.zeros_like(caught)


def _attributes(distinct: Distinct) -> dict[str, list[Sequence[Hashable]]]:
    """Each attribute's values, in one or more ways. Amounts are cut into steps twice, half a step apart."""
    headers = [facts.header for facts in distinct.facts]
    doublings = np.log2(sizes_of(distinct.facts).prod(axis=1)) / 2
    swatches = swatches_of(distinct.facts)
    edges = [swatches[:, 0], swatches[:, -1], swatches[:, 1:-1, 0], swatches[:, 1:-1, -1]]
    border = np.median(np.concatenate(edges, axis=1), axis=1) / _BORDER_STEP
    return {
        "Image size": [
            [(header.width_px, header.height_px) for header in headers],
            *(np.floor(doublings + half).tolist() for half in (0, 0.5)),
        ],
        "File type": [[header.format for header in headers]],
        "The camera": [[header.camera or "" for header in headers]],
        "Border colour": [list(map(tuple, np.floor(border + half).tolist())) for half in (0, 0.5)],
    }
