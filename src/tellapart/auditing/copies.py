"""Which photos are copies of one picture."""

from collections.abc import Sequence

import numpy as np

from tellapart.learning.copies.originals import originals
from tellapart.learning.copies.pixels import Pictures
from tellapart.learning.neighbours import Directions
from tellapart.learning.partitions import firsts, numbered
from tellapart.networks.layout import meaning_columns, uses_dinov2
from tellapart.records.arrays import Ints
from tellapart.records.examined import Examined
from tellapart.records.pictures import sizes_of, sketches_of, swatches_of
from tellapart.records.samples import PhotoFacts


def find_copies(photos: Examined) -> Ints:
    """A partition in which copies share a number, from 0. Labels, names and order play no part."""
    if photos.relations:
        return numbered(photos.relations.pictures[content] for content in photos.hashes)
    if len(photos) < 2:
        return np.arange(len(photos))
    meanings = (
        Directions(photos.features, meaning_columns(photos.recipe)) if uses_dinov2(photos.recipe) else None
    )
    return copies_by_pixels(photos.facts, photos.hashes, meanings)


def copies_by_pixels(
    facts: Sequence[PhotoFacts], hashes: Sequence[str], meanings: Directions | None = None
) -> Ints:
    """Without `meanings`, which say where to look for them, more cropped copies are missed."""
    by_content = np.array(sorted(range(len(facts)), key=hashes.__getitem__))
    # Equal pixels are one picture however many there are, whatever else their files hold.
    same = numbered((facts[row].sketch, facts[row].swatch) for row in by_content)
    rows = by_content[firsts(same)]
    distinct = [facts[row] for row in rows]
    pictures = Pictures(
        sketches=sketches_of(distinct), swatches=swatches_of(distinct), sizes_px=sizes_of(distinct)
    )
    found = originals(pictures, meanings.of(slice(None))[rows] if meanings is not None else None)
    return numbered(found[same][np.argsort(by_content)].tolist())
