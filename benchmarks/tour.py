"""How long a tour takes, with its training and once its runs exist, and how large its page is.

python benchmarks/tour.py DATA [--cifar CIFAR/train] [--cases dogs fruit demo phone ship-deer]

DATA holds the suite. The phone photos are 200 of its flowers, enlarged to 12 megapixels. Each case
starts with an empty cache, so the first time includes the drawn trays' search model.
"""

import argparse
import tempfile
from pathlib import Path

from PIL import Image
from processes import TELLAPART, measure, print_table

CASES = ("dogs", "fruit", "demo", "phone", "ship-deer")
PHONE_PHOTOS, PHONE_SIZE = 200, (4032, 3024)


def phone_photos(flowers: Path, folder: Path) -> Path:
    """Grain is added, since a smooth JPEG decodes faster than a camera's."""
    classes = sorted(path for path in flowers.iterdir() if path.is_dir())
    grain = Image.effect_noise(PHONE_SIZE, 64).convert("RGB")
    for source in classes:
        (folder / source.name).mkdir(parents=True)
        for path in sorted(source.iterdir())[: PHONE_PHOTOS // len(classes)]:
            large = Image.open(path).convert("RGB").resize(PHONE_SIZE)
            Image.blend(large, grain, 0.08).save(folder / source.name / f"{path.stem}.jpg", quality=90)
    return folder


def commands(case: str, data: Path, cifar: Path, scratch: Path) -> tuple[tuple[object, ...], ...]:
    """The first run, and the one that finds its runs in place."""
    out = ("--out", scratch / "tour.html")
    if case == "demo":
        return ("demo", "--out", scratch / "demo"), ("tour", scratch / "demo/parts-project", *out)
    if case == "ship-deer":
        return (("tour", cifar, "--classes", "ship,deer", *out),) * 2
    source = (
        phone_photos(data / "flowers/train", scratch / "phone") if case == "phone" else data / case / "train"
    )
    return (("tour", source, *out),) * 2


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--cifar", type=Path)
    parser.add_argument("--cases", nargs="+", default=CASES)
    arguments, rows = parser.parse_args(), []
    for case in (case for case in arguments.cases if arguments.cifar or case != "ship-deer"):
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            first, again = (
                measure(*TELLAPART, *command, TELLAPART_CACHE=scratch / "cache")
                for command in commands(case, arguments.data, arguments.cifar, scratch)
            )
            size_mb, peak_mb = (scratch / "tour.html").stat().st_size / 1e6, max(first.peak_mb, again.peak_mb)
        rows.append(
            [
                case,
                f"{first.seconds:.0f} s",
                f"{again.seconds:.0f} s",
                f"{size_mb:.0f} MB",
                f"{peak_mb:,.0f} MB",
            ]
        )
    print_table(["Set", "With training", "Once the runs exist", "Page", "Peak memory"], rows)


if __name__ == "__main__":
    main()
