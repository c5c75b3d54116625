import shutil

import pytest
from manual.reader import Reader
from manual.workspace import draw_workspace


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    return draw_workspace(tmp_path_factory.mktemp("workspace"))


@pytest.fixture
def reader(workspace, tmp_path, monkeypatch):
    """At work in a fresh copy of the workspace."""
    folder = shutil.copytree(workspace, tmp_path / "work")
    with monkeypatch.context() as patch:
        patch.chdir(folder)
        yield Reader(patch)
    shutil.rmtree(folder)  # Its models and weights take hundreds of megabytes.
