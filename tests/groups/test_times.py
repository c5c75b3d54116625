from datetime import datetime, timedelta

import numpy as np
from groups.drawn_sets import examined, grouped, largest_share, parts, with_headers, with_samples

ROWS = np.arange(48)
NOON = datetime(2024, 5, 6, 12)
DAY_S = 86_400


def timed(seconds, labels="ab" * 24, start=NOON):
    times = [start + timedelta(seconds=int(second)) for second in seconds]
    return with_headers(examined(labels), taken_at=times, camera=["X1"] * len(times))


def test_a_cameras_day_is_a_group():
    photos = with_headers(timed(ROWS // 12 * DAY_S + ROWS * 300), camera=["X1", "X2"] * 24)
    grouping = grouped(photos)
    assert parts(grouping.known) == parts(ROWS // 12 * 2 + ROWS % 2)
    assert [(rule.rule, rule.groups, rule.photos) for rule in grouping.rules] == [("day", 8, 48)]
    assert not grouping.notes


def test_an_authors_day_spans_cameras():
    photos = with_headers(timed(ROWS), camera=[str(r) for r in ROWS], author=[str(r // 8) for r in ROWS])
    assert parts(grouped(photos).known) == parts(ROWS // 8)


def test_a_single_day_falls_back_to_bursts_and_says_so():
    grouping = grouped(timed(ROWS // 4 * 600 + ROWS % 4 * 5))
    assert parts(grouping.known) == parts(grouping.links["burst"]) == parts(ROWS // 4)
    assert "day" not in grouping.links
    assert "moments apart" in grouping.notes[0]


def test_a_rare_class_does_not_undo_the_day_of_the_others():
    grouping = grouped(timed(ROWS // 12 * DAY_S + ROWS * 300, "cc" + "ab" * 23))
    assert parts(grouping.known[2:]) == parts(ROWS[2:] // 12)
    assert grouping.known[0] != grouping.known[1]


def test_an_endless_burst_is_not_one_group():
    grouping = grouped(timed(ROWS))
    assert len(parts(grouping.known)) == 48
    assert "not used" in grouping.notes[0]


def test_an_unset_clock_joins_nothing():
    photos = timed([0] * 40 + [DAY_S * row for row in range(1, 61)], "ab" * 50, datetime(2000, 1, 1))
    grouping = grouped(photos)
    assert len(parts(grouping.known)) == 100
    assert "40 photos" in grouping.notes[0]


def test_days_do_not_chain_the_users_groups_into_one():
    photos = with_samples(timed((ROWS + 2) // 4 * DAY_S), group=[str(row // 4) for row in ROWS])
    grouping = grouped(photos)
    assert largest_share(photos, grouping.groups) <= 0.5
    assert all(len(set(grouping.known[rows])) == 1 for rows in parts(ROWS // 4))
