"""The next questions: what would teach the model most, what a batch leaves in doubt, and random photos."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest

import numpy as np

from tellapart.errors import DataError
from tellapart.learning.asking import RANDOM_EVERY
from tellapart.project.ledger import Asked
from tellapart.records.arrays import Mask
from tellapart.workflows.studio.batches import Check, batch_numbered
from tellapart.workflows.studio.lists import cards_of
from tellapart.workflows.studio.standing import Standing
from tellapart.workflows.studio.views import Questions

_AT_A_TIME = 5

_Question = tuple[int, Asked]


def questions_of(standing: Standing, queue: str, held: Sequence[str]) -> Questions:
    """`queue` is `learn`, `random`, `batch:N` or `check:N`. The page still has the ids in `held` to ask."""
    kind, _, argument = queue.partition(":")
    known = standing.catalogue.row_of
    coming = [known[photo_id] for photo_id in held if photo_id in known and standing.open[known[photo_id]]]
    free = standing.open.copy()
    free[coming] = False
    position = len(coming) + sum(label.asked != "hand" for label in standing.first_labels.values())

    left = int(standing.open.sum())
    if kind == "random":
        questions = _drawn(standing, free)
    elif kind == "learn":
        questions = _with_random(_instructive(standing, free, coming), _drawn(standing, free), position)
    elif kind == "batch":
        check = Check(standing, batch_numbered(standing, argument))
        free &= np.isin(np.arange(len(free)), check.rows)
        questions = _with_random(_taken(_alternating(check), free), _drawn(standing, free), position)
        left = check.questions
    elif kind == "check":
        check = Check(standing, batch_numbered(standing, argument))
        questions, left = _taken(((row, "check") for row in check.unchecked), free), len(check.unchecked)
    else:
        raise DataError("There is no such queue: choose another.")
    cards = [cards_of(standing, [row], asked)[0] for row, asked in islice(questions, _AT_A_TIME)]
    return Questions(cards=cards, left=left)


def _taken(questions: Iterable[_Question], free: Mask) -> Iterator[_Question]:
    """Marks each photo as it goes, so that none is asked about twice."""
    for row, asked in questions:
        if free[row]:
            free[row] = False
            yield row, asked


def _drawn(standing: Standing, free: Mask) -> Iterator[_Question]:
    """The only way in which a sealed photo comes up."""
    order = standing.catalogue.draw_order
    return _taken(((int(row), "random") for row in order[free[order]]), free)


def _instructive(standing: Standing, free: Mask, coming: list[int]) -> Iterator[_Question]:
    training = standing.history.training
    asked = np.array([row for row in coming if training[row]], int)
    chosen = standing.guide.choose(
        standing.catalogue.points, np.flatnonzero(free & training), asked, _AT_A_TIME
    )
    yield from _taken(((row, "doubt") for row in chosen), free)
    yield from _drawn(standing, free)


def _alternating(check: Check) -> Iterator[_Question]:
    for doubted, due in zip_longest(check.doubted, check.due):
        if doubted is not None:
            yield doubted, "doubt"
        if due is not None:
            yield due, "check"


def _with_random(
    chosen: Iterator[_Question], drawn: Iterator[_Question], position: int
) -> Iterator[_Question]:
    """`position` questions have gone before. It ends when `chosen` does."""
    for question in chosen:
        if (position + 1) % RANDOM_EVERY == 0:
            yield from islice(drawn, 1)
            position += 1
        yield question
        position += 1
