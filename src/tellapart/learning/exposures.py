"""One object shot at several exposures: a search proposes pairs, and the pixels decide.

Exposure multiplies brightness, so it leaves the fine detail of the logarithm alone. Two shots are
seldom cropped alike, so that detail is compared a quarter at a time, each at its best shift.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tellapart.learning.blocks import chunks
from tellapart.learning.neighbours import Directions, nearest_rows, to_unit_length
from tellapart.records.arrays import FeatureRows, Floats, Ints, Mask, Pixels

_CANDIDATES = 16
# A photo's 12th best match stands for "another object of this kind", so 12 exposures can be found.
_STRANGER_RANK = 12
# A pair's mismatch, as a share of the stranger's. From a fixed camera every frame matches every
# other well, so a bar on the correlation itself would join them all.
_SURE_MISMATCH = 0.5
_LIKELY_MISMATCH = 0.75
_NOISE_MISMATCH = 0.02
_LEAST_STOPS_APART = 0.125
_LONGEST_CHAIN = 24
_MOST_TINT_CHANGE = 0.4
_FAINT_TINT = 0.1

_SIDE_PX = 32
_SHIFT_PX = 3
_QUARTER_PX = _SIDE_PX // 2 - _SHIFT_PX
_DETAIL_PX = 1.5
_CONTRAST_PX = 2.0
_BLACK_LEVEL = 4
_FAINTEST_DETAIL = 1e-3
_LEVELS_A_DEVIATION = 25  # No pixel is over 5 deviations from its surroundings, so a byte holds it.
_PHOTOS_PER_CHUNK = 64


def exposure_pairs(sketches: Sequence[Pixels], features: FeatureRows, columns: slice) -> tuple[Ints, Ints]:
    """Rows that surely show one object in more and in less light, and more that may. Each is [pairs, 2].

    `sketches` are grey squares whose side is a multiple of 32, of photos that are not copies.
    """
    if len(sketches) < 4:
        return np.empty((0, 2), int), np.empty((0, 2), int)
    details, stops = _details_and_stops(sketches)
    count = min(_CANDIDATES, len(sketches) - 1)
    candidates = nearest_rows(_signatures(Directions(features, columns), details, stops), count)
    correlations = [
        _correlations(details[chunk], details[candidates[chunk]])
        for chunk in chunks(len(details), _PHOTOS_PER_CHUNK)
    ]
    mismatch = 1 - np.concatenate(correlations) + _NOISE_MISMATCH
    stranger = np.sort(mismatch)[:, min(_STRANGER_RANK - 1, len(sketches) * 2 // 3 - 1)]
    # The stranger that is closer to either photo counts: a bland picture matches many things fairly well.
    mismatch /= np.minimum(stranger[:, None], stranger[candidates])
    apart = np.abs(stops[:, None] - stops[candidates]) >= _LEAST_STOPS_APART
    rows, slots = np.nonzero((mismatch < _LIKELY_MISMATCH) & apart)
    order = np.argsort(mismatch[rows, slots], kind="stable")
    rows, slots = rows[order], slots[order]
    pairs, sure = np.column_stack([rows, candidates[rows, slots]]), mismatch[rows, slots] < _SURE_MISMATCH
    kept = _in_short_chains(pairs)
    return pairs[kept & sure], pairs[kept & ~sure]


def colours_agree(first: Pixels, second: Pixels) -> Mask:
    """[pairs], from small colour squares [pairs, side, side, 3]. Exposure leaves colour ratios alone.

    The median passes over the parts that one shot has burnt out.
    """

    def tints(squares: Pixels) -> Floats:
        cell = squares.shape[1] // 4
        logs = np.log(squares.reshape(-1, 4, cell, 4, cell, 3).mean((2, 4)) + 2 * _BLACK_LEVEL)
        return np.reshape(logs - logs.mean(-1, keepdims=True), (-1, 16, 3))

    one, other = tints(first), tints(second)
    difference, *strengths = (np.median(np.linalg.norm(x, axis=2), axis=1) for x in (one - other, one, other))
    agree: Mask = difference < _MOST_TINT_CHANGE * (_FAINT_TINT + np.maximum(*strengths))
    return agree


def _details_and_stops(sketches: Sequence[Pixels]) -> tuple[Ints, Floats]:
    """Fine detail at an even contrast [photos, side, side], and log2 of the brightness [photos]."""
    details = np.empty((len(sketches), _SIDE_PX, _SIDE_PX), np.int8)
    stops = np.empty(len(sketches), np.float32)
    scale = len(sketches[0]) // _SIDE_PX
    shrink = np.repeat(np.eye(_SIDE_PX, dtype=np.float32), scale, axis=1) / scale
    for chunk in chunks(len(sketches), _PHOTOS_PER_CHUNK):
        light = np.array(sketches[chunk], np.float32) + _BLACK_LEVEL
        stops[chunk] = np.log2(light.mean((1, 2)))
        detail = shrink @ np.log(light) @ shrink.T
        detail -= _blurred(detail, _DETAIL_PX)
        # Lines that cross the whole picture are mostly edges and grain, which objects of one kind share.
        detail -= detail.mean(1, keepdims=True)
        detail -= detail.mean(2, keepdims=True)
        detail /= np.sqrt(_blurred(detail**2, _CONTRAST_PX) + _FAINTEST_DETAIL**2)
        details[chunk] = np.rint(detail * _LEVELS_A_DEVIATION)
    return details, stops


def _signatures(directions: Directions, details: Ints, stops: Floats) -> Floats:
    """[photos, dimensions] to search by: the features less their trend with brightness, and coarse detail.

    On a plain surface, features alone find other objects in the same light.
    """
    light = (stops - stops.mean()) / max(float(stops.std()), _LEAST_STOPS_APART)
    trend = sum(light[chunk] @ directions.of(chunk) for chunk in chunks(len(light))) / len(light)
    coarse_px = _SIDE_PX // 2
    signatures = np.empty((len(light), directions.width + coarse_px**2), np.float32)
    for chunk in chunks(len(light)):
        coarse = details[chunk].astype(np.float32).reshape(-1, coarse_px, 2, coarse_px, 2).sum(2).sum(3)
        unlit = directions.of(chunk) - np.outer(light[chunk], trend)
        signatures[chunk] = np.hstack(
            [to_unit_length(unlit), to_unit_length(coarse.reshape(len(coarse), -1))]
        )
    return signatures


def _blurred(pictures: Floats, deviation_px: float) -> Floats:
    places = np.arange(_SIDE_PX, dtype=np.float32)
    distances = np.abs(places[:, None] - places) / deviation_px
    kernel = np.exp(-0.5 * distances.clip(max=6) ** 2)  # Clipped, since denormal numbers are slow.
    kernel /= kernel.sum(1, keepdims=True)
    blurred: Floats = kernel @ pictures @ kernel.T
    return blurred


def _correlations(details: Ints, candidates: Ints) -> Floats:
    """[photos, candidates], from `details` [photos, side, side] and [photos, candidates, side, side]."""
    total = np.zeros(candidates.shape[:2], np.float32)
    reach = _QUARTER_PX + 2 * _SHIFT_PX
    for top, left in product((0, _QUARTER_PX), repeat=2):
        around = details[:, top : top + reach, left : left + reach].astype(np.float32)
        shifted = sliding_window_view(around, (_QUARTER_PX, _QUARTER_PX), axis=(1, 2))
        quarters = candidates[..., top + _SHIFT_PX :, left + _SHIFT_PX :][..., :_QUARTER_PX, :_QUARTER_PX]
        total += (_unit_rows(quarters) @ _unit_rows(shifted).transpose(0, 2, 1)).max(2)
    return total / 4


def _unit_rows(quarters: Floats | Ints) -> Floats:
    rows = quarters.astype(np.float32, order="C").reshape(len(quarters), -1, _QUARTER_PX**2)
    return to_unit_length(rows)


def _in_short_chains(pairs: Ints) -> Mask:
    """Slow change, as in a time-lapse, links each frame to the next. That is not one object."""
    chains: dict[int, list[int]] = {}
    kept = np.zeros(len(pairs), bool)
    for pair, (first, second) in enumerate(pairs.tolist()):
        one, other = chains.setdefault(first, [first]), chains.setdefault(second, [second])
        if one is not other and len(one) + len(other) <= _LONGEST_CHAIN:
            one += other
            chains.update(dict.fromkeys(other, one))
            kept[pair] = True
    return kept
