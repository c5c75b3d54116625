"""How far two pictures differ, place by place, once one lies over the other."""

from dataclasses import dataclass

import numpy as np

from tellapart.learning.blocks import chunks
from tellapart.learning.copies.overlay import exact_fit, overlaid, refined, variance_left
from tellapart.records.arrays import Floats, Ints, Mask, Pixels

SLIGHT_MOVE = 0.008

_PAIRS_PER_BATCH = 64
# What saving and resizing may change, in levels: a little anywhere, and more beside an edge.
_LEAST_GREY_ALLOWANCE, _MOST_GREY_ALLOWANCE = 1.2, 4.5
_ALLOWED_DEVIATIONS = 6
_COLOUR_ALLOWANCE = 14.0
_SHARE_OF_AN_EDGE = 0.35
# Where the two sketches were not cut along the same pixels, an edge may also move by part of one.
_SHARE_OF_A_RESAMPLED_EDGE = 0.55
# A sketch of a small or rescaled picture is aliased, most of all in fine texture.
_SLACK_IF_ZOOMED = 1.3
_SLACK_IF_RESIZED = 1.8
_MOST_MEAN_EXCESS = 0.25
_MOST_VARIANCE_LEFT = 0.06  # Two faint pictures stay within any allowance, so they must also agree.
# Gaussian deviations. A small picture needs more, or its JPEG blocks would count as differences.
_SKETCH_BLUR = 0.8 / 64
_SWATCH_BLUR = 1.0 / 16
_BLUR_IN_OWN_PIXELS = 1.4
_BLUR_IN_RESAMPLED_PIXELS = 1.8
_COMPARED_SIDE = 48


@dataclass(frozen=True, kw_only=True)
class Pictures:
    sketches: Pixels
    """[photos, 64, 64]"""
    swatches: Pixels
    """[photos, 16, 16, 3]"""
    sizes_px: Ints
    """[photos, 2]: the real height and width."""


@dataclass(frozen=True)
class Pairs:
    """Rows of `Pictures`, and whether the second is to be mirrored."""

    first: Ints
    second: Ints
    mirrored: Mask

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: Mask | Ints | slice) -> "Pairs":
        return Pairs(self.first[chosen], self.second[chosen], self.mirrored[chosen])

    def of(self, pictures: Pixels) -> tuple[Floats, Floats]:
        second = pictures[self.second]
        second[self.mirrored] = second[self.mirrored, :, ::-1]
        return pictures[self.first].astype(np.float32), second.astype(np.float32)

    def alike_in(self, sizes_px: Ints) -> Mask:
        return np.asarray((sizes_px[self.first] == sizes_px[self.second]).all(axis=1))

    def least(self, sizes_px: Ints) -> Ints:
        return np.asarray(np.minimum(sizes_px[self.first], sizes_px[self.second]).min(axis=1))


@dataclass(frozen=True, kw_only=True)
class Differences:
    """One entry a pair."""

    worst: Floats
    """The largest difference, local or overall, where 1 is as much as copying explains."""
    movement: Floats
    """How far the second had to be shifted or scaled to fit, as a share of its side."""
    overhangs: Mask
    """Each shows something that the other does not, so neither is a crop of the other."""


def rough_placements(pictures: Pictures, pairs: Pairs) -> tuple[Floats, Floats]:
    """Each pair's placement, from swatches alone, and the share of the variance that it leaves."""
    placements, left = exact_fit(len(pairs)), np.empty(len(pairs), np.float32)
    for batch in chunks(len(pairs), 4 * _PAIRS_PER_BATCH):
        first, second = (_grey(swatch) for swatch in pairs[batch].of(pictures.swatches))
        placements[batch], left[batch] = refined(first, second, placements[batch], _SWATCH_BLUR, 12, steps=4)
    return placements, left


def differences(pictures: Pictures, pairs: Pairs, placements: Floats) -> Differences:
    worst, placements = np.empty(len(pairs), np.float32), placements.copy()
    for batch in chunks(len(pairs), _PAIRS_PER_BATCH):
        worst[batch], placements[batch] = _measure(pictures, pairs[batch], placements[batch])
    return Differences(worst=worst, movement=_movement(placements), overhangs=_overhangs(placements))


