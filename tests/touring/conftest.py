import pytest
from shapes import train

import tellapart


@pytest.fixture(scope="session")
def toured(photos, tmp_path_factory):
    """A project that had only its default model, its tour, and what was announced."""
    folder, announced = tmp_path_factory.mktemp("toured"), []
    train(photos, folder / "project")
    before = (folder / "project/model.onnx").read_bytes()
    tour = tellapart.tour(folder / "project", folder / "tour.html", announce=announced.append)
    assert (folder / "project/model.onnx").read_bytes() == before
    return tour, announced
