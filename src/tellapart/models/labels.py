"""Which classes or tags have enough photos to be learned, and to be scored."""

from collections.abc import Sequence

import numpy as np

from tellapart.errors import DataError
from tellapart.learning.partitions import parts_per_class
from tellapart.models.development import Development
from tellapart.photos.names import quoted
from tellapart.records.arrays import Ints, Mask
from tellapart.records.runs import GroupRule
from tellapart.records.samples import Task


def learnable_labels(task: Task, labels: Sequence[str], truth: Mask, groups: Ints) -> tuple[Mask, list[str]]:
    """[labels], and a note that names those that are left out."""
    reasons = {"having no examples to learn from": ~truth.any(0)}
    if task == "tags":
        reasons["being on every photo"] = truth.all(0)
        spread = np.minimum(parts_per_class(truth, groups), parts_per_class(~truth, groups))
        reasons["having too few examples, which must come from two groups with the tag and two without"] = (
            spread == 1
        )
    notes = [
        f"Left out of the model, for {reason}: "
        f"{quoted([labels[column] for column in np.flatnonzero(mask).tolist()])}."
        for reason, mask in reasons.items()
        if mask.any()
    ]
    return ~np.any(list(reasons.values()), axis=0), notes


def check_two_classes(task: Task, classes: Sequence[str]) -> None:
    if task == "classes" and len(classes) < 2:
        raise DataError(
            f"There is only one class to learn from, {quoted(classes)}: add photos of at least one other, "
            "each class in a folder of its own."
        )


def check_scorable(development: Development, rules: Sequence[GroupRule] = ()) -> None:
    """Refuses a set on which no held-out score can be had."""
    classes = development.classes
    check_two_classes(development.task, classes)
    if not classes:
        raise DataError(
            "No tag can be learned: each needs photos from two groups with it and two without. Add "
            "more photos."
        )
    if development.task == "classes" and development.scorable.sum() < 2:
        lone = np.flatnonzero(~development.scorable)
        name, photos = classes[lone[0]], int(development.truth[:, lone[0]].sum())
        has = "only one photo" if photos == 1 else f"{photos:,} photos, all in one group"
        others = f" (as with {quoted([classes[column] for column in lone[1:]])})" if len(lone) > 1 else ""
        made = "; ".join(rule.description for rule in rules if rule.rule != "look_alikes")
        why = f" The groups here are: {made}." if made and photos > 1 else ""
        raise DataError(
            f"'{name}' has {has}{others}, so none can be held out to score the model: "
            f"add photos of it from another day, place or object.{why}"
        )
