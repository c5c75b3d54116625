import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from shapes import draw_set, train


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TELLAPART_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cold(tmp_path, monkeypatch):
    """An empty cache's folder, which is not made yet."""
    monkeypatch.setenv("TELLAPART_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Three classes of 40. Tests that change them take a copy."""
    return draw_set(tmp_path_factory.mktemp("photos"), 40, seed=0)


@pytest.fixture
def source(photos, tmp_path):
    """A copy of `photos` that a test may change."""
    return shutil.copytree(photos, tmp_path / "source")


@pytest.fixture(scope="session")
def new_photos(tmp_path_factory):
    return draw_set(tmp_path_factory.mktemp("new"), 8, seed=1)


@pytest.fixture(scope="session")
def trained(photos, tmp_path_factory):
    """A project and its run, for tests that only read them."""
    project = tmp_path_factory.mktemp("project")
    return project, train(photos, project)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page from disk. Any request beyond the file, or any console error, fails the test."""
    page, file, faults = browser.new_page(), tmp_path / "page.html", []
    page.on("request", lambda r: r.url.startswith((file.as_uri(), "data:", "blob:")) or faults.append(r.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))

    def show(html):
        file.write_text(html, encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert faults == []


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA skipped test counts as a failure.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
