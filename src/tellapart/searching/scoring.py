"""AP50, precision, recall and the counting error, with intervals over groups of pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tellapart.learning.intervals import Dependence, rate
from tellapart.records.arrays import Floats, Ints, Mask
from tellapart.records.scores import Interval, MeasuredOn, Rate
from tellapart.records.search import ClassSearchScore, SearchScore
from tellapart.searching.boxes import Detections, Marked, overlaps

_RECALL_STEPS = np.linspace(0, 1, 101)
_RESAMPLES = 1000


@dataclass(frozen=True, kw_only=True)
class Outcomes:
    """One class's detections in many pictures, the likeliest first."""

    probabilities: Floats
    right: Mask
    pictures: Ints
    boxes: Ints
    """[pictures]: how many there were to find."""

    @classmethod
    def of(cls, found: Sequence[Detections], marked: Sequence[Marked], label: int) -> "Outcomes":
        truths = [picture.subset(picture.labels == label) for picture in marked]
        judged = [
            _judge(detections.subset(detections.labels == label).likeliest_first(), truth)
            for detections, truth in zip(found, truths, strict=True)
        ]
        probabilities, right = (np.concatenate(column) for column in zip(*judged, strict=True))
        pictures = np.repeat(np.arange(len(judged)), [len(part) for part, _ in judged])
        order = np.argsort(-probabilities, kind="stable")
        return cls(
            probabilities=probabilities[order],
            right=right[order],
            pictures=pictures[order],
            boxes=np.array([len(truth.objects.boxes) for truth in truths]),
        )

    def passing(self, threshold: float) -> "Outcomes":
        kept = self.probabilities >= threshold
        return Outcomes(
            probabilities=self.probabilities[kept],
            right=self.right[kept],
            pictures=self.pictures[kept],
            boxes=self.boxes,
        )

    def per_picture(self, chosen: Mask | slice = slice(None)) -> Ints:
        return np.bincount(self.pictures[chosen], minlength=len(self.boxes))

    def average_precision(self, repeats: Ints | None = None) -> float:
        """As COCO computes it, with each picture counted `repeats` times. NaN with nothing to find."""
        repeats = np.ones(len(self.boxes), int) if repeats is None else repeats
        if not (boxes := repeats @ self.boxes):
            return np.nan
        hits = np.cumsum(repeats[self.pictures] * self.right)
        precision = hits / np.maximum(np.cumsum(repeats[self.pictures]), 1)
        envelope = np.append(np.maximum.accumulate(precision[::-1])[::-1], 0)
        return float(envelope[np.searchsorted(hits / boxes, _RECALL_STEPS)].mean())


def match(found: Floats, truth: Marked) -> tuple[Mask, Mask, Mask]:
    """Which of the found boxes are right, which are wrong, and which of the objects are missed.

    They are of one class, the likeliest first. Each in turn takes the free object that it overlaps most.
    """
    boxes = truth.objects.boxes
    free, right = np.ones(len(boxes), bool), np.zeros(len(found), bool)
    for index in range(len(found) if len(boxes) else 0):
        overlap = overlaps(found[index : index + 1], boxes)[0] * free
        if overlap.max() >= 0.5:
            right[index], free[overlap.argmax()] = True, False
    return right, ~right & ~truth.spares(found), free


def _judge(found: Detections, truth: Marked) -> tuple[Floats, Mask]:
    right, wrong, _ = match(found.boxes, truth)
    return found.probabilities[right | wrong], right[right | wrong]


def score_search(
    found: Sequence[Detections],
    marked: Sequence[Marked],
    *,
    classes: Sequence[str],
    thresholds: Floats,
    groups: Ints,
    measured_on: MeasuredOn,
) -> SearchScore | None:
    """`found` includes what is under the thresholds. A class with no box is left out. None if all are."""
    if not marked:
        return None
    every = {label: Outcomes.of(found, marked, label) for label in range(len(classes))}
    every = {label: outcomes for label, outcomes in every.items() if outcomes.boxes.any()}
    if not every:
        return None
    groups = np.unique(groups, return_inverse=True)[1]
    count = int(groups.max()) + 1
    repeats = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)[:, groups]
    passed = {label: outcomes.passing(thresholds[label]) for label, outcomes in every.items()}
    resampled = {
        label: np.array([outcomes.average_precision(row) for row in repeats])
        for label, outcomes in passed.items()
    }

    def figures(labels: Sequence[int]) -> tuple[float, Interval, "_Counting"]:
        value = float(np.mean([passed[label].average_precision() for label in labels]))
        counting = _Counting([passed[label] for label in labels], groups, repeats, measured_on)
        low, high = _middle(np.mean([resampled[label] for label in labels], 0), value)
        # Resampling shows no doubt about a perfect score, so the interval is at least that of a share.
        least = counting.interval_of_share(value)
        return value, (min(low, least[0]), max(high, least[1])), counting

    def of_class(label: int) -> ClassSearchScore:
        value, interval, counting = figures([label])
        return ClassSearchScore(
            label=classes[label],
            boxes=int(every[label].boxes.sum()),
            found=len(passed[label].right),
            threshold=float(thresholds[label]),
            ap50=value,
            ap50_interval=interval,
            ap50_without_threshold=every[label].average_precision(),
            **counting.fields(),
        )

    value, interval, counting = figures(list(every))
    return SearchScore(
        ap50=value,
        interval=interval,
        pictures=len(marked),
        groups=count,
        measured_on=measured_on,
        classes=tuple(map(of_class, every)),
        **counting.fields(),
    )


@dataclass(frozen=True)
class _Counting:
    """The figures that need only counts, over one class or several."""

    outcomes: Sequence[Outcomes]
    groups: Ints
    repeats: Ints
    measured_on: MeasuredOn

    def fields(self) -> dict[str, Any]:
        hits = np.sum([one.per_picture(one.right) for one in self.outcomes], 0)
        found = np.sum([one.per_picture() for one in self.outcomes], 0)
        errors = np.sum([abs(one.per_picture() - one.boxes) for one in self.outcomes], 0)
        recall = self._share(hits, self._boxes)
        precision = self._share(hits, found) if found.any() else None
        return {
            "precision": precision and precision.value,
            "precision_interval": precision and precision.interval,
            "recall": recall.value,
            "recall_interval": recall.interval,
            "count_error": float(errors.mean()),
            "count_error_interval": _middle(self.repeats @ errors / self.repeats.sum(1), errors.mean()),
        }

    def interval_of_share(self, value: float) -> Interval:
        boxes = int(self._boxes.sum())
        return rate(np.full(boxes, value), Dependence.none(boxes)).interval

    @property
    def _boxes(self) -> Ints:
        return np.asarray(np.sum([one.boxes for one in self.outcomes], 0))

    def _share(self, hits: Ints, totals: Ints) -> Rate:
        outcomes = np.concatenate([np.arange(total) < hit for hit, total in zip(hits, totals, strict=True)])
        groups = np.repeat(self.groups, totals)
        return rate(
            outcomes,
            Dependence(groups=groups, known=groups, cross_validated=self.measured_on == "validation"),
        )


def _middle(resampled: Floats, value: float) -> Interval:
    low, high = np.nanquantile(resampled, [0.025, 0.975])
    return float(min(low, value)), float(max(high, value))
