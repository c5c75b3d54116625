"""The ladder of models on CIFAR-10, and `compare` on a small set.

python benchmarks/ladder.py --cifar CIFAR10 [--only NAME ...] --compare DATA/dogs

CIFAR10 holds train/ and test/ class folders. Each model trains on the first and predicts all of the
second, as whole processes. dinov2 learns from 500 random photos of each class.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path
from random import Random

from processes import TELLAPART, measure, print_table

_ON_CIFAR = {
    "l1": "--model pixel-knn --set k=1 --set metric=l1",
    "l2": "--model pixel-knn --set k=1 --set metric=l2",
    "pixel-linear": "--model pixel-linear",
    "cnn": "--model cnn --set augment=flip --set epochs=24",
    "dinov2": "--model dinov2",
}
_PHOTOS_OF_A_CLASS_FOR_DINOV2 = 500


def on_cifar(cifar: Path, name: str, scratch: Path) -> list[str]:
    source, project, table = cifar / "train", scratch / name, scratch / f"{name}.csv"
    if name == "dinov2":
        source = scratch / "some.csv"
        with source.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["path", "label"])
            for folder in sorted((cifar / "train").absolute().iterdir()):
                # Names start with a subclass, such as alley_cat, so the first few are no fair sample.
                photos = Random(0).sample(sorted(folder.iterdir()), _PHOTOS_OF_A_CLASS_FOR_DINOV2)
                writer.writerows((photo, folder.name) for photo in photos)
    cache = {"TELLAPART_CACHE": scratch / f"{name}-cache"}
    options = _ON_CIFAR[name].split()
    training = measure(*TELLAPART, "train", source, "--out", project, "--test-fraction", 0, *options, **cache)
    predicting = measure(*TELLAPART, "predict", project, cifar / "test", "--csv", table, **cache)
    with table.open(encoding="utf-8-sig", newline="") as file:
        right = [row["label"] == Path(row["path"]).parent.name for row in csv.DictReader(file)]
    costs = (f"{cost.seconds:,.0f} s, {cost.peak_mb / 1000:.1f} GB" for cost in (training, predicting))
    return [f"`{_ON_CIFAR[name]}`", f"{100 * sum(right) / len(right):.2f}", *costs]


def compare(folder: Path, scratch: Path) -> None:
    """The test side is scored only after the comparison, and only to report."""
    project, cache = scratch / "compared", {"TELLAPART_CACHE": scratch / "cache"}
    measure(*TELLAPART, "train", folder, "--out", project, **cache)
    cost = measure(*TELLAPART, "compare", project, **cache)
    rows = []
    for standing in _result("compare", project)["standings"]:
        _result("runs", project, "--use", standing["run"])
        behind = standing["difference"]
        rows.append(
            [
                f"`{standing['description']}`",
                "{:.1f} ({:.0f}–{:.0f})".format(*_points(standing["score"], *standing["interval"])),
                "{:+.1f} ({:+.0f} to {:+.0f})".format(*_points(behind["value"], *behind["interval"]))
                if behind
                else "",
                standing["verdict"],
                f"{100 * _result('test', project)['balanced_accuracy']:.1f}",
                f"{standing['seconds']:.1f} s",
            ]
        )
    print_table(["Model", "Held out", "From the best", "Verdict", "Test side", "Time"], rows)
    print(f"`compare` took {cost.seconds:.0f} s and {cost.peak_mb / 1000:.1f} GB.")


def _result(*command: object) -> dict:
    return json.loads(subprocess.check_output([*TELLAPART, *map(str, command), "--json"]))


def _points(*fractions: float) -> list[float]:
    return [100 * fraction for fraction in fractions]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--cifar", type=Path)
    parser.add_argument("--only", nargs="+", choices=_ON_CIFAR, default=_ON_CIFAR)
    parser.add_argument("--compare", type=Path, help="a set with train/ and test/")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.cifar:
            rows = [on_cifar(arguments.cifar, name, Path(scratch)) for name in arguments.only]
            print_table(["Options", "Accuracy, %", "Train", "Predict"], rows)
        if arguments.compare:
            compare(arguments.compare, Path(scratch))


if __name__ == "__main__":
    main()
