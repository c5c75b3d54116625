"""Photos that are blank, dark, blurred or tiny beside the rest of their set."""

from collections.abc import Iterator

import numpy as np

from tellapart.auditing.distinct import Distinct
from tellapart.learning.blocks import chunks
from tellapart.records.arrays import Floats, Mask
from tellapart.records.findings import Finding
from tellapart.records.pictures import sizes_of, sketches_of

_FEWEST_TO_SET_A_CLASS_NORM = 5
_BRIGHTEST_SHARE = 0.01


def poor_quality(distinct: Distinct) -> Iterator[Finding]:
    """One finding a picture, for its first fault: a dark photo is also flat, and a blank one has no edges."""
    contrast, highlights = _levels(distinct)
    sizes = sizes_of(distinct.facts)
    # Each measure, the value that it must be under, and the share of the usual value that it must be under.
    faults = (
        (contrast, 12, 0.2, "It is blank, or nearly so."),
        (highlights, 60, 0.3, "It is far darker than the other photos."),
        (np.sqrt(sizes.prod(axis=1)), 100, 0.35, "At {1} × {0} pixels, it is far smaller than the others."),
        (
            np.array([facts.sharpness for facts in distinct.facts]),
            0.2,
            0.35,
            "It is blurred beside the others.",
        ),
    )
    found = np.zeros(len(sizes), bool)
    for values, limit, share, reason in faults:
        usual = _usual(values, distinct.truth)
        poor = (values < np.minimum(limit, share * usual)) & ~found
        found |= poor
        for place in np.flatnonzero(poor).tolist():
            strength = 1 - values[place] / usual[place]
            yield distinct.finding(place, "poor_quality", reason.format(*sizes[place]), strength)


def _levels(distinct: Distinct) -> tuple[Floats, Floats]:
    """[pictures] each: the range of its levels, and the level of its brightest parts."""
    measures = np.empty((2, len(distinct.facts)))
    for chunk in chunks(len(distinct.facts)):
        sketches = sketches_of(distinct.facts[chunk])
        levels = np.sort(sketches.reshape(len(sketches), -1), axis=1, kind="stable")
        measures[:, chunk] = (
            levels[:, -1] - levels[:, 0],
            levels[:, -round(_BRIGHTEST_SHARE * levels.shape[1])],
        )
    return measures[0], measures[1]


def _usual(values: Floats, truth: Mask) -> Floats:
    """[pictures]: the set's median, or its class's if that is lower. Photos of "night" are rightly dark."""
    usual = np.full(len(values), np.median(values), float)
    for rows in map(np.flatnonzero, truth.T):
        if len(rows) >= _FEWEST_TO_SET_A_CLASS_NORM:
            usual[rows] = np.minimum(usual[rows], np.median(values[rows]))
    return usual
