"""Drawn shapes, and ways to run tellapart on them quickly."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
from PIL import Image, ImageDraw

import tellapart

SHAPES = ("circle", "square", "triangle")
SIZE = 70  # The real network, on 25 patches.


def draw(shapes, random):
    ground = Image.fromarray(random.integers(20, 110, (6, 6, 3), dtype=np.uint8))
    image = ground.resize((112, 96), Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(image)
    corners = random.permutation([(28, 26), (84, 26), (28, 70), (84, 70)]).tolist()
    for shape, corner in zip([shapes] if isinstance(shapes, str) else shapes, corners, strict=False):
        alone = isinstance(shapes, str)
        x, y = (
            np.array((56, 48) if alone else corner) + random.integers(-4, 5, 2) * (3 if alone else 1)
        ).tolist()
        radius, colour = (
            random.uniform(24, 36) / (1 if alone else 1.5),
            tuple(random.integers(150, 256, 3).tolist()),
        )
        if shape == "circle":
            pen.circle((x, y), radius, colour)
        else:
            pen.regular_polygon(
                (x, y, radius * 1.2), {"square": 4, "triangle": 3}[shape], random.uniform(0, 120), colour
            )
    return image


def draw_set(folder, each, *, seed, shapes=SHAPES, prefix=""):
    random = np.random.default_rng(seed)
    for shape in shapes:
        (folder / shape).mkdir(parents=True, exist_ok=True)
        for number in range(each):
            draw(shape, random).save(folder / shape / f"{prefix}{number}.png")
    return folder


def train(source, out, **options):
    return tellapart.train(source, out, **{"size": SIZE, **options})


def command(*arguments, cwd=None, **environment):
    return subprocess.run(
        [sys.executable, "-m", "tellapart", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ
        | {"PYTHONIOENCODING": "utf-8"}
        | {name: str(value) for name, value in environment.items()},
    )


def stored(project, column, key="content"):
    """A column of the last run's samples."""
    with closing(sqlite3.connect(project / "project.db")) as database:
        return dict(
            database.execute(
                f"SELECT {key}, {column} FROM samples WHERE run = (SELECT max(run) FROM samples)"
            )
        )


def located(project, side):
    return sorted(locator for locator, at in stored(project, "side", "locator").items() if at == side)


class Counting:
    """A progress callback that counts the photos whose pixels were read."""

    read = 0

    def __call__(self, stage, done, total):
        self.read += stage == "Reading new photos"
