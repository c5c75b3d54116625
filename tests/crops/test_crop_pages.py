import io

import numpy as np
import pytest
from crops.colour_model import colour_model, colour_set, green_spot
from PIL import Image

import tellapart
from tellapart.wording import probability_text

MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return colour_model(tmp_path_factory.mktemp("model"), labels=["red", MARKUP, "blue", "other"])


@pytest.fixture
def opened(model, show, tmp_path):
    def opened(source, **options):
        result = tellapart.crops(model, source, html=tmp_path / "crops.html", **options)
        return result, show((tmp_path / "crops.html").read_text("utf-8"))

    return opened


def test_the_keyboard_replays_all_25_crops(opened):
    result, page = opened(green_spot(), truth="red")
    seen = []
    for key in ("Tab", "Tab", "Home"):
        page.keyboard.press(key)
    for _ in range(5):
        for key in ("Shift+Tab", "Home"):
            page.keyboard.press(key)
        for _ in range(5):
            square = page.locator(".crop-explorer rect:visible")
            answer = page.locator(".crop-explorer .answers:visible tbody tr").first
            seen.append(
                (float(square.get_attribute("x")), answer.locator("bdi, td:last-child").all_inner_texts())
            )
            page.keyboard.press("ArrowRight")
        for key in ("Tab", "ArrowRight"):
            page.keyboard.press(key)
    assert seen == [(c.box_xyxy[0], [c.label, probability_text(c.probability)]) for c in result.grid]
    assert MARKUP in {crop.label for crop in result.grid}
    assert page.get_by_role("slider", name="Size").get_attribute("aria-valuetext").startswith("100%: red")
    assert page.locator(".crop-steps p").all_inner_texts() == [step.sentence for step in result.steps]


@pytest.mark.parametrize("size", [(1280, 853), (40, 20), (6000, 500), (400, 500)], ids=str)
def test_the_square_lies_on_what_was_cropped(opened, size):
    _, page = opened(green_spot(*size), focus_x=70)
    page.set_viewport_size({"width": 380, "height": 800})
    page.get_by_role("slider", name="Focus").fill("70")
    page.get_by_role("slider", name="Size").fill("40")
    shot = page.locator(".crop-explorer .crop-photo:visible").screenshot()
    red, green, blue = np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), int).transpose(2, 0, 1)
    drawn, spot = (
        np.argwhere((red > 240) & (abs(green - 216) < 12) & (blue < 100)),
        np.argwhere(green - red > 60),
    )
    assert [*spot.min(0), *spot.max(0)] == pytest.approx([*drawn.min(0), *drawn.max(0)], abs=4)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_sets_page_has_every_variant_and_the_falls(opened, tmp_path):
    result, page = opened(colour_set(tmp_path / "photos"))
    assert page.locator(".data tbody tr, .crop-grid tbody td").count() == len(result.variants)
    assert page.locator(".crop-falls .crop-photo").count() == len(result.falls)
    assert "The crop gives blue" in page.locator(".crop-falls figure").first.inner_text()
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
