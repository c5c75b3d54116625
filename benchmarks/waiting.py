"""How long each command keeps its user waiting, as a whole process, and its peak memory.

python benchmarks/waiting.py SOURCE [--size PX] [--repeats 5]

SOURCE is a folder of class folders. A small --size makes a large set quick to cache; the steps
after the network cost the same at any size.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from processes import TELLAPART, measure, print_table


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("source", type=Path)
    parser.add_argument("--size", default=224)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    source, rows = arguments.source, []
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        train = ("train", source, "--out", project, "--size", arguments.size, "--test-fraction", 0)
        commands = {
            "`train`, cold cache": (train, 1),
            "`train` again": (train, arguments.repeats),
            "`audit`, cached": (
                ("audit", source, "--project", project, "--decisions", Path(scratch, "d.csv")),
                arguments.repeats,
            ),
            "`predict` one photo": (("predict", project, next(source.glob("*/*.*"))), arguments.repeats),
            "`--help`": (("--help",), arguments.repeats),
        }
        for name, (command, repeats) in commands.items():
            costs = [
                measure(*TELLAPART, *command, TELLAPART_CACHE=Path(scratch, "cache")) for _ in range(repeats)
            ]
            rows.append(
                [
                    name,
                    f"{median(c.seconds for c in costs):.2f} s",
                    f"{max(c.peak_mb for c in costs):,.0f} MB",
                ]
            )
        rows.append(["Size of `report.html`", "", f"{(project / 'report.html').stat().st_size / 1e6:.1f} MB"])
    print_table(["", "Median time", "Peak memory"], rows)


if __name__ == "__main__":
    main()
