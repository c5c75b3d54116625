"""Whether two pictures are copies, given how alike the set's other photos are."""

import numpy as np

from tellapart.learning.copies.noise import noise_of, still_shares
from tellapart.learning.copies.pixels import SLIGHT_MOVE, Pairs, Pictures, differences, rough_placements
from tellapart.records.arrays import Floats, Ints, Mask

_MOST_ROUGH_VARIANCE_LEFT = 0.08
_MOST_ROUGH_VARIANCE_LEFT_IF_TINY = 0.15
_TINY_PX = 48
_CLEARLY_WORSE = 2
_NO_JITTER = 0.002
_MOST_JITTER = 0.035
_MOST_SILENT_JITTER = 0.015  # Without noise to show for it, only so slight a shift means a fixed camera.
_LEAST_STILL_SHARE = 0.5
_LEAST_NOISE_LEVEL = 0.3
_LEAST_SHARED_NOISE = 0.08
_LEAST_LEVEL_FOR_DETAIL = 1.15


class Judge:
    """Copies differ nowhere by more than copying explains. From a fixed camera, so may any two frames.

    A photo's yardsticks tell when that is so: they match it too, or they share its background. Its
    copies must then also share its sensor noise. Where there is none to share, a still background
    only rules out that a moved object is taken for a crop.
    """

    def __init__(self, pictures: Pictures, yardsticks: Ints | None) -> None:
        self._pictures, self._yardsticks = pictures, yardsticks

    def copies_among(self, pairs: Pairs) -> tuple[Pairs, Floats]:
        """The pairs that are copies, and how much each differs, from 0 to 1."""
        placements, alike = self._roughly(pairs)
        pairs, placements = pairs[alike], placements[alike]
        still, possible = self._against_the_set(pairs)
        pairs, placements, still = pairs[possible], placements[possible], still[possible]
        found = differences(self._pictures, pairs, placements)
        shot_again = pairs.alike_in(self._pictures.sizes_px) & (
            found.overhangs | (still & (found.movement > SLIGHT_MOVE))
        )
        copies = (found.worst <= 1) & ~shot_again
        return pairs[copies], found.worst[copies]

    def _roughly(self, pairs: Pairs) -> tuple[Floats, Mask]:
        placements, left = rough_placements(self._pictures, pairs)
        tiny = pairs.least(self._pictures.sizes_px) < _TINY_PX
        alike = left < np.where(tiny, _MOST_ROUGH_VARIANCE_LEFT_IF_TINY, _MOST_ROUGH_VARIANCE_LEFT)
        # A symmetrical part fits both ways round. The worse way's errors could hide a real difference.
        twice = np.flatnonzero((np.diff(pairs.first) == 0) & (np.diff(pairs.second) == 0))
        for this, other in ((twice, twice + 1), (twice + 1, twice)):
            alike[this] &= left[this] <= _CLEARLY_WORSE * left[other]
        return placements, alike

    def _against_the_set(self, pairs: Pairs) -> tuple[Mask, Mask]:
        """Which pairs have a still background, and which may be copies for all that."""
        possible = np.ones(len(pairs), bool)
        if self._yardsticks is None:
            return ~possible, possible
        pictures = self._pictures
        photos, places = np.unique([pairs.first, pairs.second], return_inverse=True)
        nearest = self._yardsticks[photos, 0]
        stills = still_shares(pictures.sketches, photos, nearest) > _LEAST_STILL_SHARE
        jitter = self._movement_to_match(Pairs(photos, nearest, np.zeros(len(photos), bool)))[places]
        still, crowded = stills[places[0]] | stills[places[1]], jitter.min(axis=0) < _MOST_JITTER
        one_size = pairs.alike_in(pictures.sizes_px)

        doubted = np.flatnonzero(crowded | (still & one_size))
        noise = noise_of(pictures.sketches, pairs[doubted], self._yardsticks[pairs.first[doubted]])
        noiseless = (noise.level < _LEAST_NOISE_LEVEL) & (jitter.min(axis=0)[doubted] > _MOST_SILENT_JITTER)
        # A texture that shifts between frames would pass for shared noise, so a shifted scene must be flat.
        shifted = crowded[doubted] & (jitter[0, doubted] > _NO_JITTER)
        readable = ~shifted | (noise.level > _LEAST_LEVEL_FOR_DETAIL * noise.detail)
        possible[doubted] = noiseless | (readable & (noise.shared > _LEAST_SHARED_NOISE))
        return still, possible

    def _movement_to_match(self, pairs: Pairs) -> Floats:
        """Infinite for a pair that does not match however it is moved."""
        placements, alike = self._roughly(pairs)
        found = differences(self._pictures, pairs[alike], placements[alike])
        movement = np.full(len(pairs), np.inf)
        movement[alike] = np.where(found.worst <= 1, found.movement, np.inf)
        return movement
