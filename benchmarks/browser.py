"""How often the exported page gives `predict`'s label, starting from JPEG files. It times nothing.

    python benchmarks/browser.py DATA/trash

The photos of `test` are stored again in all eight Exif orientations in turn, so that each is upright only if
its tag is obeyed. Those with the first orientation keep their own bytes.
"""

import argparse
import csv
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright
from processes import print_table

import tellapart

# What undoes each of Exif's orientations 2 to 8.
STORED = [
    "FLIP_LEFT_RIGHT",
    "ROTATE_180",
    "FLIP_TOP_BOTTOM",
    "TRANSPOSE",
    "ROTATE_90",
    "TRANSVERSE",
    "ROTATE_270",
]


def store_turned(photos: list[Path], folder: Path) -> None:
    folder.mkdir()
    for index, photo in enumerate(photos):
        if index % 8 == 0:
            shutil.copy(photo, folder / f"{index}.jpg")
            continue
        exif = Image.Exif()
        exif[0x0112] = index % 8 + 1
        turned = tellapart.read_photo(photo).transpose(Image.Transpose[STORED[index % 8 - 1]])
        turned.save(folder / f"{index}.jpg", exif=exif, quality=92)


def label_in_browser(page_file: Path, folder: Path) -> tuple[list[dict[str, str]], list[str]]:
    """The page's CSV, and the requests that it made."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, requests = browser.new_page(offline=True), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(page_file.as_uri(), timeout=0)
        page.set_input_files("#folder", folder)
        expect(page.locator("#state")).to_contain_text("done.", timeout=3_600_000)
        with page.expect_download() as download:
            page.click("#download")
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
    return rows, [url for url in requests if not url.startswith((page_file.as_uri(), "blob:", "data:"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="A set with train/ and test/.")
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--photos", type=int, help="Only this many.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project, folder, page = (Path(scratch, name) for name in ("project", "photos", "page.html"))
        tellapart.train(given.data / "train", project, effort=given.effort)
        tellapart.export(project, web=page)
        store_turned(sorted(given.data.glob("test/*/*.jpg"))[: given.photos], folder)
        rows, requests = label_in_browser(page, folder)
        pairs = list(zip(rows, tellapart.predict(project, folder), strict=True))
    assert all(Path(row["path"]).name == Path(ours.path).name for row, ours in pairs)
    figures = {
        "Photos": len(pairs),
        "Same label": sum(row["label"] == ours.label for row, ours in pairs),
        "Same status": sum(row["status"] == ours.status for row, ours in pairs),
        "Largest gap": f"{max(abs(float(row['probability']) - ours.probability) for row, ours in pairs):.6f}",
        "Requests": len(requests),
    }
    print_table(list(figures), [list(figures.values())])


if __name__ == "__main__":
    main()