def _measure(pictures: Pictures, pairs: Pairs, placements: Floats) -> tuple[Floats, Floats]:
    first, second = pairs.of(pictures.sketches)
    placements, _ = refined(first, second, placements, 2 * _SKETCH_BLUR, 24, steps=2)
    one_size, moved = pairs.alike_in(pictures.sizes_px), _movement(placements) > SLIGHT_MOVE
    resampled = ~one_size | moved | pairs.mirrored
    own_pixels = np.where(resampled, _BLUR_IN_RESAMPLED_PIXELS, _BLUR_IN_OWN_PIXELS)
    blur = np.clip(own_pixels / pairs.least(pictures.sizes_px), _SKETCH_BLUR, 0.1)
    edge_share = np.where(resampled, _SHARE_OF_A_RESAMPLED_EDGE, _SHARE_OF_AN_EDGE).astype(np.float32)

    under, over = overlaid(first, second, placements, blur, _COMPARED_SIDE)
    # Between pictures that agree closely elsewhere, even a faint mark is a difference.
    deviation = np.sqrt(((under - over) ** 2).mean(axis=(1, 2), keepdims=True))
    allowance = np.minimum(_LEAST_GREY_ALLOWANCE + _ALLOWED_DEVIATIONS * deviation, _MOST_GREY_ALLOWANCE)
    excess = _excess(under, over, allowance, edge_share[:, None, None])
    local = np.maximum(excess.max(axis=(1, 2)), _worst_tint(pictures, pairs, placements, 2 * blur))
    local /= np.select([~one_size, moved], [_SLACK_IF_RESIZED, _SLACK_IF_ZOOMED], 1)
    overall = excess.mean(axis=(1, 2)) / _MOST_MEAN_EXCESS, variance_left(under, over) / _MOST_VARIANCE_LEFT
    return np.max([local, *overall], axis=0), placements


def _worst_tint(pictures: Pictures, pairs: Pairs, placements: Floats, blur: Floats) -> Floats:
    """JPEG keeps colour at half size, so it always counts as resampled."""
    colours, worst = pairs.of(pictures.swatches), np.zeros(len(pairs), np.float32)
    for channel in (0, 2):
        first, second = (swatch[..., channel] - swatch[..., 1] for swatch in colours)
        tints = overlaid(first, second, placements, np.maximum(blur, _SWATCH_BLUR), 12)
        worst = np.maximum(
            worst, _excess(*tints, _COLOUR_ALLOWANCE, _SHARE_OF_A_RESAMPLED_EDGE).max(axis=(1, 2))
        )
    return worst


def _movement(placements: Floats) -> Floats:
    movement: Floats = np.abs(placements - exact_fit(len(placements))).max(axis=(1, 2))
    return movement


def _overhangs(placements: Floats) -> Mask:
    centre, size = placements[..., :1], placements[..., 1:]
    beyond = (size - 1) / 2 + centre * np.array([-1, 1])
    overhangs: Mask = (beyond.max(axis=(1, 2)) > SLIGHT_MOVE) & (beyond.min(axis=(1, 2)) < -SLIGHT_MOVE)
    return overhangs


def _excess(under: Floats, over: Floats, allowance: Floats | float, edge_share: Floats | float) -> Floats:
    """Each inner pixel's difference, in allowances."""
    # Only an edge in both pictures counts, so that a scratch cannot excuse itself.
    edges = np.minimum(_local_contrast(under), _local_contrast(over))
    excess: Floats = np.abs(under - over)[:, 1:-1, 1:-1] / (allowance + edge_share * edges)
    return excess


def _local_contrast(pictures: Floats) -> Floats:
    """The summed steps from each inner pixel to its four neighbours."""
    down, across = np.abs(np.diff(pictures[:, :, 1:-1], axis=1)), np.abs(np.diff(pictures[:, 1:-1], axis=2))
    contrast: Floats = down[:, 1:] + down[:, :-1] + across[:, :, 1:] + across[:, :, :-1]
    return contrast


def _grey(swatches: Floats) -> Floats:
    return swatches @ np.array([0.299, 0.587, 0.114], np.float32)
