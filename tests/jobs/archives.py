"""Archives to predict, and ways to stop a job in the middle."""

import csv
import json

import numpy as np
from shapes import SHAPES, draw


class Stopped(Exception):  # noqa: N818
    pass


def stop_at(photos):
    def progress(stage, done, total):
        if stage == "Predicting" and done == photos:
            raise Stopped

    return progress


def draw_archive(folder, count, seed=10):
    random = np.random.default_rng(seed)
    for number in range(count):
        file = folder / f"card {number % 2}" / f"{number}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        draw(SHAPES[number % 3], random).save(file)
    return folder


def rows_of(table):
    with table.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file) if table.suffix == ".csv" else map(json.loads, file))


def files_in(folder):
    """Without the hidden ones."""
    return {file.relative_to(folder).as_posix() for file in folder.rglob("[!.]*") if file.is_file()}
