from contextlib import ExitStack

import pytest
from studio.using import Client, flattened


@pytest.fixture
def pile(photos, tmp_path):
    """The shapes in one folder. Only their names tell the tests what they show."""
    return flattened(photos, tmp_path / "pile")


@pytest.fixture
def start():
    """Opens studios, and closes them when the test ends."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Client.opening(*arguments, **options))


@pytest.fixture
def fresh(start, pile, tmp_path):
    """A studio on the unlabelled pile, with its classes named."""
    studio = start(tmp_path / "project", pile)
    for name in ("circle", "square", "triangle"):
        studio.post("classes", name=name)
    return studio
