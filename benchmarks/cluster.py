"""`predict` in one process and on Ray: photos a second for each core, and what the driver alone can pass.

python benchmarks/cluster.py MODEL PHOTOS [--address HOST:PORT] [--cores N]

PHOTOS is a folder of at least 256 for each core. Without an address, Ray is started on this machine.
A rate runs from the first round of answers to the last, so start-up is given apart.
"""

import argparse
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from loky import cpu_count
from processes import print_table

import tellapart
from tellapart.models.inputs import Listed
from tellapart.records.progress import no_progress
from tellapart.workflows.cluster.spreading import _PHOTOS_A_TASK


def timed(
    model: tellapart.Model, photos: Path, skipped: int, *, stop: bool = False, **options: object
) -> tuple[float, float]:
    """Seconds to the first answer, and photos a second after the `skipped`. `stop` leaves it unfinished."""
    started, times = time.perf_counter(), []

    def progress(stage: str, done: int, total: int | None) -> None:
        if stage == "Predicting":
            times.append(time.perf_counter())
            if stop and done == total:
                raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        tellapart.predict(model, photos, progress=progress, **options)
    return times[0] - started, (len(times) - skipped) / (times[-1] - [started, *times][skipped])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model")
    parser.add_argument("photos", type=Path)
    parser.add_argument("--address", default="local")
    parser.add_argument("--cores", type=int, default=cpu_count(), help="of the cluster")
    arguments = parser.parse_args()
    model, photos = tellapart.load(arguments.model), arguments.photos
    if Listed(photos, no_progress).count < 8 * _PHOTOS_A_TASK * arguments.cores:
        print("These are too few photos for Ray's rate to mean much.")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TELLAPART_CACHE"] = scratch
        one, ray = Path(scratch, "one.csv"), Path(scratch, "ray.csv")
        first_round = _PHOTOS_A_TASK * arguments.cores  # On Ray these come all at once.
        runs = [
            ("One process", cpu_count(), timed(model, photos, first_round, csv=one, stop=True)),
            ("The driver alone: listing, journal and table", 1, timed(model, photos, 0, csv=one)),
            ("One process, cached features", cpu_count(), timed(model, photos, first_round, csv=one)),
            ("Ray", arguments.cores, timed(model, photos, first_round, csv=ray, ray=arguments.address)),
        ]
        print(f"The same rows: {one.read_bytes() == ray.read_bytes()}\n")
    print_table(
        ["", "First answer", "Photos a second", "For each core", "Core-hours for 100 million"],
        (
            [
                name,
                f"{wait:.1f} s",
                f"{rate:,.1f}",
                f"{rate / cores:,.1f}",
                f"{1e8 * cores / rate / 3600:,.0f}",
            ]
            for name, cores, (wait, rate) in runs
        ),
    )


if __name__ == "__main__":
    main()
