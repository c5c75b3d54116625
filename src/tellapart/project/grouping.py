"""Which photos must stay together: the rules, in the order in which they are trusted."""

from collections.abc import Hashable, Sequence
from typing import Literal

import numpy as np

from tellapart.learning.exposures import colours_agree, exposure_pairs
from tellapart.learning.lookalikes import look_alike_pairs
from tellapart.learning.partitions import join, numbered
from tellapart.networks.layout import appearance_columns, texture_columns, uses_dinov2
from tellapart.photos.names import quoted
from tellapart.project.attributes import values_by
from tellapart.project.group_limits import LimitedGroups
from tellapart.project.group_times import join_by_time
from tellapart.records.arrays import Ints, Mask
from tellapart.records.examined import Examined, Relations
from tellapart.records.groups import Grouping
from tellapart.records.pictures import swatches_of
from tellapart.records.runs import GroupRule
from tellapart.records.samples import SKETCH_SIDE_PX, PhotoHeader, Sample

_RuleName = Literal["given", "copies", "exposures", "day", "burst", "look_alikes"]


def find_groups(
    photos: Examined, truth: Mask, copies: Ints, group_by: Sequence[str], *, look_alikes: bool = True
) -> Grouping:
    """Groups for `photos`, whose labels are `truth` [photos, classes] and whose `copies` share a number.

    The links "given", "copies" and "exposures" do not depend on the labels. The other rules read
    them only to refuse a group that would hold most of a class.
    """
    copies = numbered(copies.tolist())
    distinct = _one_of_each(copies, photos.hashes)
    values, notes = given_groups(photos.samples, photos.headers, group_by)
    given, pictures = numbered(values), photos.subset(distinct)
    sure_pairs, likely_pairs = _exposure_pairs(pictures, [values[row] for row in distinct])
    exposures = _exposures(distinct[sure_pairs], copies, join(given, copies))

    growing = LimitedGroups(join(given, copies, exposures), copies, truth)
    times = join_by_time(photos.headers, copies, growing)
    known = growing.partition()
    if look_alikes and uses_dinov2(photos.recipe):
        # Likely exposures go first: clustering would put a stray one with other objects in its light.
        for pair in distinct[likely_pairs].tolist():
            growing.try_join(pair)
        columns, so_far = appearance_columns(photos.recipe), growing.partition()[distinct]
        for pair in distinct[look_alike_pairs(pictures.features, columns, so_far)].tolist():
            growing.try_join(pair)
    groups = growing.partition()

    shared = f"the same {quoted(group_by)}" if group_by else "the same group in the source"
    made = [
        (_rule("given", shared, given, np.arange(len(photos))), given),
        (_rule("copies", "copies of one picture", copies, np.arange(len(photos))), copies),
        (_rule("exposures", "one object at several exposures", exposures, copies), exposures),
        (_rule("day", "one author or camera on one day", times.days, copies), times.days),
        (_rule("burst", "one burst of shots", times.bursts, copies), times.bursts),
    ]
    rules = [rule for rule, _ in made] + [_rule("look_alikes", "shots that look alike", groups, known)]
    return Grouping(
        links={rule.rule: link for rule, link in made if rule.groups or rule.rule == "copies"},
        known=known,
        groups=groups,
        rules=tuple(rule for rule in rules if rule.groups),
        notes=(*notes, *times.notes),
    )


def _one_of_each(copies: Ints, hashes: Sequence[str]) -> Ints:
    """A row for each distinct picture. Content alone picks and orders them, so names and order cannot."""
    by_content = np.array(sorted(range(len(hashes)), key=hashes.__getitem__), int)
    return by_content[np.sort(np.unique(copies[by_content], return_index=True)[1])]


def given_groups(
    samples: Sequence[Sample], headers: Sequence[PhotoHeader], group_by: Sequence[str]
) -> tuple[Sequence[Hashable], list[str]]:
    """Each photo's group as the user gives it, or None, and notes on those that have none."""
    columns = [values_by(samples, headers, key) for key in group_by] or [[sample.group for sample in samples]]
    values = [None if None in row else row for row in zip(*columns, strict=True)]
    notes = []
    for key, column in zip(group_by or ["group"], columns, strict=True):
        if (missing := column.count(None)) and (group_by or any(column)):
            notes.append(
                f"{missing:,} of {len(samples):,} photos {'has' if missing == 1 else 'have'} no value for "
                f"{quoted([key])}, so only the other rules can group {'it' if missing == 1 else 'them'}."
            )
    return values, notes


def _exposure_pairs(photos: Examined, given: Sequence[Hashable]) -> list[Ints]:
    """The sure pairs and the likely ones. It takes the default model's features to find them."""
    if not uses_dinov2(photos.recipe):
        return [np.empty((0, 2), int)] * 2
    days = [header.taken_at and header.taken_at.date() for header in photos.headers]

    # Parts from one mould match in detail too, and a few false pairs would chain whole days together.
    def possible(pairs: Ints) -> Ints:
        told_apart = [
            any(None not in (v[first], v[second]) and v[first] != v[second] for v in (given, days))
            for first, second in pairs.tolist()
        ]
        first, second = (swatches_of([photos.facts[row] for row in rows]) for rows in pairs.T)
        return pairs.compress(colours_agree(first, second) & ~np.array(told_apart, bool), axis=0)

    return list(map(possible, _matching_pairs(photos)))


def _matching_pairs(photos: Examined) -> Sequence[Ints]:
    if relations := photos.relations:
        pictures = [relations.pictures[content] for content in photos.hashes]
        for searched, *found in relations.exposures:
            if searched[pictures].all():
                row_of = np.full(len(searched), -1)
                row_of[pictures] = np.arange(len(pictures))
                return [row_of[pairs][(row_of[pairs] >= 0).all(1)] for pairs in found]
    sketches = [np.frombuffer(facts.sketch, np.uint8).reshape(-1, SKETCH_SIDE_PX) for facts in photos.facts]
    return exposure_pairs(sketches, photos.features, texture_columns(photos.recipe))


def relations_among(photos: Examined, copies: Ints, sides: Sequence[Mask]) -> Relations:
    """Each side is searched by itself too, so that no test photo has a say in the training groups."""
    exposures = []
    for side in (*sides, np.ones(len(photos), bool)):
        some, numbers = photos.subset(side), copies[side]
        distinct = _one_of_each(numbers, some.hashes)
        sure, likely = (numbers[distinct][pairs] for pairs in _matching_pairs(some.subset(distinct)))
        exposures.append((np.isin(np.arange(len(photos)), numbers), sure, likely))
    return Relations(
        pictures=dict(zip(photos.hashes, copies.tolist(), strict=True)), exposures=tuple(exposures)
    )


def _exposures(pairs: Ints, copies: Ints, certain: Ints) -> Ints:
    """Joins `pairs`, except where that would tie most of the set's `certain` groups together."""
    together, alone = LimitedGroups(certain, copies), LimitedGroups(copies, copies)
    for pair in pairs.tolist():
        if together.try_join(pair):
            alone.try_join(pair)
    return alone.partition()


def _rule(name: _RuleName, description: str, link: Ints, finer: Ints) -> GroupRule:
    """Counts the parts of `link` that hold more than one part of `finer`."""
    parts = np.unique(link * len(link) + finer) // max(len(link), 1)
    made = np.bincount(parts) > 1
    return GroupRule(rule=name, description=description, groups=int(made.sum()), photos=int(made[link].sum()))
