"""Photos that do not fit their label, or any label."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from tellapart.auditing.distinct import Distinct
from tellapart.auditing.verdicts import NO_TAGS
from tellapart.learning.disputes import disputed_classes, disputed_tags, second_opinion
from tellapart.learning.partitions import with_untagged
from tellapart.learning.strays import strays
from tellapart.networks.layout import emphasis, subject_columns
from tellapart.photos.names import quoted
from tellapart.records.arrays import Floats, Ints
from tellapart.records.examined import Examined
from tellapart.records.findings import Finding
from tellapart.wording import probability_text

_HELD_OUT = "A model that did not learn from this photo"


def suspect_classes(
    distinct: Distinct, classes: Sequence[str], probabilities: Floats, known: Ints
) -> Iterator[Finding]:
    labelled = np.flatnonzero(distinct.truth.any(axis=1))
    photos, truth, rows = distinct.photos, distinct.truth[labelled], distinct.rows[labelled]
    probabilities = second_opinion(
        probabilities[rows], photos.features.subset(rows), truth, emphasis(photos.recipe), known[rows]
    )
    labels = truth.argmax(axis=1)
    disputed, rivals, odds = disputed_classes(probabilities, labels)
    for place in np.flatnonzero(disputed).tolist():
        own, rival, given = labels[place], rivals[place], probabilities[place]
        reason = (
            f"{_HELD_OUT} gives '{classes[rival]}' {probability_text(given[rival])}, "
            f"and its label '{classes[own]}' {probability_text(given[own])}."
        )
        yield distinct.finding(
            labelled[place], "suspect_label", reason, 1 / (1 + odds[place]), classes[rival]
        )


def suspect_tags(distinct: Distinct, tags: Sequence[str], probabilities: Floats) -> Iterator[Finding]:
    disputed, support = disputed_tags(probabilities[distinct.rows], distinct.truth)
    for place in np.flatnonzero(disputed.any(axis=1)).tolist():
        carried = distinct.truth[place]
        changes = [
            f"{verb} {quoted(list(compress(tags, chosen)))}"
            for verb, chosen in (("add", disputed[place] & ~carried), ("remove", disputed[place] & carried))
            if chosen.any()
        ]
        own = distinct.photos.samples[distinct.rows[place]].labels
        # A tag that was too rare to learn stays as it is.
        suggested = list(compress(tags, carried ^ disputed[place]))
        suggested += [tag for tag in own if tag not in tags]
        sure = 1 - support[place, disputed[place]].min()
        reason = f"{_HELD_OUT} would {' and '.join(changes)}, and is {probability_text(sure)} sure."
        yield distinct.finding(place, "suspect_label", reason, sure, ";".join(suggested) or NO_TAGS)


def off_topic(distinct: Distinct) -> Iterator[Finding]:
    kinds = with_untagged(distinct.truth)
    stray, distances = strays(_subjects(distinct.photos.subset(distinct.rows)), kinds)
    reason = "It is unlike the photos of every label, so it may show something else altogether."
    for place in np.flatnonzero(stray).tolist():
        yield distinct.finding(place, "off_topic", reason, distances[place])


def _subjects(photos: Examined) -> Floats:
    """The last block's class token and mean patch, with an equal say, at unit length."""
    parts = photos.features.copy(subject_columns(photos.recipe)).reshape(len(photos), 2, -1)
    parts /= np.sqrt(2 * np.einsum("ijk,ijk->ij", parts, parts))[..., None] + 1e-9
    return parts.reshape(len(photos), -1)
