"""Drawn pictures for the audit, with stand-in features."""

import hashlib
import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tellapart.auditing.checks import audit_photos, ranked
from tellapart.auditing.copies import find_copies
from tellapart.models.recipes import recipe_for
from tellapart.networks.layout import feature_count
from tellapart.photos.facts import describe
from tellapart.records.arrays import FeatureRows
from tellapart.records.examined import Examined
from tellapart.records.groups import Grouping
from tellapart.records.runs import Settings
from tellapart.records.samples import PhotoHeader, Sample

RECIPE = recipe_for(Settings(effort="quick"))


def scene(rng, size=(192, 144)):
    """Soft colours with some sharp-edged things in front."""
    image = Image.fromarray(rng.integers(40, 215, (4, 5, 3), np.uint8)).resize(size, Image.Resampling.BICUBIC)
    for _ in range(10):
        centre, colour = rng.uniform(0, size).tolist(), tuple(rng.integers(30, 225, 3).tolist())
        ImageDraw.Draw(image).circle(centre, rng.uniform(0.04, 0.15) * size[0], fill=colour)
    return image


def noisy(image, rng, deviation=3):
    levels = np.asarray(image) + rng.normal(0, deviation, (image.height, image.width, 1))
    return Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))


def washer(rng, jitter_px=0, scratched=False):
    """One frame from a fixed camera."""
    x, y = 96 + rng.integers(-jitter_px, jitter_px + 1, 2)
    frame = Image.new("RGB", (192, 192), (60, 64, 70))
    draw = ImageDraw.Draw(frame)
    draw.circle((x, y), 66, fill=(170, 170, 175))
    draw.circle((x, y), 18, fill=(60, 64, 70))
    if scratched:
        turn = rng.uniform(0, 2 * np.pi)
        x, y = x + 42 * np.cos(turn), y + 42 * np.sin(turn)
        draw.line((x - 6, y - 4, x + 6, y + 4), fill=(135, 135, 135))
    return noisy(frame, rng)


def saved(image, quality):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return Image.open(file)


def examined(images, labels=None, *, features=None, splits=None, cameras=None):
    """Labels are split at spaces. Unless given, features are a mix of the colours, wherever they are."""
    labels, splits = labels or ["a"] * len(images), splits or [None] * len(images)
    if features is None:
        counts = np.array([image.convert("RGB").histogram() for image in images]).reshape(-1, 48, 16).sum(2)
        mix = np.random.default_rng(0).standard_normal((48, feature_count(RECIPE)))
        features = counts / counts.sum(1, keepdims=True) @ mix
    headers = [
        PhotoHeader(width_px=image.width, height_px=image.height, format=image.format or "PNG", camera=camera)
        for image, camera in zip(images, cameras or [None] * len(images), strict=True)
    ]
    return Examined(
        samples=tuple(
            Sample(locator=str(row), file=Path(str(row)), labels=tuple(label.split()), split=split)
            for row, (label, split) in enumerate(zip(labels, splits, strict=True))
        ),
        hashes=tuple(hashlib.sha256(image.tobytes()).hexdigest() for image in images),
        facts=tuple(describe(image.convert("RGB"), h) for image, h in zip(images, headers, strict=True)),
        features=FeatureRows.of(np.asarray(features, np.float32)),
        recipe=RECIPE,
    )


def findings_of(kind, photos, *, task="classes", probabilities=None, groups=None):
    classes = sorted({label for sample in photos.samples for label in sample.labels})
    copies = find_copies(photos)
    groups = copies if groups is None else np.asarray(groups)
    grouping = Grouping(links={"copies": copies}, known=groups, groups=groups, rules=(), notes=())
    found = audit_photos(photos, task=task, classes=classes, grouping=grouping, probabilities=probabilities)
    return [finding for finding in ranked(found) if kind in (None, finding.kind)]


def rows_in(findings):
    return [[int(path) for path in finding.paths] for finding in findings]
