"""Copies of one picture: resized, saved again, mirrored or slightly cropped."""

from typing import TypeAlias

import numpy as np

from tellapart.learning.copies.candidates import (
    close_pairs,
    grains,
    layouts,
    neighbours_of,
    ways_round,
    yardsticks,
)
from tellapart.learning.copies.judging import Judge
from tellapart.learning.copies.pixels import Pictures
from tellapart.records.arrays import Floats, Ints

_MOST_LEFT_TO_SEARCH_AGAIN = 0.8

_Matches: TypeAlias = dict[int, dict[int, float]]
"""By row, the rows that it matches and how much it differs from each."""


def originals(pictures: Pictures, meanings: Floats | None) -> Ints:
    """[photos]: the row of the picture that each is a copy of, or its own.

    `meanings` [photos, width] are features of unit length. They only say where to look: they find
    crops, layouts find the small, roughly saved copies that a network no longer recognises, and
    grains find the copies among a fixed camera's frames.
    Every copy matches its original directly, so a slowly changing scene cannot chain into one picture.
    """
    if len(pictures.swatches) < 2:
        return np.arange(len(pictures.swatches))
    spaces = [layouts(pictures.swatches), *([] if meanings is None else [meanings])]
    by_grain = neighbours_of(grains(pictures.sketches))
    judge = Judge(pictures, yardsticks(by_grain[0]))
    matches: _Matches = {}

    def gathered_after_trying(candidates: Ints) -> Ints:
        pairs, differences = judge.copies_among(ways_round(pictures.swatches, _distinct(candidates)))
        for first, second, worst in zip(
            pairs.first.tolist(), pairs.second.tolist(), differences, strict=True
        ):
            matches.setdefault(first, {})[second] = matches.setdefault(second, {})[first] = float(worst)
        return _gathered(matches, pictures.sizes_px.prod(axis=1).tolist())

    close = [close_pairs(*neighbours_of(points)) for points in spaces]
    found = gathered_after_trying(np.vstack([*close, close_pairs(*by_grain, always=2)]))
    left = np.unique(found)
    if 1 < len(left) < _MOST_LEFT_TO_SEARCH_AGAIN * len(found):
        # Where copies are many, they fill each other's neighbourhoods and hide the less exact ones.
        again = [close_pairs(*neighbours_of(points[left])) for points in spaces]
        found = gathered_after_trying(left[np.vstack(again)])
    # A copy of a copy joins too, if it proves to match the original.
    further = [(found[row], other) for row in matches for other in matches[row] if found[row] != found[other]]
    return gathered_after_trying(np.array(further)) if further else found


def _distinct(pairs: Ints) -> Ints:
    base = pairs.max() + 1
    return np.column_stack(np.divmod(np.unique(pairs.min(axis=1) * base + pairs.max(axis=1)), base))


def _gathered(matches: _Matches, areas: list[int]) -> Ints:
    """The largest pictures are the originals: a small one could match two that differ in fine detail."""
    chosen: set[int] = set()
    for row in sorted(matches, key=lambda row: (-areas[row], -len(matches[row]), row)):
        if chosen.isdisjoint(matches[row]):
            chosen.add(row)
    original_of = np.arange(len(areas))
    for row in matches.keys() - chosen:
        original_of[row] = min((worst, other) for other, worst in matches[row].items() if other in chosen)[1]
    return original_of
