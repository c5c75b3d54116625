import csv

import numpy as np
import pytest

import tellapart
from tellapart.photos.drawing import new_batch
from tellapart.photos.trays import draw_tray


def draw_trays(folder, count, seed, sealed=0):
    """Returns their table of boxes."""
    rng = np.random.default_rng(seed)
    with (folder / "boxes.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["path", "label", "xmin", "ymin", "xmax", "ymax", "split"])
        for number in range(count):
            tray, boxes = draw_tray(new_batch(rng), rng)
            tray.save(folder / f"{number}.png")
            side = "test" if number >= count - sealed else "train" if sealed else ""
            table.writerows([f"{number}.png", box.label, *box.box_xyxy, side] for box in boxes)
    return folder / "boxes.csv"


@pytest.fixture(scope="session")
def trays(tmp_path_factory):
    return draw_trays(tmp_path_factory.mktemp("trays"), 13, seed=0, sealed=3)


@pytest.fixture(scope="session")
def new_trays(tmp_path_factory):
    return draw_trays(tmp_path_factory.mktemp("new-trays"), 10, seed=1)


@pytest.fixture(scope="session")
def many_trays(tmp_path_factory):
    return draw_trays(tmp_path_factory.mktemp("many-trays"), 32, seed=2)


@pytest.fixture(scope="session")
def searching(trays, tmp_path_factory):
    """A project with the default model and its run, for tests that only read them."""
    project = tmp_path_factory.mktemp("searching")
    return project, tellapart.train(trays, project, size=112)
