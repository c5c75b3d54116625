"""What a model said of each held-out photo, and whether it was right."""

from dataclasses import dataclass

import numpy as np

from tellapart.learning.blocks import chunks
from tellapart.learning.decisions import chosen, confidence
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.runs import Answers
from tellapart.records.samples import Task


@dataclass(frozen=True, kw_only=True)
class Outcomes:
    """One entry a photo."""

    column: Ints
    """The class that it chose, or the tag that it got most wrong."""
    probability: Floats
    """Of that class or tag."""
    sureness: Floats
    """What `accept_at` is compared with."""
    right: Mask


def outcomes_of(answers: Answers, task: Task) -> Outcomes:
    rows = np.arange(len(answers.paths))
    column, sureness, right = np.zeros(len(rows), int), np.zeros(len(rows)), np.zeros(len(rows), bool)
    for chunk in chunks(len(rows)):
        probabilities, truth = answers.probabilities[chunk], answers.truth[chunk]
        wrong = chosen(probabilities, task) != truth
        ranked = probabilities if task == "classes" else np.abs(probabilities - truth) * wrong
        column[chunk], right[chunk] = ranked.argmax(axis=1), ~wrong.any(axis=1)
        sureness[chunk] = confidence(probabilities, task)
    return Outcomes(
        column=column, probability=answers.probabilities[rows, column], sureness=sureness, right=right
    )


def accuracy_by_share(outcomes: Outcomes, unfamiliar: Mask, points: int) -> tuple[Floats, Floats]:
    """The share accepted and its accuracy, as the bar is lowered. An unfamiliar photo is never accepted."""
    order = np.argsort(-outcomes.sureness, kind="stable")
    order = order[~unfamiliar[order]]
    # No threshold can separate photos that are equally sure.
    ends = np.flatnonzero(np.diff(outcomes.sureness[order], append=-1))
    if len(ends) > points:
        ends = ends[np.linspace(0, len(ends) - 1, points + 1).round().astype(int)[1:]]
    return (ends + 1) / len(unfamiliar), np.cumsum(outcomes.right[order])[ends] / (ends + 1)
