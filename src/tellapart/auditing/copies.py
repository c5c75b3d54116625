"""Which photos are copies of one picture."""

import numpy as np

from tellapart.learning.copies.originals import originals
from tellapart.learning.copies.pixels import Pictures
from tellapart.learning.neighbours import Directions
from tellapart.learning.partitions import firsts, numbered
from tellapart.networks.layout import meaning_columns
from tellapart.records.arrays import Ints
from tellapart.records.examined import Examined
from tellapart.records.pictures import sizes_of, sketches_of, swatches_of


def find_copies(photos: Examined) -> Ints:
    """A partition in which copies share a number, from 0. Labels, names and order play no part."""
    if len(photos) < 2:
        return np.arange(len(photos))
    by_content = np.array(sorted(range(len(photos)), key=photos.hashes.__getitem__))
    # Equal pixels are one picture however many there are, whatever else their files hold.
    same = numbered((photos.facts[row].sketch, photos.facts[row].swatch) for row in by_content)
    distinct = photos.subset(by_content[firsts(same)])
    pictures = Pictures(
        sketches=sketches_of(distinct.facts),
        swatches=swatches_of(distinct.facts),
        sizes_px=sizes_of(distinct.facts),
    )
    meanings = Directions(distinct.features, meaning_columns(photos.recipe)).of(slice(None))
    return numbered(originals(pictures, meanings)[same][np.argsort(by_content)].tolist())
