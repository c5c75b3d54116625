"""From a model's outputs for one photo to a prediction record."""

from collections.abc import Sequence

import numpy as np

from tellapart.errors import SettingError
from tellapart.learning.decisions import chosen, confidence
from tellapart.models.metadata import STATUSES, Metadata
from tellapart.records.arrays import Floats
from tellapart.records.predictions import TAG_SEPARATOR, Other, Prediction, Ranked

TOP_SHOWN = 5
_DECIMALS = 6  # About all that float32 holds.


def labels_kept(top: int | None) -> int:
    if top is not None and top < 1:
        raise SettingError(f"--top is {top}: give 1 or more.")
    return top or TOP_SHOWN


def prediction_from(
    probabilities: Floats,
    status: int,
    metadata: Metadata,
    *,
    path: str | None,
    top: int,
    truth: Sequence[int] = (),
) -> Prediction:
    classes, task = metadata.classes, metadata.task
    values = probabilities.astype(float).round(_DECIMALS).tolist()
    order = np.argsort(-probabilities, kind="stable").tolist()
    labels = tuple(classes[column] for column in np.flatnonzero(chosen(probabilities[None], task)))

    def ranked(column: int) -> Ranked:
        return Ranked(label=classes[column], probability=values[column], rank=order.index(column) + 1)

    rest = order[top:]
    other = Other(labels=len(rest), probability=round(float(probabilities[rest].sum()), _DECIMALS))
    return Prediction(
        path=path,
        label=TAG_SEPARATOR.join(labels),
        probability=round(float(confidence(probabilities[None], task)[0]), _DECIMALS),
        status=STATUSES[status],
        labels=labels,
        top=tuple(map(ranked, order[:top])),
        other=other if task == "classes" else None,
        probabilities=dict(zip(classes, values, strict=True)),
        truth=tuple(map(ranked, truth)),
    )
