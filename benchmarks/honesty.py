"""Whether what `train` claims comes true on the test sides: its score, probabilities and statuses.

python benchmarks/honesty.py DATA [--effort standard] [--test-fraction 0.2]
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import mean

from PIL import Image
from processes import SUITE, print_table

import tellapart

TILE_GROUP = r"num_(\d+)\d{3}\."


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def unfamiliar_among_others(project: Path, run: tellapart.Run, others: list[Path], scratch: Path) -> float:
    """Through `evaluate`, which reuses cached features, with any label that the model knows."""
    photos = [photo for folder in others for photo in sorted(folder.glob("*/*.jpg"))]
    table = scratch / "others.csv"
    table.write_text("path,label\n" + "".join(f'"{photo}","{run.classes[0]}"\n' for photo in photos), "utf-8")
    return tellapart.evaluate(project, table).score.acceptance.unfamiliar


def suite(data: Path, scratch: Path, **options) -> None:
    rows = []
    for name in SUITE:
        run = tellapart.train(data / name / "train", scratch / name, **options)
        test = tellapart.evaluate(scratch / name, data / name / "test").score
        others = [data / other / "test" for other in SUITE if other != name]
        rows.append(
            [
                run.validation.value,
                *run.validation.interval,
                run.validation_similar.value,
                test.value,
                abs(run.validation.value - test.value),
                test.acceptance.accepted,
                test.acceptance.accepted_right.value,
                test.calibration_error,
                test.acceptance.unfamiliar,
                unfamiliar_among_others(scratch / name, run, others, scratch),
            ]
        )
    rows.append([mean(column) for column in zip(*rows, strict=True)])
    claims = ["Headline", "Low", "High", "Second score", "Test side", "Gap"]
    statuses = ["Accepted", "Of those, right", "Calibration error", "Own unfamiliar", "Others unfamiliar"]
    print_table(
        ["%", *claims, *statuses],
        [[n, *map(percent, row)] for n, row in zip([*SUITE, "Mean"], rows, strict=True)],
    )


def hard_cases(data: Path, scratch: Path, **options) -> None:
    cases = {
        "tiles": (data / "tiles/train", data / "tiles/test", {}),
        "tiles, with --group-by": (data / "tiles/train", data / "tiles/test", {"group_by": TILE_GROUP}),
        "leaves/tags.csv (mean average precision)": (data / "leaves/tags.csv", data / "leaves/tags.csv", {}),
    }
    rows = []
    for number, (name, (source, test, more)) in enumerate(cases.items()):
        run = tellapart.train(source, project := scratch / f"case-{number}", **options, **more)
        rows.append(
            [name, percent(run.validation.value), percent(tellapart.evaluate(project, test).score.value)]
        )
    print_table(["%", "Headline", "Test side"], rows)


def copied(data: Path, scratch: Path, **options) -> None:
    rows = []
    for kind in ("once", "five identical files", "five files, four of them saved again"):
        source = shutil.copytree(data / "dogs/train", scratch / kind, copy_function=shutil.copyfile)
        for folder in source.iterdir():
            folder.chmod(0o755)
        for photo in sorted(source.glob("*/*.jpg")) * (kind != "once"):
            for quality in (95, 90, 85, 80):
                target = photo.with_stem(f"{photo.stem}-{quality}")
                shutil.copy(photo, target) if "identical" in kind else Image.open(photo).save(
                    target, quality=quality
                )
        score = tellapart.train(
            source, scratch / f"{kind} project", **options | {"test_fraction": 0}
        ).validation
        rows.append([kind, score.photos, *map(percent, (score.value, *score.interval))])
    print_table(["Each photo of dogs", "Photos scored", "Headline", "Low", "High"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--effort")
    parser.add_argument("--test-fraction", type=float)
    arguments = parser.parse_args()
    for part in (suite, hard_cases, copied):
        with tempfile.TemporaryDirectory() as scratch:
            part(
                arguments.data.resolve(),
                Path(scratch),
                effort=arguments.effort,
                test_fraction=arguments.test_fraction,
            )


if __name__ == "__main__":
    main()
