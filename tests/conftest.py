import os

import pytest
from shapes import draw_set, train


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TELLAPART_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Three classes of 40. Tests that change them take a copy."""
    return draw_set(tmp_path_factory.mktemp("photos"), 40, seed=0)


@pytest.fixture(scope="session")
def new_photos(tmp_path_factory):
    return draw_set(tmp_path_factory.mktemp("new"), 8, seed=1)


@pytest.fixture(scope="session")
def trained(photos, tmp_path_factory):
    """A project and its run, for tests that only read them."""
    project = tmp_path_factory.mktemp("project")
    return project, train(photos, project)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter.stats.get("skipped"):
        reporter.write_line("\nA skipped test counts as a failure.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
