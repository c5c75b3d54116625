"""Whether two pictures are copies, given how alike the set's other photos are."""

import numpy as np

from tellapart.learning.copies_noise import noise_of, still_shares
from tellapart.learning.copies_pixels import SLIGHT_MOVE, Pairs, Pictures, differences, rough_placements
from tellapart.records.arrays import Floats, Ints, Mask

_MOST_ROUGH_VARIANCE_LEFT = 0.05
_MOST_ROUGH_VARIANCE_LEFT_IF_TINY = 0.15
_TINY_PX = 48
_MOST_JITTER = 0.035
_LEAST_STILL_SHARE = 0.6
_LEAST_STILL_SHARE_IF_CROWDED = 0.85
_LEAST_NOISE_LEVEL = 0.2
_LEAST_SHARED_NOISE = 0.12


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
        return placements, left < np.where(tiny, _MOST_ROUGH_VARIANCE_LEFT_IF_TINY, _MOST_ROUGH_VARIANCE_LEFT)

    def _against_the_set(self, pairs: Pairs) -> tuple[Mask, Mask]:
        """Which pairs have a still background, and which may be copies for all that."""
        possible = np.ones(len(pairs), bool)
        if self._yardsticks is None:
            return ~possible, possible
        pictures = self._pictures
        photos, places = np.unique([pairs.first, pairs.second], return_inverse=True)
        nearest = self._yardsticks[photos, 0]
        stillness = still_shares(pictures.sketches, photos, nearest)[places].max(axis=0)
        still = stillness > _LEAST_STILL_SHARE
        matched = self._match(Pairs(photos, nearest, np.zeros(len(photos), bool)))
        crowded = matched[places[0]] | matched[places[1]]
        one_size = pairs.alike_in(pictures.sizes_px)

        # Saving without loss changes nothing, so what differs between two such files is new noise.
        unsaved = (
            one_size & ~pairs.mirrored & pictures.lossless[pairs.first] & pictures.lossless[pairs.second]
        )
        possible[unsaved & (crowded | still)] = False
        doubted = np.flatnonzero(possible & (crowded | (still & one_size)))
        noise = noise_of(pictures.sketches, pairs[doubted], self._yardsticks[pairs.first[doubted]])
        noiseless = (noise.level < _LEAST_NOISE_LEVEL) & ~crowded[doubted]
        # A texture that shifts between frames would pass for shared noise.
        readable = ~crowded[doubted] | (stillness[doubted] > _LEAST_STILL_SHARE_IF_CROWDED)
        possible[doubted] = noiseless | (readable & (noise.shared > _LEAST_SHARED_NOISE))
        return still, possible

    def _match(self, pairs: Pairs) -> Mask:
        placements, alike = self._roughly(pairs)
        found = differences(self._pictures, pairs[alike], placements[alike])
        alike[alike] = (found.worst <= 1) & (found.movement < _MOST_JITTER)
        return alike
