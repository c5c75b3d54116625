"""From which probability to report an object, as held-out answers decide it."""

from collections.abc import Mapping, Sequence

import numpy as np

from tellapart.records.arrays import Floats, Mask
from tellapart.searching.boxes import Detections, Marked
from tellapart.searching.scoring import Outcomes

_CHOICES = np.arange(10, 100) / 100
_MISS_COSTS = 4
_NEARLY_AS_GOOD = 0.05


def best_threshold(outcomes: Outcomes, recall: float | None = None, *, exact: bool = False) -> float:
    """One that makes about the fewest mistakes, or a lower one if that is needed to reach `recall`.

    A miss counts as four false alarms, since a false alarm is there to be seen and a miss is not.
    Of those that do about as well, the fast search takes a low one. An exact one takes a high one:
    it is tried on fewer pictures, which show few of the half-seen objects that will fool it.
    """
    passes = outcomes.probabilities >= _CHOICES[:, None]
    hits, boxes = (passes & outcomes.right).sum(1), outcomes.boxes.sum()
    costs = (passes & ~outcomes.right).sum(1) - _MISS_COSTS * hits
    good = _CHOICES[costs <= costs.min() + _NEARLY_AS_GOOD * boxes]
    reaching = _CHOICES[hits >= (recall or 0) * boxes].max(initial=_CHOICES[0])
    return float(min(good[len(good) * (3 if exact else 1) // 4], reaching))


def thresholds_from_pictures(
    found: Sequence[Detections],
    marked: Sequence[Marked],
    otherwise: Floats,
    recalls: Mapping[int, float],
    *,
    exact: bool,
) -> Floats:
    """[classes]. One with no held-out box gets its entry in `otherwise`."""
    thresholds = otherwise.copy()
    for label in {int(label) for picture in marked for label in picture.objects.labels}:
        thresholds[label] = best_threshold(Outcomes.of(found, marked, label), recalls.get(label), exact=exact)
    return thresholds


def thresholds_from_crops(probabilities: Floats, truth: Mask, recalls: Mapping[int, float]) -> Floats:
    """For all but the last column, which is `no-target`.

    A picture has far more empty windows than a set has empty crops, so none is under a half.
    """

    def of(label: int) -> float:
        outcomes = Outcomes(
            probabilities=probabilities[:, label],
            right=truth[:, label],
            pictures=np.zeros(len(truth), int),
            boxes=truth[:, label].sum(keepdims=True),
        )
        return max(best_threshold(outcomes, recalls.get(label), exact=True), 0.5)

    return np.array([of(label) for label in range(truth.shape[1] - 1)])
