"""Moving a class's threshold until it misses few enough photos."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from tellapart.errors import SettingError
from tellapart.learning.calibration import probabilities_of
from tellapart.learning.decisions import chosen
from tellapart.learning.intervals import Dependence, rate
from tellapart.records.arrays import Floats, Mask
from tellapart.records.samples import Task
from tellapart.records.scores import Catch

_ROUNDS = 20
_CLEAR_OF_A_TIE = 1e-3


def fit_leans(logits: Floats, truth: Mask, task: Task, targets: Mapping[int, float]) -> Floats:
    """[classes]: the least to add to held-out logits for each target class to reach its recall."""
    leans = np.zeros(logits.shape[1], np.float32)
    for _ in range(_ROUNDS):  # Leaning towards one class can take photos from another.
        moved = False
        for column, target in targets.items():
            own = logits[truth[:, column]] + leans
            rivals = np.delete(own, column, axis=1).max(1) if task == "classes" else 0
            shortfalls = np.sort(rivals - own[:, column])
            # A new photo is as likely to fall in any of the n + 1 gaps between these n.
            caught = min(math.ceil(round(target * (len(own) + 1), 9)), len(own))
            if shortfalls[caught - 1] >= 0:
                leans[column] += shortfalls[caught - 1] + _CLEAR_OF_A_TIE
                moved = True
        if not moved:
            return leans
    raise SettingError(
        "The --catch recalls cannot all be reached, since those classes are mistaken for each other: "
        "lower one, or catch only one."
    )


def leans_of(by_label: Mapping[str, float], classes: Sequence[str]) -> Floats:
    return np.array([by_label.get(label, 0) for label in classes], np.float32)


def describe_catches(
    logits: Floats,
    leans: Floats,
    truth: Mask,
    dependence: Dependence,
    task: Task,
    classes: Sequence[str],
    targets: Mapping[int, float],
) -> tuple[Catch, ...]:
    """For the targets that these photos can test: some must have the label, and some not."""
    targets = {column: recall for column, recall in targets.items() if 0 < truth[:, column].mean() < 1}
    if not targets:
        return ()
    before, after = (chosen(probabilities_of(x, task), task) for x in (logits, logits + leans))
    catches = []
    for column, target in targets.items():
        own = truth[:, column]
        # With fewer, a model that is just under the target catches them all more than 5% of the time.
        needed = math.ceil(math.log(0.05) / math.log(min(target, 0.999)))
        catches.append(
            Catch(
                label=classes[column],
                target_recall=target,
                lean=float(leans[column]),
                recall=rate(after[own, column], dependence.subset(own)),
                false_alarms=rate(after[~own, column], dependence.subset(~own)),
                false_alarms_before=rate(before[~own, column], dependence.subset(~own)),
                photos_needed=needed,
                enough_examples=target < 1 and len(np.unique(dependence.known[own])) >= needed,
            )
        )
    return tuple(catches)
