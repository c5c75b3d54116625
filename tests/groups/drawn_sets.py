"""Drawn pictures, and sets of them with real or stand-in features."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tellapart.learning.partitions import members, numbered
from tellapart.models.recipes import recipe_for
from tellapart.networks.layout import feature_count
from tellapart.photos.facts import describe
from tellapart.project.grouping import find_groups
from tellapart.records.arrays import FeatureRows
from tellapart.records.examined import Examined
from tellapart.records.runs import Settings
from tellapart.records.samples import PhotoHeader, Sample

RECIPE = recipe_for(Settings(effort="quick"))
SIDE_PX = 96


def surface(random):
    """A mottled object, as its share of the light reflected."""
    spots = Image.fromarray(random.normal(0.4, 0.06, (24, 24)).astype(np.float32))
    return np.asarray(spots.resize((SIDE_PX + 16, SIDE_PX + 16), Image.Resampling.BICUBIC))


def shot(reflected, random, light=1.0, play_px=0):
    """`play_px` is how far each edge of the crop may stray."""
    left, top, right, bottom = 8 + random.integers(-play_px, play_px + 1, 4)
    pixels = 255 * light * reflected[top:-bottom, left:-right]
    noisy = pixels + random.normal(0, 1.5, pixels.shape)
    return Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).convert("RGB")


def fixed_camera(good, scratched, random, flicker=0.05):
    part = surface(random)
    images = [shot(part, random, 1 + random.uniform(-flicker, flicker)) for _ in range(good + scratched)]
    for image in images[good:]:
        x, y = random.integers(20, 70, 2).tolist()
        ImageDraw.Draw(image).line([x, y, x + 9, y + 4], fill=(30, 30, 30))
    return images, ["good"] * good + ["scratched"] * scratched


def examined(labels, images=None, features=None):
    """Unless they are given, the pictures are unrelated and the features are a mix of their pixels."""
    random = np.random.default_rng(0)
    images = images or [shot(surface(random), random) for _ in labels]
    if features is None:
        small = np.array([np.asarray(image.convert("L").resize((8, 8))).ravel() for image in images])
        features = small @ random.standard_normal((64, feature_count(RECIPE)))
    header = PhotoHeader(width_px=SIDE_PX, height_px=SIDE_PX, format="PNG")
    return Examined(
        samples=tuple(
            Sample(locator=f"{label}/{row}.png", file=Path(f"{row}.png"), labels=tuple(label.split()))
            for row, label in enumerate(labels)
        ),
        hashes=tuple(random.bytes(8).hex() for _ in labels),
        facts=tuple(describe(image, header) for image in images),
        features=FeatureRows.of(np.asarray(features, np.float32)),
        recipe=RECIPE,
    )


def with_samples(photos, **fields):
    """Each keyword lists one value a photo."""
    return replace(photos, samples=_changed(photos.samples, fields))


def with_headers(photos, **fields):
    headers = _changed([facts.header for facts in photos.facts], fields)
    return replace(photos, facts=_changed(photos.facts, {"header": headers}))


def _changed(records, fields):
    return tuple(replace(r, **{k: v[row] for k, v in fields.items()}) for row, r in enumerate(records))


def truth_of(photos):
    return photos.truth(sorted({label for sample in photos.samples for label in sample.labels}))


def grouped(photos, *group_by, **options):
    return find_groups(photos, truth_of(photos), 3 * numbered(photos.hashes), group_by, **options)


def parts(partition):
    """Equal for partitions that differ only in their numbering."""
    return sorted(rows.tolist() for rows in members(np.asarray(partition)))


def largest_share(photos, partition):
    """Of any class, in any one group."""
    truth = truth_of(photos)
    return max((truth[rows].sum(0) / truth.sum(0)).max() for rows in members(partition))
