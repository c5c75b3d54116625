"""The exported page, in a real browser with the network off."""

import base64
import io
import json
import shutil
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin
from playwright.sync_api import expect
from starlette.staticfiles import StaticFiles

import tellapart
from tellapart.explaining.heatmaps import Explainer
from tellapart.explaining.overlays import overlay
from tellapart.models.inputs import pixels_of
from tellapart.photos.tables import write_csv
from tellapart.records.samples import Sample
from tellapart.web.listening import running

HOSTILE_TAGS = ("=1+1", '</script><img src=x>, "é"', "-3")


@pytest.fixture(scope="module")
def shapes(opening, exported):
    with opening((exported / "page.html").as_uri()) as labeller:
        yield labeller


@pytest.fixture(scope="module")
def colours(opening, colour_model):
    """A tags model's page, from a static host."""
    path = colour_model(HOSTILE_TAGS)
    tellapart.export(path, web=path.with_name("page.html"))
    with running(StaticFiles(directory=path.parent)) as address, opening(f"{address}/page.html") as labeller:
        labeller.model = tellapart.load(path)
        yield labeller


def shown(page):
    url = page.eval_on_selector("#chosen canvas", "canvas => canvas.toDataURL()")
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB")


def difference(picture, other):
    assert picture.size == other.size
    return np.abs(np.asarray(picture, float) - np.asarray(other, float)).mean()


def read_by_the_worker(labeller, file, min_side_px):
    height, width, values = labeller.page.workers[0].evaluate(
        """async ([bytes, minSidePx]) => {
            const file = new Blob([Uint8Array.fromBase64(bytes)]);
            const { rgb, width, height } = await readPicture(file, { minSidePx });
            return [height, width, new Uint8Array(rgb.buffer).toBase64()];
        }""",
        [base64.b64encode(file.read_bytes()).decode(), min_side_px],
    )
    return np.frombuffer(base64.b64decode(values), np.uint8).reshape(height, width, 3)


def assert_read_alike(labeller, file, within):
    recipe = labeller.model.metadata.framing
    ours = pixels_of(Sample(locator=file.name, file=file), recipe)
    theirs = read_by_the_worker(labeller, file, recipe.decode_side_px)
    assert difference(Image.fromarray(ours), Image.fromarray(theirs)) <= within, file.name


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_every_rotation_gives_pythons_pixels(colours, noise, tmp_path, suffix):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        Image.fromarray(noise).save(file := tmp_path / f"{orientation}.{suffix}", exif=exif, lossless=True)
        assert_read_alike(colours, file, 0)


def test_gamma_transparency_and_profiles_give_pythons_pixels(colours, noise, tmp_path):
    gamma = PngImagePlugin.PngInfo()
    gamma.add(b"gAMA", struct.pack(">I", 100_000))
    Image.fromarray(noise).save(tmp_path / "gamma.png", pnginfo=gamma)
    Image.fromarray(np.dstack([noise, noise[::-1, :, 0]])).save(tmp_path / "clear.png")
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    Image.fromarray(noise).save(tmp_path / "profile.png", icc_profile=swapped)
    Image.fromarray(noise).save(tmp_path / "xmp.jpg", xmp=b'<x tiff:Orientation="8"/>')
    for file in tmp_path.iterdir():
        assert_read_alike(colours, file, 0.5)


def test_a_photo_too_large_for_a_phones_canvas_is_read_in_tiles(colours, noise, tmp_path):
    large = Image.fromarray(noise).resize((4803, 3605), Image.Resampling.BILINEAR)
    large.save(tmp_path / "large.jpg", quality=95, subsampling=0)
    assert_read_alike(colours, tmp_path / "large.jpg", 1)


def test_the_csv_is_the_commands_and_text_stays_text(colours, tmp_path):
    names = {"=cmd.png": (250, 250, 250), "a, 'b'.png": (240, 20, 20), "né.png": (9, 9, 9)}
    for name, colour in names.items():
        Image.new("RGB", (8, 8), colour).save(tmp_path / name)
    files = [tmp_path / name for name in names]
    rows = colours.label(files)

    predictions = colours.model.predict(files)
    wanted = [row | {"path": Path(row["path"]).name} for row in predictions.rows()]
    write_csv(tmp_path / "wanted.csv", predictions.columns.headers(), wanted)
    assert colours.csv == (tmp_path / "wanted.csv").read_bytes()
    assert rows[0]["path"] == "'=cmd.png"
    expect(colours.page.locator("#chosen h2")).to_have_text("; ".join(HOSTILE_TAGS))
    expect(colours.page.locator("#chosen figcaption")).to_contain_text("no heatmap")
    assert colours.page.locator("img").count() == 0


