"""Remakes the pictures beside this file, from the demo's drawn parts.

python docs/screenshots.py
"""

import io
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import tellapart
from tellapart.workflows import drawn

DOCS = Path(__file__).resolve().parent
IDLE = "document.querySelector('.working').hidden && [...document.images].every((image) => image.complete)"


def save(png: bytes, name: str) -> None:
    Image.open(io.BytesIO(png)).save(DOCS / f"{name}.webp", quality=80, method=6)


def report(page: Page) -> None:
    page.goto(Path("line-3/report.html").resolve().as_uri())
    summary = page.locator("#summary").bounding_box()
    page.set_viewport_size({"width": 1120, "height": round(summary["y"] + summary["height"]) + 24})
    save(page.screenshot(), "report")


def heatmap(page: Page) -> None:
    tellapart.explain("line-3", "new-batch/1-cracked.jpg", html="why.html")
    page.goto(Path("why.html").resolve().as_uri())
    save(page.locator(".explanation").screenshot(), "heatmap")


def studio(page: Page) -> None:
    command = [sys.executable, "-m", "tellapart", "studio", "line-3", "--photos", "next-week", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.set_viewport_size({"width": 1360, "height": 860})
            page.goto(server.stdout.readline().strip() + "#photos/clusters")
            page.wait_for_selector(".chip.guess")
            page.wait_for_function(f"() => {IDLE}")
            for tile in page.locator(".tile", has_text="cracked?").all()[:2]:
                tile.click(modifiers=["ControlOrMeta"])
            page.wait_for_selector(".inspector .alike img")
            page.wait_for_function(f"() => {IDLE}")
            save(page.screenshot(), "studio")
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), sync_playwright() as playwright:
        drawn.write_missing(Path(), drawn.part_files())
        Path("next-week").mkdir()
        for photo in Path("parts").glob("*/day1[4-9]-*"):  # These days come to the studio without labels.
            photo.rename(Path("next-week", photo.name))
        tellapart.train("parts", out="line-3")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for shoot in (report, heatmap, studio):
            page = browser.new_page(viewport={"width": 1120, "height": 900})
            page.set_default_timeout(300_000)
            shoot(page)
        browser.close()


if __name__ == "__main__":
    main()
