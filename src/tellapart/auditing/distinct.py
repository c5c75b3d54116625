"""A set with each picture counted once."""

from collections.abc import Sequence

import numpy as np

from tellapart.auditing.describing import finding_about
from tellapart.learning.partitions import members, repeats
from tellapart.records.arrays import Ints
from tellapart.records.examined import Examined
from tellapart.records.findings import Finding, Kind


class Distinct:
    """Copies that agree on their labels are judged as one, by the largest, and reported together."""

    def __init__(self, photos: Examined, classes: Sequence[str], copies: Ints) -> None:
        truth = photos.truth(classes)
        areas = np.array([facts.header.width_px * facts.header.height_px for facts in photos.facts])
        self.photos = photos
        self._copies = members(repeats(copies, truth))
        self.rows: Ints = np.array([rows[areas[rows].argmax()] for rows in self._copies])
        """The row in `photos` that stands for each picture. A `place` is an index into this."""
        self.truth = truth[self.rows]
        self.facts = [photos.facts[row] for row in self.rows]

    def finding(
        self, place: int, kind: Kind, reason: str, strength: float, suggested_label: str | None = None
    ) -> Finding:
        return finding_about(self.photos, self._copies[place], kind, reason, strength, suggested_label)
