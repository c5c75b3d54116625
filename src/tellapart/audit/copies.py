"""Which photos are copies of one picture."""

from tellapart.learning.partitions import numbered
from tellapart.records.arrays import Ints
from tellapart.records.examined import Examined


def find_copies(photos: Examined) -> Ints:
    """A partition in which copies share a number."""
    return numbered(photos.hashes)
