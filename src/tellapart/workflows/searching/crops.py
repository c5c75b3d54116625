"""Crops as the photos of an ordinary run. Each has the side and the group of its picture."""

from dataclasses import dataclass, replace

import numpy as np

from tellapart.learning.partitions import numbered
from tellapart.models.development import Development
from tellapart.photos.reading import crop_hash, forget_pictures
from tellapart.project.sides import Sides
from tellapart.records.arrays import Ints
from tellapart.records.groups import Grouping
from tellapart.records.samples import Sample
from tellapart.records.search import NO_TARGET
from tellapart.searching.boxes import edges_of
from tellapart.searching.cutting import BACKGROUND, Crops
from tellapart.workflows.correcting import Corrections
from tellapart.workflows.examining import Examiner
from tellapart.workflows.preparing import Prepared, SplitPhotos
from tellapart.workflows.searching.pictures import Boxed


@dataclass(frozen=True, kw_only=True)
class Crop:
    sample: Sample
    content: str
    group: int
    is_test: bool


def crops_of(pictures: Boxed, cut: Crops, *, is_test: bool = False) -> list[Crop]:
    crops = []
    for row, box, label in zip(cut.pictures.tolist(), cut.boxes, cut.labels.tolist(), strict=True):
        whole, edges = pictures.photos.samples[row], edges_of(box)
        labels = (NO_TARGET if label == BACKGROUND else pictures.classes[label],)
        sample = replace(whole, crop=edges, labels=labels, boxes=None, group=whole.group or whole.locator)
        content = crop_hash(pictures.photos.hashes[row], edges)
        crops.append(Crop(sample=sample, content=content, group=int(pictures.groups[row]), is_test=is_test))
    return crops


def prepare_crops(
    crops: list[Crop], classes: tuple[str, ...], whole: Prepared, examiner: Examiner
) -> Prepared:
    """`whole` is of the pictures. They alone are audited and grouped: plain background looks alike in
    all of them, and would tie them into one group."""
    by_content = {crop.content: crop for crop in reversed(crops)}
    # In the order of their pictures, so that each is decoded once.
    listed = sorted(by_content.values(), key=lambda crop: (crop.sample.locator, crop.content))
    try:
        photos, lost = examiner.examine([crop.sample for crop in listed], [crop.content for crop in listed])
    finally:
        forget_pictures()
    test = np.array([by_content[content].is_test for content in photos.hashes])
    training, labels = photos.subset(~test), (*classes, NO_TARGET)
    groups = numbered(by_content[content].group for content in training.hashes)
    alone: Ints = np.arange(len(training))
    return replace(
        whole,
        corrections=Corrections({}, {}),
        split=SplitPhotos(
            photos=photos,
            copies=np.arange(len(photos)),
            sides=Sides(train=~test, test=test, sealed=test, notes=()),
            corrections=[None] * len(photos),
            relabelled=0,
            excluded=0,
            notes=(),
        ),
        training=training,
        grouping=Grouping(
            links={"copies": alone}, known=groups, groups=groups, rules=whole.grouping.rules, notes=()
        ),
        development=Development(
            task="classes",
            classes=labels,
            recipe=training.recipe,
            features=training.features,
            truth=training.truth(labels),
            repeats=alone,
            known=groups,
            groups=groups,
        ),
        skipped=(*whole.skipped, *lost),
    )
