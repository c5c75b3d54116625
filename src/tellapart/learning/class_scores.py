"""Scores for a model that gives each photo one class."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tellapart.learning import trust
from tellapart.learning.blocks import chunks
from tellapart.learning.intervals import Dependence, balanced_weights, rate
from tellapart.learning.partitions import members
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.runs import Answers
from tellapart.records.scores import ClassScore, Confusion, MeasuredOn, Rate, Score

_TOP_K = (1, 2, 3, 5)


def balanced_accuracy(scores: Floats, truth: Mask, dependence: Dependence) -> Rate:
    """The mean recall of the classes that are present."""
    labels = truth.argmax(1)
    return rate(scores.argmax(1) == labels, dependence, balanced_weights(labels))


def ranks(probabilities: Floats, labels: Ints) -> Ints:
    """[photos]: where each label stands, from 1. A tie goes to the earlier class, as the answer does."""
    own, places = probabilities[np.arange(len(labels)), labels][:, None], np.empty(len(labels), int)
    for chunk in chunks(len(labels)):
        some, earlier = probabilities[chunk], np.arange(probabilities.shape[1]) < labels[chunk, None]
        places[chunk] = 1 + (some > own[chunk]).sum(1) + ((some == own[chunk]) & earlier).sum(1)
    return places


def score_classes(
    answers: Answers,
    dependence: Dependence,
    classes: Sequence[str],
    accept_at: float,
    measured_on: MeasuredOn,
) -> Score:
    probabilities = answers.probabilities
    labels, predicted, confidence = answers.truth.argmax(1), probabilities.argmax(1), probabilities.max(1)
    right, places, sizes = labels == predicted, ranks(probabilities, labels), np.bincount(labels)
    balanced, plain = balanced_accuracy(probabilities, answers.truth, dependence), rate(right, dependence)
    bins = trust.reliability(confidence, right)
    cells = Counter(zip(labels.tolist(), predicted.tolist(), strict=True))
    return Score(
        balanced_accuracy=balanced.value,
        interval=balanced.interval,
        accuracy=plain.value,
        accuracy_interval=plain.interval,
        baseline_accuracy=float(sizes.max() / len(labels)),
        baseline_balanced_accuracy=1 / int(np.count_nonzero(sizes)),
        top_k_accuracy={k: float((places <= k).mean()) for k in _TOP_K if k < len(classes)},
        log_loss=trust.log_loss(probabilities[answers.truth]),
        calibration_error=trust.calibration_error(bins),
        photos=len(labels),
        groups=len(np.unique(dependence.groups)),
        measured_on=measured_on,
        classes=tuple(
            _class_score(classes[labels[rows[0]]], rows, predicted == labels[rows[0]], right, dependence)
            for rows in members(labels)
        ),
        confusion=tuple(
            Confusion(label=classes[label], predicted=classes[answer], photos=photos)
            for (label, answer), photos in sorted(cells.items())
        ),
        reliability=bins,
        acceptance=trust.acceptance(confidence, answers.unfamiliar, right, dependence, accept_at),
    )


def _class_score(label: str, rows: Ints, answered: Mask, right: Mask, dependence: Dependence) -> ClassScore:
    recall = rate(right[rows], dependence.subset(rows))
    precision = rate(right[answered], dependence.subset(answered)) if answered.any() else None
    return ClassScore(
        label=label,
        photos=len(rows),
        groups=len(np.unique(dependence.groups[rows])),
        recall=recall.value,
        recall_interval=recall.interval,
        precision=precision.value if precision else None,
        precision_interval=precision.interval if precision else None,
    )
