"""How `predict` grows from 5,000 to 50,000 photos, and the memory of `train` on 100,000 in 1,000 classes.

python benchmarks/scaling.py predict [--photos 5000 50000] [--size 28] [--model dinov2]
python benchmarks/scaling.py train [--photos 100000] [--classes 1000] [--test-fraction 0] [--made-up-features]

The pictures are drawn, and lie in one folder for `predict`, which is the hardest to list. A small
--size makes the network quick and leaves its 3,840 features, and so all else, as they are.
--made-up-features skips the network altogether, by putting random features in the cache first.
"""

import argparse
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image
from processes import TELLAPART, measure, print_table

from tellapart.models.recipes import recipe_for
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.photos.sources import find_photos
from tellapart.records.progress import no_progress
from tellapart.records.runs import Settings
from tellapart.workflows.examining import Examiner


def draw(folder: Path, photos: int, classes: int, *, in_class_folders: bool = True) -> Path:
    """Each class is a pattern of colours, and each photo that pattern under a pattern of its own."""
    random = np.random.default_rng(photos)
    patterns = np.random.default_rng(0).integers(0, 128, (classes, 4, 4, 3)).repeat(2, 1).repeat(2, 2)
    for number in range(photos):
        label = number % classes
        levels = (patterns[label] + random.integers(0, 128, (8, 8, 3))).astype(np.uint8)
        file = folder / (f"class {label}" if in_class_folders else "") / f"IMG_{number:06}.bmp"
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(levels).resize((32, 32), Image.Resampling.BICUBIC).save(file)
    return folder


class MadeUp(Extractor):
    """Features that follow the picture's colours, under the real network's key."""

    _mixing = np.random.default_rng(0).standard_normal((192, 3840), np.float32)

    def start(self) -> None:
        pass

    def features(self, pixels: np.ndarray) -> np.ndarray:
        return np.tanh((pixels[2::4, 2::4].ravel() / np.float32(1000) - 0.127) @ self._mixing)


def time_predict(scratch: Path, arguments: argparse.Namespace) -> None:
    project, rows, costs = scratch / "project", [], []
    train = ("train", draw(scratch / "set", 200, 10), "--out", project, "--size", arguments.size)
    measure(*TELLAPART, *train, "--model", arguments.model, TELLAPART_CACHE=scratch / "cache")
    for photos in arguments.photos or (5000, 50_000):
        archive = draw(scratch / f"archive-{photos}", photos, 10, in_class_folders=False)
        predict = (*TELLAPART, "predict", project, archive, "--csv", scratch / "answers.csv")
        cold, cached = (measure(*predict, TELLAPART_CACHE=scratch / f"cache-{photos}") for _ in range(2))
        costs.append((cold.seconds, cold.peak_mb, cached.seconds, cached.peak_mb))
        rows.append([f"{photos:,}", *map(str.format, ["{:.1f} s", "{:,.0f} MB"] * 2, costs[-1])])
    rows.append(
        ["Growth", *(f"{last / first:.2f}×" for first, last in zip(costs[0], costs[-1], strict=True))]
    )
    print_table(["Photos", "Cold", "Peak memory", "Cached", "Peak memory"], rows)


def time_train(scratch: Path, arguments: argparse.Namespace) -> None:
    rows = []
    for photos in arguments.photos or (100_000,):
        source = draw(scratch / f"set-{photos}", photos, arguments.classes)
        if arguments.made_up_features:
            with patch.dict(os.environ, TELLAPART_CACHE=str(scratch / "cache")), Cache() as cache:
                examiner = Examiner(MadeUp(recipe_for(Settings(size=arguments.size))), cache, no_progress)
                samples = find_photos([source], no_progress)
                for start in range(0, photos, 2000):
                    examiner.examine(samples[start : start + 2000])
        options = ("--size", arguments.size, "--test-fraction", arguments.test_fraction)
        train = (*TELLAPART, "train", source, "--out", scratch / f"project-{photos}", *options)
        cost = measure(*train, TELLAPART_CACHE=scratch / "cache")
        rows.append(
            [f"{photos:,}", f"{arguments.classes:,}", f"{cost.seconds:,.0f} s", f"{cost.peak_mb:,.0f} MB"]
        )
    print_table(["Photos", "Classes", "Time", "Peak memory"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command", choices=["predict", "train"])
    parser.add_argument("--photos", type=int, nargs="+")
    parser.add_argument("--classes", type=int, default=1000)
    parser.add_argument("--size", type=int, default=28)
    parser.add_argument("--model", default="dinov2", help="for predict")
    parser.add_argument("--test-fraction", type=float, default=0, help="0 needs the most memory")
    parser.add_argument("--made-up-features", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (time_predict if arguments.command == "predict" else time_train)(Path(scratch), arguments)


if __name__ == "__main__":
    main()
