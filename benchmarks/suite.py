"""Accuracy, time and peak memory beside other scripts, as whole processes with a cold feature cache.

python benchmarks/suite.py DATA PEERS [--rival-python PYTHON] [--only quick probe] [--sets trash] [--plot SVG]
"""

import argparse
import csv
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from frontier import Point, plot
from processes import SUITE, TELLAPART, Cost, measure, print_table
from sklearn.metrics import balanced_accuracy_score

EFFORTS = ("quick", "standard", "best")
REFERENCE = "probe"
RIVALS = (REFERENCE, "probe-bfloat16", "probe-openvino", "fastai-convnext", "fastai-resnet")
FASTER_PROBE, FASTAI = (
    Path(__file__).parent / "rivals" / name for name in ("faster_probe.py", "fastai_convnext.py")
)


@dataclass(frozen=True)
class Result:
    accuracy: float
    train: Cost
    predict: Cost


def rival_scripts(peers: Path, python: str, network: Path) -> dict[str, tuple[object, ...]]:
    """Each takes `train PHOTOS MODEL` and `predict MODEL PHOTOS OUT.csv`."""
    probe = peers / "dinov2_probe.py"
    return {
        "probe": (sys.executable, probe),
        "probe-bfloat16": (sys.executable, FASTER_PROBE, "bfloat16", probe),
        "probe-openvino": (python, FASTER_PROBE, network, probe),
        "fastai-convnext": (python, FASTAI),
        "fastai-resnet": (python, peers / "fastai_finetune.py"),
    }


def run(contender: str, script: tuple[object, ...] | None, data: Path) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        answers, cache, model = (Path(scratch, name) for name in ("answers.csv", "cache", "model.npz"))
        if script:
            train = (*script, "train", data / "train", model)
            predict = (*script, "predict", model, data / "test", answers)
        else:
            out = Path(scratch, "project")
            options = ("--out", out, "--effort", contender, "--test-fraction", 0)
            train = (*TELLAPART, "train", data / "train", *options)
            predict = (*TELLAPART, "predict", out, data / "test", "--csv", answers)
        # Everyone's weights are already here, and no one's time includes asking the hub about them.
        costs = [measure(*command, TELLAPART_CACHE=cache, HF_HUB_OFFLINE=1) for command in (train, predict)]
        with answers.open(encoding="utf-8-sig", newline="") as file:
            truth, given = zip(
                *((Path(row["path"]).parent.name, row["label"]) for row in csv.DictReader(file)), strict=True
            )
    return Result(balanced_accuracy_score(truth, given), *costs)


def warm_up(contenders: list[str], python: str, network: Path) -> None:
    """Downloads the weights, and gets everyone's libraries into the system's file cache."""
    measure(*TELLAPART, "fetch")
    load = (
        "import sklearn.linear_model, transformers; "
        "transformers.Dinov2Model.from_pretrained('facebook/dinov2-small')"
    )
    measure(sys.executable, "-c", load)
    if "probe-openvino" in contenders:
        measure(python, FASTER_PROBE, "convert", network)
    for contender, name in (
        ("fastai-convnext", "convnext_tiny.fb_in22k"),
        ("fastai-resnet", "resnet18.a1_in1k"),
    ):
        if contender in contenders:
            measure(
                python, "-c", f"import fastai.vision.all, timm; timm.create_model('{name}', pretrained=True)"
            )


def report(results: dict[str, list[Result]], sets: list[str]) -> None:
    def seconds(contender: str, step: str) -> float:
        return mean(getattr(result, step).seconds for result in results[contender])

    def timing(contender: str, step: str) -> str:
        against = (
            f" ({seconds(REFERENCE, step) / seconds(contender, step):.2f}×)" if REFERENCE in results else ""
        )
        return f"{seconds(contender, step):.1f} s{against}"

    accuracies = {contender: [100 * r.accuracy for r in done] for contender, done in results.items()}
    print_table(
        ["Balanced accuracy, %", *sets, "Mean"],
        [[contender, *(f"{a:.1f}" for a in [*each, mean(each)])] for contender, each in accuracies.items()],
    )
    peaks = {c: max(max(r.train.peak_mb, r.predict.peak_mb) for r in done) for c, done in results.items()}
    print_table(
        ["Mean time, and speed against the probe", "Train", "Predict", "Peak memory"],
        [[c, timing(c, "train"), timing(c, "predict"), f"{peaks[c]:,.0f} MB"] for c in results],
    )


def point_of(contender: str, results: list[Result]) -> Point:
    return Point(
        name=contender,
        is_ours=contender in EFFORTS,
        seconds=mean(result.train.seconds + result.predict.seconds for result in results),
        errors=[100 * (1 - result.accuracy) for result in results],
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="a folder of sets, each with train/ and test/ class folders")
    parser.add_argument("peers", type=Path, help="the folder of the peer scripts")
    parser.add_argument("--rival-python", default=sys.executable, help="one that has rivals/requirements.txt")
    parser.add_argument("--only", nargs="+", choices=[*EFFORTS, *RIVALS], default=[*EFFORTS, *RIVALS[:-1]])
    parser.add_argument("--sets", nargs="+", default=SUITE)
    parser.add_argument("--plot", type=Path, help="an SVG file to draw errors against time in")
    arguments = parser.parse_args()

    results: dict[str, list[Result]] = {contender: [] for contender in arguments.only}
    with tempfile.TemporaryDirectory() as scratch:
        network = Path(scratch, "network.xml")
        warm_up(arguments.only, arguments.rival_python, network)
        scripts = rival_scripts(arguments.peers, arguments.rival_python, network)
        for name in arguments.sets:  # Turn by turn, so that a slow spell of the machine is shared.
            for contender, done in results.items():
                done.append(run(contender, scripts.get(contender), arguments.data.resolve() / name))
                print(name, contender, done[-1], file=sys.stderr, flush=True)
    report(results, arguments.sets)
    if arguments.plot:
        points = [point_of(contender, done) for contender, done in results.items()]
        arguments.plot.write_text(plot(points, arguments.sets), "utf-8")


if __name__ == "__main__":
    main()
