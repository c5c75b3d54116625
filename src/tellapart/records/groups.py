"""Which photos must stay on one side of every split."""

from collections.abc import Mapping
from dataclasses import dataclass

from tellapart.records.arrays import Ints
from tellapart.records.runs import GroupRule


@dataclass(frozen=True, kw_only=True)
class Grouping:
    """Each array has one entry a photo, and photos with the same entry belong together."""

    links: Mapping[str, Ints]
    """What each rule behind `known` joins by itself, by `GroupRule.rule`. "copies" is always there."""
    known: Ints
    """All the links joined, numbered from 0 without gaps."""
    groups: Ints
    """Known groups joined further by look-alikes, numbered from 0 without gaps."""
    rules: tuple[GroupRule, ...]
    notes: tuple[str, ...]
