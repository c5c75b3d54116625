"""How long the crop experiment takes, as a whole process, beside one prediction.

python benchmarks/crops.py MODEL PHOTO SOURCE [--photos 100]
"""

import argparse

from processes import TELLAPART, measure, print_table


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("model", "photo", "source"):
        parser.add_argument(name)
    parser.add_argument("--photos", default=100)
    given = parser.parse_args()
    commands = {
        "`predict`, one photo": ("predict", given.model, given.photo),
        "`crops`, one photo": ("crops", given.model, given.photo),
        f"`crops`, {given.photos} photos": ("crops", given.model, given.source, "--photos", given.photos),
    }
    costs = {name: measure(*TELLAPART, *command) for name, command in commands.items()}
    rows = [[name, f"{cost.seconds:.1f} s", f"{cost.peak_mb:,.0f} MB"] for name, cost in costs.items()]
    print_table(["", "Time", "Peak memory"], rows)


if __name__ == "__main__":
    main()
