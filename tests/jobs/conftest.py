import pytest

import tellapart
from tellapart.photos import stamps


@pytest.fixture(scope="session")
def model(trained):
    return tellapart.load(trained[0])


@pytest.fixture(autouse=True)
def settled_at_once(monkeypatch):
    """A file that was written in the last two seconds is otherwise never taken as unchanged."""
    monkeypatch.setattr(stamps, "_SETTLED_AFTER_S", 0)
