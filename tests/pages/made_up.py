"""Runs for the pages to show: random answers, scored by the real code, with drawn photos."""

import io
import zlib
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
from PIL import Image

from tellapart.learning.calibration import probabilities_of
from tellapart.learning.intervals import Dependence
from tellapart.learning.scoring import score
from tellapart.models.recipes import recipe_for
from tellapart.records.findings import Finding
from tellapart.records.runs import (
    Answers,
    ClassCount,
    GroupRule,
    Opening,
    PhotoCounts,
    Run,
    Settings,
    WeightsCredit,
)
from tellapart.records.scores import Catch, CurvePoint, Rate

WHEN = datetime(2026, 3, 4, 5, 6, tzinfo=UTC)
AWKWARD_LABELS = ("<b>", "</script>", "=1+1", "\"'><img src=x>", "柴犬", "قطة", "long" * 50)


def made_up(classes=("cat", "dog", "fox"), photos=120, task="classes", skill=2.0, unscored=0, **changes):
    """(run, answers). The last `unscored` classes have no held-out photos."""
    rng = np.random.default_rng(0)
    if task == "classes":
        truth = np.eye(len(classes), dtype=bool)[np.arange(photos) % (len(classes) - unscored)]
    else:
        truth = rng.random((photos, len(classes))) < 0.3
    logits = skill * (rng.standard_normal(truth.shape, np.float32) + skill * (truth - np.float32(0.5)))
    answers = Answers(
        paths=tuple(f"/home/someone/pets/{row}.jpg" for row in range(photos)),
        truth=truth,
        probabilities=probabilities_of(logits, task),
        unfamiliar=np.arange(photos) % 50 == 49,
    )
    groups = np.arange(photos)
    held_out = score(
        answers,
        Dependence(groups=groups, known=groups, cross_validated=True),
        task=task,
        classes=classes,
        accept_at=0.9,
        measured_on="validation",
        slice_by={"site": [f"site {row % 2}" for row in range(photos)]},
    )
    run = Run(
        number=2,
        created_at=WHEN,
        seconds=1.5,
        source="pets/train",
        task=task,
        classes=tuple(classes),
        settings=Settings(),
        recipe=recipe_for(Settings()),
        validation=held_out,
        validation_similar=held_out,
        inherited_from=None,
        counts=PhotoCounts(found=photos + 30, training=photos, test=30, left_out=0, excluded=0, skipped=0),
        class_counts=tuple(
            ClassCount(label=label, training=max(size, 1), groups=max(size, 1), test=10)
            for label, size in zip(classes, truth.sum(0).tolist(), strict=True)
        ),
        group_rules=(GroupRule(rule="day", description="one camera on one day", groups=4, photos=11),),
        temperature=0.2 if task == "classes" else None,
        catches=(),
        learning_curve=curve(0.8, 0.8, 0.8),
        findings=(),
        skipped=(),
        notes=(),
        weights=(
            WeightsCredit(
                name="net", repository="maker/net", revision="a" * 40, sha256="b" * 64, licence="Apache-2.0"
            ),
        ),
        versions={"tellapart": "0.1.0"},
    )
    return replace(run, **changes), answers


def curve(*scores):
    return tuple(
        CurvePoint(photos=30 * 2**step, score=value, interval=(value - 0.1, value + 0.05))
        for step, value in enumerate(scores)
    )


def with_test(run, look):
    return replace(run, test=Opening(run=run.number, opened_at=WHEN, look=look, score=run.validation))


def finding(kind, *labels, strength=0.5, name="found"):
    return Finding(
        kind=kind,
        paths=tuple(f"/home/someone/pets/{name}-{index}.jpg" for index in range(len(labels))),
        labels=labels,
        reason=f"The reason for {name}, labelled {' and '.join(labels[:2])}.",
        strength=strength,
        suggested_label=labels[0] if kind == "suspect_label" else None,
    )


def catch(label="cat", lean=1.0, enough_examples=True):
    return Catch(
        label=label,
        target_recall=0.95,
        lean=lean,
        recall=Rate(value=0.96, interval=(0.85, 0.99), photos=40),
        false_alarms=Rate(value=0.2, interval=(0.12, 0.31), photos=80),
        false_alarms_before=Rate(value=0.05, interval=(0.01, 0.13), photos=80),
        photos_needed=59,
        enough_examples=enough_examples,
    )


def thumbnail(path):
    """A different picture for each path."""
    pixels = np.random.default_rng(zlib.crc32(ascii(path).encode())).integers(0, 256, (3, 4, 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels).resize((160, 120)).save(file, "JPEG")
    return file.getvalue()
