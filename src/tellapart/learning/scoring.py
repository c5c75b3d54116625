"""Scores for either task, and their breakdown by a column."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from tellapart.learning.class_scores import score_classes
from tellapart.learning.decisions import chosen
from tellapart.learning.intervals import Dependence, balanced_weights, rate
from tellapart.learning.partitions import members, numbered
from tellapart.learning.tag_scores import score_tags
from tellapart.records.runs import Answers
from tellapart.records.samples import Task
from tellapart.records.scores import AnyScore, MeasuredOn, Slice

_NO_VALUE = "(none)"


def score(
    answers: Answers,
    dependence: Dependence,
    *,
    task: Task,
    classes: Sequence[str],
    accept_at: float,
    measured_on: MeasuredOn,
    slice_by: Mapping[str, Sequence[str | None]],
) -> AnyScore:
    """`slice_by` gives each photo's value for each column to break the score down by."""
    scorer = score_classes if task == "classes" else score_tags
    whole = scorer(answers, dependence, classes, accept_at, measured_on)
    right = (chosen(answers.probabilities, task) == answers.truth).all(1)
    labels = answers.truth.argmax(1) if task == "classes" else np.zeros(len(right), int)
    slices = []
    for by, values in slice_by.items():
        names = [value or _NO_VALUE for value in values]
        for rows in members(numbered(names)):
            part = rate(right[rows], dependence.subset(rows), balanced_weights(labels[rows]))
            slices.append(
                Slice(by=by, value=names[rows[0]], photos=len(rows), score=part.value, interval=part.interval)
            )
    return replace(whole, slices=tuple(slices), absent=tuple(compress(classes, answers.truth.sum(0) == 0)))
