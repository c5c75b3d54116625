"""Ways of saving time must leave the results as they are."""

import hashlib
import subprocess
import sys

import numpy as np
from PIL import Image

import tellapart
from tellapart.models.recipes import single_view
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.networks.layout import PIXELS
from tellapart.records.framing import WHOLE_PHOTO
from tellapart.records.progress import no_progress
from tellapart.records.runs import Settings
from tellapart.records.samples import Sample
from tellapart.workflows import examining


def test_a_model_knows_the_hash_of_its_file(trained):
    model = tellapart.load(trained[0])
    assert model.sha256 == hashlib.sha256(model.path.read_bytes()).hexdigest()


def test_photos_that_are_read_together_keep_their_own_features(tmp_path, cold, monkeypatch):
    monkeypatch.setattr(examining, "_FEWEST_TASKS", 1)
    samples = [Sample(locator=f"{number}.png", file=tmp_path / f"{number}.png") for number in range(20)]
    for number, sample in enumerate(samples):
        side_px = 700 if number % 6 == 2 else 20
        Image.new("RGB", (side_px, side_px), (12 * number, 250 - 12 * number, 90 * (number % 3))).save(
            sample.file
        )
    samples[7].file.write_bytes(b"The last of its task")
    extractor = Extractor(single_view(PIXELS, 16, Settings(), WHOLE_PHOTO))
    with Cache() as cache:
        photos, skipped = examining.Examiner(extractor, cache, no_progress).examine(samples)
    alone = [extractor.features(np.asarray(tellapart.read_photo(sample.file))) for sample in photos.samples]
    assert [each.path for each in skipped] == [samples[7].path]
    assert len(np.unique(alone, axis=0)) > 8
    assert np.array_equal(photos.features.copy(), alone)


def test_training_leaves_scipys_parts_to_be_imported_on_the_idle_core():
    parts = {"scipy.linalg", "scipy.special", "scipy.optimize", "scipy.sparse"}
    check = f"import sys, tellapart.workflows.training; print({parts} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
