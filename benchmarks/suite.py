"""Accuracy, time and peak memory beside the peer scripts, as whole processes with a cold feature cache.

python benchmarks/suite.py DATA PEERS [--fastai-python PYTHON] [--only standard dinov2_probe] [--sets trash]
"""

import argparse
import csv
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from processes import SUITE, TELLAPART, Cost, measure, print_table
from sklearn.metrics import balanced_accuracy_score

EFFORTS = ("quick", "standard", "best")
PEER_MODELS = {"dinov2_probe": "model.npz", "fastai_finetune": "model.pkl"}
REFERENCE = "dinov2_probe"


@dataclass(frozen=True)
class Result:
    accuracy: float
    train: Cost
    predict: Cost


def run(contender: str, data: Path, peers: Path, fastai_python: str) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        answers, cache = Path(scratch, "answers.csv"), Path(scratch, "cache")
        if contender in EFFORTS:
            out = Path(scratch, "project")
            train = (
                *TELLAPART,
                "train",
                data / "train",
                "--out",
                out,
                "--effort",
                contender,
                "--test-fraction",
                0,
            )
            predict = (*TELLAPART, "predict", out, data / "test", "--csv", answers)
        else:
            script, model = peers / f"{contender}.py", Path(scratch, PEER_MODELS[contender])
            python = fastai_python if contender == "fastai_finetune" else sys.executable
            train = (python, script, "train", data / "train", model)
            predict = (python, script, "predict", model, data / "test", answers)
        # Everyone's weights are already here, and no one's time includes asking the hub about them.
        costs = [measure(*command, TELLAPART_CACHE=cache, HF_HUB_OFFLINE=1) for command in (train, predict)]
        with answers.open(encoding="utf-8-sig", newline="") as file:
            truth, given = zip(
                *((Path(row["path"]).parent.name, row["label"]) for row in csv.DictReader(file)), strict=True
            )
    return Result(balanced_accuracy_score(truth, given), *costs)


def warm_up(contenders: list[str], fastai_python: str) -> None:
    """Downloads the weights, and gets everyone's libraries into the system's file cache."""
    measure(*TELLAPART, "fetch")
    if "dinov2_probe" in contenders:
        measure(
            sys.executable,
            "-c",
            "import sklearn.linear_model, transformers; "
            "transformers.Dinov2Model.from_pretrained('facebook/dinov2-small')",
        )
    if "fastai_finetune" in contenders:
        measure(
            fastai_python,
            "-c",
            "import fastai.vision.all, timm; timm.create_model('resnet18.a1_in1k', pretrained=True)",
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="a folder of sets, each with train/ and test/ class folders")
    parser.add_argument("peers", type=Path, help="the folder of the peer scripts")
    parser.add_argument("--fastai-python", default=sys.executable)
    parser.add_argument(
        "--only", nargs="+", choices=[*EFFORTS, *PEER_MODELS], default=[*EFFORTS, *PEER_MODELS]
    )
    parser.add_argument("--sets", nargs="+", default=SUITE)
    arguments = parser.parse_args()

    warm_up(arguments.only, arguments.fastai_python)
    results: dict[str, list[Result]] = {contender: [] for contender in arguments.only}
    for name in arguments.sets:  # Turn by turn, so that a slow spell of the machine is shared.
        for contender, done in results.items():
            done.append(
                run(contender, arguments.data.resolve() / name, arguments.peers, arguments.fastai_python)
            )
            print(name, contender, done[-1], file=sys.stderr)

    print_table(
        ["Balanced accuracy, %", *arguments.sets, "Mean"],
        [
            [
                contender,
                *(f"{100 * a:.1f}" for a in [*(r.accuracy for r in done), mean(r.accuracy for r in done)]),
            ]
            for contender, done in results.items()
        ],
    )

    def timing(contender: str, step: str) -> str:
        ours, theirs = (
            mean(getattr(r, step).seconds for r in results.get(c, results[contender]))
            for c in (contender, REFERENCE)
        )
        return f"{ours:.1f} s" + (
            f" ({theirs / ours:.2f}×)" if REFERENCE in results.keys() - {contender} else ""
        )

    print_table(
        ["", f"Mean train (speed against {REFERENCE})", "Mean predict", "Peak memory"],
        [
            [
                c,
                timing(c, "train"),
                timing(c, "predict"),
                f"{max(max(r.train.peak_mb, r.predict.peak_mb) for r in done):,.0f} MB",
            ]
            for c, done in results.items()
        ],
    )


if __name__ == "__main__":
    main()
