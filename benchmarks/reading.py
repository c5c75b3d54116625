"""How right and how fast pictures are read.

    python benchmarks/reading.py DATA [--only formats|speed|listing]

DATA holds `formats/expected.csv`, which says how libvips shows each file beside it, and `phone/`,
with 12-megapixel JPEGs. Exits with 1 if any file is misread.
"""

import argparse
import csv
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from tellapart.errors import UnreadablePhotoError
from tellapart.photos.reading import decode, read_photo
from tellapart.photos.sources import open_source
from tellapart.records.progress import no_progress
from tellapart.records.samples import Sample, SourceOptions

SIDE_PX = 224  # The default network's. Training decodes at twice this.
MEANS = ("mean_r", "mean_g", "mean_b", "quad_tl", "quad_tr", "quad_bl", "quad_br")
FEWEST_LEVELS = 16  # For a file that has no one right display.


def check_formats(folder: Path) -> bool:
    with (folder / "expected.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    faults = {row["path"]: fault for row in rows if (fault := fault_in(folder / row["path"], row))}
    for path, fault in faults.items():
        print(f"  {path}: {fault}")
    print(f"Formats: {len(rows) - len(faults)} of {len(rows)} files are read as expected")
    return not faults


def fault_in(file: Path, expected: dict[str, str]) -> str | None:
    try:
        pixels = np.asarray(read_photo(file))
    except UnreadablePhotoError as error:
        return error.reason
    height, width = pixels.shape[:2]
    if (width, height) != (int(expected["width"]), int(expected["height"])):
        return f"{width} × {height} pixels"
    if not expected["mean_r"]:
        kept = len(np.unique(pixels)) >= FEWEST_LEVELS and np.ptp(pixels) >= 100
        return None if kept else "it lost its contrast"
    quadrants = [part for half in np.split(pixels, [height // 2]) for part in np.split(half, [width // 2], 1)]
    means = [*pixels.mean(axis=(0, 1)), *(quadrant.mean() for quadrant in quadrants)]
    error = max(abs(mean - float(expected[name])) for mean, name in zip(means, MEANS, strict=True))
    return f"{error:.1f} levels off" if error > float(expected["suggested_tolerance"]) else None


def read_ours(file: Path) -> Image.Image:
    return decode(Sample(locator=file.name, file=file), min_side_px=2 * SIDE_PX, white_level=None).image


def read_in_full(file: Path) -> Image.Image:
    image = Image.open(file)
    ImageOps.exif_transpose(image, in_place=True)
    return image


def measure(read, files: list[Path]) -> tuple[float, float, float]:
    """Seconds a photo to decode, and to reach the network's size; the process's peak megabytes."""
    read(files[0])
    decoding = framing = 0.0
    for file in files:
        start = time.perf_counter()
        image = read(file)
        decoding += time.perf_counter() - start
        image.resize((SIDE_PX, SIDE_PX), Image.Resampling.BICUBIC)
        framing += time.perf_counter() - start
        del image
    return decoding / len(files), framing / len(files), peak_megabytes()


def peak_megabytes() -> float:
    if sys.platform == "linux":  # There, `ru_maxrss` starts from the parent's peak.
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1000
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 10**6


def time_reading(folder: Path) -> None:
    files = sorted(folder.glob("*.jpg")) * 10
    seconds = {}
    for name, read in (("tellapart", read_ours), ("full decode", read_in_full)):
        # A fresh process each, since a peak never comes down.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            decoding, framing, megabytes = pool.submit(measure, read, files).result()
        seconds[name] = np.array([decoding, framing])
        print(f"{name}: {1000 * decoding:.0f} ms, {1000 * framing:.0f} ms with resizing, {megabytes:.0f} MB")
    decoding, framing = seconds["full decode"] / seconds["tellapart"]
    print(f"Reading is {decoding:.1f} times as fast as a full decode, and {framing:.1f} with resizing")


def time_listing(classes: int = 100, photos_each: int = 1000) -> None:
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        rows = [
            (f"class {c}/IMG_{c}_{n}.jpg", f"class {c}") for c in range(classes) for n in range(photos_each)
        ]
        for path, label in rows:
            (root / label).mkdir(exist_ok=True)
            (root / path).touch()
        tables = {"paths.csv": rows, "ids.csv": [(Path(path).stem, label) for path, label in rows]}
        for table, cells in tables.items():
            with (root / table).open("w", newline="") as stream:
                csv.writer(stream).writerows([("image", "label"), *cells])
        for kind, source in (("class folders", root), *((table, root / table) for table in tables)):
            start = time.perf_counter()
            listed = len(open_source(source, SourceOptions(), no_progress).samples)
            print(f"Listing {listed:,} files from {kind}: {time.perf_counter() - start:.1f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("formats", "speed", "listing"))
    arguments = parser.parse_args()
    right = arguments.only not in (None, "formats") or check_formats(arguments.data / "formats")
    if arguments.only in (None, "speed"):
        time_reading(arguments.data / "phone")
    if arguments.only in (None, "listing"):
        time_listing()
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
