"""The whole loop in Chromium, from an unlabelled folder to a downloaded model."""

import csv
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect
from shapes import SHAPES, draw_set
from studio.using import TOKEN, flattened, shape_of

import tellapart
from tellapart.networks.npm import Package, locate_package
from tellapart.web.listening import running
from tellapart.web.studio import app

AXE = Package(
    name="axe-core",
    version="4.14.1",
    files={"axe.min.js": "29348999450cdf2849a8e70b7912fc2da85a849da39c0d0d5394f51d4a9ed95c"},
)
MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=120_000)


@pytest.fixture
def visit(browser):
    """Any request to another address, or any console error, fails the test."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(120_000)
    context.on(
        "request", lambda r: r.url.startswith(("http://127.0.0.1:", "data:", "blob:")) or faults.append(r.url)
    )
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("weberror", lambda error: faults.append(str(error.error)))

    def visit(address):
        page = context.new_page()
        page.goto(f"{address}/?token={TOKEN}")
        return page

    yield visit
    context.close()
    assert faults == []


def check_access(page, schemes=("light", "dark")):
    if not page.evaluate("'axe' in window"):
        page.evaluate(locate_package(AXE)["axe.min.js"].read_text("utf-8") + ";0")
    for scheme in schemes:
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("async () => (await axe.run({resultTypes: ['violations']})).violations")
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert [(v["id"], [node["html"] for node in v["nodes"]]) for v in serious] == []


def go(page, tab):
    page.locator("#tabs").get_by_role("link", name=tab).press("Enter")


def type_name(page, key, name):
    page.keyboard.press(key)
    page.get_by_label("Name", exact=True).fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)


def answer(page, most):
    for _ in range(most):
        shown = page.wait_for_selector(".stage img, .stage h2").get_attribute("alt")
        if shown is None:
            break
        page.keyboard.press(str(SHAPES.index(shape_of(shown)) + 1))
    expect(page.locator("#saved")).to_have_text("Saved")


def add_folder(page, button, folder):
    page.get_by_role("button", name=button).press("Enter")
    expect(page.get_by_label("Folder", exact=True)).not_to_have_value("")
    page.get_by_label("Folder", exact=True).fill(str(folder))
    check_access(page, ["light"])
    page.keyboard.press("Enter")


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_text(name).first.press("Enter")
    started.value.save_as(file := folder / started.value.suggested_filename)
    return file


def test_the_whole_loop_by_keyboard(start, visit, pile, new_photos, tmp_path):
    studio = start(tmp_path / "project")
    with running(studio.http.app) as address:
        page = visit(address)
        add_folder(page, "Choose a folder", pile)
        expect(page.locator(".tile").first).to_be_visible()
        for shape in SHAPES:
            type_name(page, "n", shape)
        for tile in page.locator(".tile").all()[:30]:
            expect(tile).to_be_focused()
            page.keyboard.press(str(SHAPES.index(shape_of(tile.get_attribute("aria-label"))) + 1))
        expect(page.locator(".tile .guess").first).to_be_attached()
        check_access(page)

        go(page, "Questions")
        answer(page, 30)
        check_access(page)
        go(page, "Train")
        page.get_by_role("link", name="Label random photos").press("Enter")
        answer(page, 20)
        go(page, "Train")
        page.get_by_role("button", name="Train").press("Enter")
        expect(page.get_by_role("heading", name="Run 1")).to_be_visible()

        go(page, "Batches")
        expect(page.get_by_role("button", name="Sort a new batch")).to_be_enabled()
        add_folder(
            page, "Sort a new batch", flattened(draw_set(tmp_path / "drawn", 10, seed=3), tmp_path / "week")
        )
        page.locator("[href='#questions/batch:2']").press("Enter")
        answer(page, 40)
        go(page, "Batches")
        expect(page.get_by_text("Error rate of accepted answers", exact=True)).to_be_visible()
        check_access(page)
        with download(page, "Download the table", tmp_path).open(encoding="utf-8-sig") as table:
            assert "yes" in [row["confirmed"] for row in csv.DictReader(table)]

        go(page, "Train")
        page.get_by_role("button", name="Retrain").press("Enter")
        expect(page.locator(".verdict")).to_contain_text("run 1")
        expect(page.get_by_role("button", name="Retrain")).to_be_enabled()
        check_access(page)
        go(page, "Review")
        check_access(page, ["light"])
        go(page, "Finish")
        page.get_by_role("button", name="Open the test set").press("Enter")
        page.get_by_role("button", name="Open it").press("Enter")
        expect(page.get_by_text("On the sealed photos")).to_be_visible()
        check_access(page)
        with page.expect_popup() as report:
            page.get_by_role("link", name="Read the report").press("Enter")
        expect(report.value.locator("h1")).to_contain_text("pile")
        model = download(page, "Download the model", tmp_path)
        assert b"<html" in download(page, "Download the web page", tmp_path).read_bytes()[:100]
        copy = zipfile.ZipFile(download(page, "Download a clean copy", tmp_path))
        page.context.close()
    assert all(name.split("/")[0] == shape_of(name) for name in copy.namelist())
    right = [said.label == Path(said.path).parent.name for said in tellapart.predict(model, new_photos)]
    assert sum(right) >= 20


def test_selecting_undoing_and_renaming_in_two_tabs(start, visit, trained, tmp_path):
    studio = start(shutil.copytree(trained[0], tmp_path / "project"))
    with running(studio.http.app) as address:
        other, page = visit(address), visit(address)
        tiles = page.locator(".tile")
        expect(tiles.first).to_be_focused()
        expect(page.get_by_alt_text("The heatmap")).to_be_visible()
        expect(page.locator(".alike figure")).to_have_count(6)
        check_access(page)
        for key in ("Shift+ArrowRight", "Shift+ArrowRight", "ArrowLeft", " "):
            page.keyboard.press(key)
        expect(page.locator(".bar")).to_contain_text("2 photos selected")
        type_name(page, "n", MARKUP)
        for tab in (page, other):
            expect(tab.locator(".tile .chip", has_text=MARKUP)).to_have_count(2)

        page.keyboard.press("x")
        expect(tiles.nth(3)).to_contain_text("Excluded")
        page.keyboard.press("u")
        expect(tiles.nth(3)).to_have_text("circle")
        page.keyboard.press("z")
        expect(page.locator(".zoom img")).to_be_visible()
        check_access(page, ["dark"])
        page.keyboard.press("Escape")
        page.keyboard.press("m")
        expect(page.locator("h1")).to_have_text("More like this")
        expect(tiles.first).to_be_visible()

        page.locator(".side").get_by_role("link", name=MARKUP).press("Enter")
        expect(page.locator("h1")).to_have_text(MARKUP)
        page.get_by_role("button", name="Rename or merge").focus()
        type_name(page, "Enter", "square")
        expect(page.locator("h1")).to_have_text("square")
        page.context.close()
    assert [known["name"] for known in studio.summary["classes"]] == list(SHAPES)


def test_the_modules_pass_the_type_checker(tmp_path):
    checked = subprocess.run(
        [
            shutil.which("npx"),
            "--yes",
            "--package",
            "typescript@5.9.3",
            "tsc",
            "-p",
            Path(app.__file__).parent / "static",
        ],
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert (checked.returncode, checked.stdout) == (0, "")