def test_files_that_cannot_be_decoded_are_named(colours, noise, tmp_path):
    for suffix in ("png", "jpg", "tif"):
        Image.fromarray(noise).save(tmp_path / f"whole.{suffix}")
    Image.fromarray(noise[..., 0].astype(np.uint16) * 16).save(tmp_path / "deep.png")
    png, jpeg = ((tmp_path / name).read_bytes() for name in ("whole.png", "whole.jpg"))
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + png[24:29]
    files = {
        "bomb.png": png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:],
        "cut.jpg": jpeg[: len(jpeg) // 2],
        "cut.png": png[: len(png) // 2],
        "empty.jpg": b"",
        "phone.heic": b"\0\0\0\x18ftypheic" + bytes(40),
        "text.jpg": b"not a photo",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    reasons = {row["path"]: row["reason"] for row in colours.label(sorted(tmp_path.iterdir()))}
    assert [name for name, reason in reasons.items() if not reason] == ["whole.jpg", "whole.png"]
    for name, word in {"bomb.png": "too large", "phone.heic": "HEIC", "deep.png": "16-bit"}.items():
        assert word in reasons[name]
    colours.page.click("[data-filter=unreadable]")
    expect(colours.page.locator(".tile")).to_have_count(8)
    expect(colours.page.locator(".tile").first).to_contain_text("bomb.png")


def test_a_dropped_folder_is_walked_and_only_a_page_of_it_is_drawn(colours, noise, tmp_path):
    folder = tmp_path / "trip"
    for name in ("day", ".hidden"):
        (folder / name).mkdir(parents=True)
    Image.fromarray(noise).save(folder / ".hidden/0.png")
    for name in [*(f"day/{number}.png" for number in range(130)), "day/0.mov", "notes.txt"]:
        shutil.copy(folder / ".hidden/0.png", folder / name)
    wanted = [f"trip/day/{number}.png" for number in range(130)]
    assert [row["path"] for row in colours.label(folder, "#folder")] == wanted

    page = colours.page
    page.click("#clear")
    session, data = page.context.new_cdp_session(page), {"items": [], "files": [str(folder)]}
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": 300, "y": 300, "data": data | {"dragOperationsMask": 1}}
        session.send("Input.dispatchDragEvent", event)
    assert [row["path"] for row in colours.rows()] == wanted
    expect(page.locator(".tile")).to_have_count(24)
    page.get_by_role("button", name="Next").press("Enter")
    page.locator(".tile").first.press("Enter")
    expect(page.locator("#chosen [data-path]")).to_have_text("trip/day/24.png")


def test_a_touch_screen_is_offered_its_camera(colours, noise, tmp_path):
    page = colours.page
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Take a photo").click()
    assert chooser.value.element.get_attribute("capture") == "environment"
    Image.fromarray(noise).save(tmp_path / "taken.jpg")
    chooser.value.set_files(tmp_path / "taken.jpg")
    expect(page.locator("#chosen [data-path]")).to_have_text("taken.jpg")
    session.detach()


def test_the_answer_and_heatmap_are_pythons(shapes, model, new_photos):
    photo = new_photos / "triangle/0.png"
    (row,) = shapes.label([photo])
    image = tellapart.read_photo(photo)
    heatmap, prediction = Explainer(model).explain(np.asarray(image))
    page = shapes.page
    assert row["label"] == prediction.label
    expect(page.locator("#chosen tbody th")).to_have_text([ranked.label for ranked in prediction.top])
    expect(page.locator("#chosen [data-status]")).to_have_text(prediction.status)
    expect(page.locator("#trouble")).to_be_hidden()
    drawn = overlay(image, heatmap, 900)
    assert difference(shown(page), drawn) < 2
    page.uncheck("#heat")
    assert difference(shown(page), image.resize(drawn.size)) < 2 < difference(shown(page), drawn)


def test_the_page_can_be_stopped_while_it_works(shapes, photos):
    shapes.page.set_input_files("#folder", photos)
    expect(shapes.page.locator("#state")).to_contain_text("Labelling")
    shapes.page.click("#stop")
    assert 0 < len(shapes.rows()) < 120


def test_the_policy_forbids_requests_and_no_training_photo_is_held(exported, photos):
    page = (exported / "page.html").read_text("utf-8")
    policy = page.partition('Content-Security-Policy" content="')[2].partition('"')[0]
    sources = {source for directive in policy.split("; ") for source in directive.split()[1:]}
    local = {"'none'", "data:", "blob:", "'unsafe-inline'", "'wasm-unsafe-eval'"}
    assert policy.startswith("default-src 'none'")
    assert all(source.startswith("'sha256-") for source in sources - local)
    assert "data:image" not in page
    assert photos.name not in page
    settings = json.loads(page.partition('id="settings">')[2].partition("</script>")[0])
    assert base64.b64decode(settings["check"]["picture"]) == (exported / "check.png").read_bytes()
