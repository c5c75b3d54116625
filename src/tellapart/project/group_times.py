"""Groups from the camera's clock: one day, or failing that one burst."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np

from tellapart.project.group_limits import LimitedGroups
from tellapart.records.arrays import Ints
from tellapart.records.samples import PhotoHeader

# The pauses that end a burst, longest first. A time-lapse is one endless burst until they are short.
_PAUSES_S = (120, 15, 2)
# More than this at one instant of 1 January is an unset clock. On another date it may be crops of
# one photo, or scans dated by the day, and those do belong together.
_MOST_PHOTOS_A_SECOND = 30

_Shot = tuple[datetime, int]


@dataclass(frozen=True, kw_only=True)
class TimeLinks:
    days: Ints
    bursts: Ints
    notes: tuple[str, ...]


def join_by_time(headers: Sequence[PhotoHeader], copies: Ints, groups: LimitedGroups) -> TimeLinks:
    """Joins each author's or camera's day in `groups`. What a day cannot hold is joined burst by burst."""
    days, bursts = np.arange(len(headers)), np.arange(len(headers))
    whole_days, unset = _days(headers, copies)
    refused = 0
    for shots in whole_days:
        # Only the crowded classes fall back, or one rare animal would undo a camera trap's whole day.
        rows = groups.joinable([row for _, row in shots])
        joined = set(rows) if rows and groups.try_join(rows) else set()
        days[list(joined)] = min(joined, default=0)
        left = [shot for shot in shots if shot[1] not in joined]
        refused += len(left)
        for burst in _join_bursts(left, _PAUSES_S, groups):
            bursts[burst] = burst[0]
    notes = []
    if refused:
        in_bursts = len(set(zip(bursts.tolist(), copies.tolist(), strict=True))) > len(set(bursts.tolist()))
        instead = "only shots taken moments apart stay together" if in_bursts else "their times are not used"
        notes.append(
            f"For {refused:,} photos, keeping a camera's whole day together would put most of a class "
            f"in one group, so {instead}. Photos from more days would give a safer score."
        )
    if unset:
        notes.append(f"{unset:,} photos have the time of a clock that was never set, so it is not used.")
    return TimeLinks(days=days, bursts=bursts, notes=tuple(notes))


def _days(headers: Sequence[PhotoHeader], copies: Ints) -> tuple[list[list[_Shot]], int]:
    """Each day's shots in order, and how many photos were left out for an unset clock."""
    moments: dict[tuple[str, datetime], list[int]] = defaultdict(list)
    for row, header in enumerate(headers):
        if header.taken_at:
            moments[header.author or header.camera or "", header.taken_at.replace(tzinfo=None)].append(row)
    days: dict[tuple[str, date], list[_Shot]] = defaultdict(list)
    unset = 0
    for (who, when), rows in sorted(moments.items()):
        if (when.month, when.day) == (1, 1) and len(set(copies[rows].tolist())) > _MOST_PHOTOS_A_SECOND:
            unset += len(rows)
        else:
            days[who, when.date()] += [(when, row) for row in rows]
    return list(days.values()), unset


def _join_bursts(shots: list[_Shot], pauses_s: Sequence[int], groups: LimitedGroups) -> Iterator[list[int]]:
    """The rows of each burst that `groups` accepts."""
    if not pauses_s:
        return
    start = 0
    for end in range(1, len(shots) + 1):
        if end == len(shots) or (shots[end][0] - shots[end - 1][0]).total_seconds() > pauses_s[0]:
            rows = [row for _, row in shots[start:end]]
            if groups.try_join(rows):
                yield rows
            else:
                yield from _join_bursts(shots[start:end], pauses_s[1:], groups)
            start = end
