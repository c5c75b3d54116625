"""How long the studio keeps a person waiting, in Chromium.

python benchmarks/studio.py CLASS_FOLDERS [--photos 50000] [--retrain 3000] [--size 28]

The grid and the questions get --photos of them as one unlabelled batch. A second project has --retrain
with their labels, and one of those is changed before each run. --size only makes the features cheap.
"""

import argparse
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright
from processes import TELLAPART, print_table

GRID_PAGE, SAVED = "A grid page", "The same, until it is on disk"
RETRAINED = "Retrain, until the score and comparison show"

# From the action until the frame after the condition holds.
TIMED = """async () => {{
  const frame = () => new Promise(requestAnimationFrame);
  const $ = (selector) => document.querySelector(selector);
  const press = (key) =>
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {{key, bubbles: true}}));
  const before = {before}, started = performance.now();
  {action};
  do await frame(); while (!({done}) && performance.now() - started < 60_000);
  await frame();
  return performance.now() - started;
}}"""
IN_VIEW = (
    "[...document.querySelectorAll('.tile img')].filter((i) => i.getBoundingClientRect().top < innerHeight)"
)
GRID_SHOWN = f"$('.tile') && $('.tile') !== before && {IN_VIEW}.every((image) => image.complete)"
IDLE = (
    "document.querySelector('.working').hidden && document.querySelector('#saved').textContent !== 'Saving…'"
)


def copied(source: Path, count: int, folder: Path) -> Path:
    by_class = [sorted(inside.iterdir()) for inside in sorted(source.iterdir())]
    for file in islice(filter(None, chain.from_iterable(zip_longest(*by_class))), count):
        (folder / file.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder / file.parent.name)
    return folder


@contextmanager
def opened(browser, *arguments, patience_s: float = 0):
    """With no `patience_s`, it waits for ever."""
    command = [*TELLAPART, "studio", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.set_default_timeout(1000 * patience_s)
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector(".tile")
            settle(page)
            yield page
            page.close()
        finally:
            server.terminate()


def settle(page) -> None:
    page.wait_for_function(f"() => {IDLE}", polling=100)
    page.wait_for_timeout(400)


def timed(page, action: str, done: str, before: str = "null") -> float:
    milliseconds = page.evaluate(TIMED.format(action=action, done=done, before=before))
    settle(page)
    return milliseconds


def labelling(page, repeats: int):
    for name in "abc":
        page.keyboard.press("a")
        page.keyboard.press("n")
        page.keyboard.type(f"{name}\n")
        page.wait_for_selector("dialog", state="detached")
        settle(page)
    like = page.locator(".tile").first.get_attribute("data-id")
    lists = ["unlabelled", "clusters", "cluster:0", f"like:{like}", "all"] * (repeats // 2)
    yield (
        GRID_PAGE,
        [timed(page, f"location.hash = 'photos/{name}'", GRID_SHOWN, "$('.tile')") for name in lists],
    )
    page.evaluate("location.hash = 'photos/unlabelled'")
    settle(page)
    shown, tile = "before.classList.contains('confirmed')", "document.activeElement"
    yield "A key in the grid", [timed(page, "press('1')", shown, tile) for _ in range(repeats)]
    saved = "$('#saved').textContent === 'Saved'"
    yield SAVED, [timed(page, "press('2')", saved) for _ in range(repeats)]
    page.evaluate("location.hash = 'questions'")
    page.wait_for_selector(".stage img")
    settle(page)
    shown = "$('.stage img')?.complete && $('.stage img') !== before"
    yield (
        "A key, until the next question",
        [timed(page, "press('3')", shown, "$('.stage img')") for _ in range(repeats)],
    )


def retraining(page, repeats: int):
    times = []
    for run in range(2, 2 + repeats // 2):
        page.evaluate("location.hash = 'photos/all'")
        page.locator(".tile").nth(run).click()
        page.keyboard.press("2")
        page.evaluate("location.hash = 'train'")
        page.wait_for_selector("text=changed since")
        shown = f"[...document.querySelectorAll('h2')].some((h) => h.textContent === 'Run {run}')"
        times.append(timed(page, "$('button[data-key=train]').click()", shown))
    yield RETRAINED, times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    for name, default in (("photos", 50_000), ("retrain", 3000), ("size", 28), ("repeats", 10)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for steps, count, flags in (
            (labelling, options.photos, ["--unlabelled"]),
            (retraining, options.retrain, []),
        ):
            folder = Path(scratch, steps.__name__)
            photos = copied(options.source, count, folder / "photos")
            with opened(
                browser, folder / "project", "--photos", photos, "--size", options.size, *flags
            ) as page:
                for what, times in steps(page, options.repeats):
                    rows.append([what, f"{count:,}", f"{median(times):,.0f}", f"{max(times):,.0f}"])
    print_table(["What", "Photos", "Median, ms", "Slowest, ms"], rows)


if __name__ == "__main__":
    main()
