"""Scores for a model that answers yes or no for each tag. Tags that no photo carries are not scored."""

from collections.abc import Sequence

import numpy as np

from tellapart.learning import trust
from tellapart.learning.decisions import chosen, confidence
from tellapart.learning.intervals import Dependence, rate
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.runs import Answers
from tellapart.records.scores import MeasuredOn, Rate, TagScore, TagsScore


def mean_average_precision(scores: Floats, truth: Mask, dependence: Dependence) -> Rate:
    """A tag's average precision is the mean, over its photos, of the precision down to that photo."""
    return _mean_over_tags(precisions_at_tags(scores, truth), truth.astype(np.int8), dependence)


def precisions_at_tags(scores: Floats, truth: Mask) -> Floats:
    """[photos, tags], and zero where a photo lacks the tag."""
    precisions = np.zeros(truth.shape, np.float32)
    for tag in range(truth.shape[1]):
        tagged = scores[truth[:, tag], tag]
        at_least_as_high = len(scores) - np.searchsorted(np.sort(scores[:, tag]), tagged)
        precisions[truth[:, tag], tag] = (
            len(tagged) - np.searchsorted(np.sort(tagged), tagged)
        ) / at_least_as_high
    return precisions


def mean_f1(answered: Mask, truth: Mask, dependence: Dependence) -> Rate:
    """F1 is the share of hits among hits, misses and false alarms, with each hit counted twice."""
    counts = (answered.astype(np.int8) + truth) * truth.any(0)
    return _mean_over_tags(answered & truth, counts, dependence)


def _mean_over_tags(outcomes: Floats | Mask, counts: Ints, dependence: Dependence) -> Rate:
    rows, tags = np.nonzero(counts)
    return rate(outcomes[rows, tags], dependence.subset(rows), counts[rows, tags] / counts.sum(0)[tags])


def score_tags(
    answers: Answers, dependence: Dependence, tags: Sequence[str], accept_at: float, measured_on: MeasuredOn
) -> TagsScore:
    probabilities, truth = answers.probabilities, answers.truth
    answered, present = chosen(probabilities, "tags"), np.flatnonzero(truth.any(0)).tolist()
    right = (answered == truth).all(1)
    precision, f1 = (
        mean_average_precision(probabilities, truth, dependence),
        mean_f1(answered, truth, dependence),
    )
    all_right, bins = rate(right, dependence), trust.reliability(probabilities.ravel(), truth.ravel())
    return TagsScore(
        mean_average_precision=precision.value,
        interval=precision.interval,
        baseline_mean_average_precision=float(truth[:, present].mean()),
        mean_f1=f1.value,
        mean_f1_interval=f1.interval,
        accuracy=all_right.value,
        accuracy_interval=all_right.interval,
        log_loss=trust.log_loss(np.where(truth, probabilities, 1 - probabilities)),
        calibration_error=trust.calibration_error(bins),
        photos=len(truth),
        groups=len(np.unique(dependence.groups)),
        measured_on=measured_on,
        tags=tuple(_tag_score(tags[t], probabilities[:, [t]], truth[:, [t]], dependence) for t in present),
        reliability=bins,
        acceptance=trust.acceptance(
            confidence(probabilities, "tags"), answers.unfamiliar, right, dependence, accept_at
        ),
    )


def _tag_score(label: str, probabilities: Floats, truth: Mask, dependence: Dependence) -> TagScore:
    answered = chosen(probabilities, "tags")
    precision, f1 = (
        mean_average_precision(probabilities, truth, dependence),
        mean_f1(answered, truth, dependence),
    )
    return TagScore(
        label=label,
        photos=int(truth.sum()),
        average_precision=precision.value,
        average_precision_interval=precision.interval,
        baseline_average_precision=float(truth.mean()),
        f1=f1.value,
        f1_interval=f1.interval,
        recall=float(answered[truth].mean()),
        precision=float(truth[answered].mean()) if answered.any() else None,
    )
