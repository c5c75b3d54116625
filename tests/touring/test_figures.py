"""Every control, with the network off. What the page computes is checked against the library."""

import json
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.stats import entropy
from touring.tour_pages import data_of

import tellapart
from tellapart.learning.calibration import probabilities_of
from tellapart.learning.comparing import headline
from tellapart.learning.nearest import nearest, nearest_outside_fold, vote_shares
from tellapart.networks.cache import cache_folder
from tellapart.searching.windows import Asked, plan
from tellapart.workflows.touring.inside import Probe


@pytest.fixture(scope="module")
def opened(browser, toured):
    page, address, faults = browser.new_page(offline=True), Path(toured[0].page).as_uri(), []
    page.on("request", lambda r: r.url.startswith((address, "data:", "blob:")) or faults.append(r.url))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.goto(address)
    yield page, faults
    page.close()


@pytest.fixture
def page(opened):
    page, faults = opened
    page.click('[data-pick="0"]')
    yield page
    assert faults == []


@pytest.fixture(scope="module")
def data(toured):
    return data_of(toured[0])


def choose(figure, **values):
    for name, value in values.items():
        if isinstance(value, str):
            figure.locator(f'[data-control={name}][value="{value}"]').check()
        else:
            figure.locator(f"[data-control={name}]").fill(f"{value:g}")


def says(figure, name):
    return figure.locator(f"[data-says={name}]").text_content()


def values_of(parts, attribute):
    return parts.evaluate_all(f"parts => parts.map(part => Number(part.getAttribute('{attribute}')))")


def model_of(toured, name):
    return tellapart.load(Path(toured[0].project, "tour-models", f"{name}.onnx"))


def test_the_whole_page_follows_the_photo(page):
    def shown():
        return set(values_of(page.locator("[data-photo]:not([hidden])"), "data-photo"))

    first_maps = page.inner_html("#funnel [data-output]")
    page.click('[data-step="-1"]')
    assert shown() == {11}
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    assert shown() == {1}
    assert page.inner_html("#funnel [data-output]") != first_maps
    assert page.inner_text(".picked b:visible") in page.inner_text(".class-row.followed")
    page.click('.rail [href="#looking"]')
    expect(page.locator(".rail [aria-current]")).to_have_text("Where it looks")


def test_guessing_flatters_accuracy_alone(page):
    figure = page.locator("#lazy")
    choose(figure, share=95)
    assert (says(figure, "accuracy"), says(figure, "balanced")) == ("95%", "33%")
    assert figure.locator(".hit").count() == 95


def test_the_values_under_the_pointer_are_the_networks_input(page, toured):
    page.click('[data-pick="2"]')
    pixels = np.asarray(tellapart.read_photo(toured[0].photos[2]))
    (framed,) = Probe(model_of(toured, "dinov2").file, ["framed"]).read(pixels)
    figure, places = page.locator("#pixels"), set()
    frame = figure.locator(".frame").first
    for move in (lambda: frame.hover(position={"x": 3, "y": 150}), lambda: frame.press("ArrowUp")):
        move()
        places.add(place := says(figure, "place"))
        left, top = (int(word.strip(",")) for word in place.split()[2::2])
        shown = np.array(figure.locator(".values td").all_text_contents()[36:], int).reshape(3, 6, 6)
        assert np.array_equal(shown.transpose(1, 2, 0), framed[top : top + 6, left : left + 6])
    assert len(places) == 2


@pytest.mark.parametrize(
    ("k", "each", "metric"), [(1, 20, "l2"), (7, 12, "l1"), (25, 20, "l2"), (9, 2, "l1")]
)
def test_the_vote_is_the_librarys(page, data, k, each, metric):
    points, figure = np.array(data["plane"]["points"], np.float32), page.locator("#vote")
    learned = points[:, 3] != data["plane"]["ownFold"]
    rows = np.concatenate([np.flatnonzero(learned & (points[:, 2] == label))[:each] for label in (0, 1)])
    choose(figure, k=k, each=each, metric=metric)
    plane, queries = figure.locator(".plane"), []
    for move in (
        lambda: plane.click(position={"x": 170, "y": 260}),
        lambda: plane.press("ArrowRight"),
        figure.locator("[data-reset]").click,
    ):
        move()
        queries.append(query := list(json.loads(figure.locator(".query").get_attribute("data-at")).values()))
        voters = rows[nearest(points[rows, :2], np.float32([query]), min(k, len(rows)), metric)]
        assert values_of(figure.locator(".near"), "data-index") == voters[0].tolist()
        winner = vote_shares(voters, points[:, 2:3] == [0, 1]).argmax()
        assert int(says(figure, "votes1")) == points[voters, 2].sum()
        assert says(figure, "verdict").split("'")[1] == data["plane"]["classes"][winner]
    assert queries[0] != queries[1] != queries[2] == data["photos"][0]["colours"]


@pytest.mark.parametrize("metric", ["l1", "l2"])
def test_cross_validation_is_the_librarys(page, data, metric):
    points, figure = np.array(data["plane"]["points"], np.float32), page.locator("#folds")
    truth = points[:, 2:3] == [0, 1]
    neighbours = nearest_outside_fold(points[:, :2], points[:, 3].astype(int), 25, metric)
    for k in (1, 5, 13, 25):
        choose(figure, k=k, metric=metric)
        score = headline(vote_shares(neighbours[:, :k], truth), truth, "classes")(np.arange(len(truth)))
        assert float(says(figure, "score")[:-1]) == pytest.approx(100 * score, abs=0.051)


def test_turning_the_axes_changes_l1_alone(page):
    figure = page.locator("#turning")
    for angle in (20, 45, 70):
        choose(figure, angle=angle)
        assert "changed" in says(figure, "l1")
        assert "the same" in says(figure, "l2")


def test_clusters_that_are_further_apart_are_easier(page):
    figure = page.locator("#clusters")
    choose(figure, train=120, test=400, apart=0, k=1)
    assert figure.locator(".plane .point").count() == 120
    own, new = (int(part.split()[-1]) for part in says(figure, "summary").split("%")[:2])
    assert own == 100
    assert 40 < new < 60
    choose(figure, apart=5, k=9)
    assert int(says(figure, "summary").split("%")[1].split()[-1]) > 95


def test_the_three_copies_are_equally_far_away(page):
    figure, distances = page.locator("#copies"), []
    figure.scroll_into_view_if_needed()
    expect(figure.locator("[data-says=covered]")).to_contain_text("L2")
    for shift in (2, 9):
        choose(figure, shift=shift)
        read = "all => all.map(c => [...c.getContext('2d').getImageData(0, 0, c.width, c.height).data])"
        original, *copies = np.array(figure.locator("canvas").evaluate_all(read), float)
        distances.append(np.linalg.norm(copies - original, axis=1))
        assert distances[-1] == pytest.approx(distances[-1][0], rel=0.005)
    assert distances[1][0] > distances[0][0] > 0


def test_only_two_lines_separate_the_four_clusters(page):
    figure = page.locator("#straight")
    for angle, offset in ((45, 0.35), (0, 0), (135, -0.5)):
        choose(figure, angle=angle, offset=offset)
        assert int(says(figure, "right").split()[0]) < 24
    choose(figure, angle=45, offset=0.35, lines="2")
    assert says(figure, "right") == "24 of 24"


def test_blocks_show_their_own_output(page, data):
    outputs = data["photos"][0]["outputs"]
    page.click('[data-network=scratch][data-block="1"]')
    assert "32 maps" in says(page.locator("#funnel"), "shape")
    assert outputs["scratch"][1]["url"] in page.inner_html("#funnel [data-output]")
    for network in ("scratch", "pretrained"):
        choose(page.locator("#maps"), network=network)
        means = [float(mean) for mean in page.locator("[data-pooled] b").all_text_contents()]
        assert means == pytest.approx(outputs[network][-1]["means"], abs=0.0051)


def test_the_softmax_is_the_librarys(page, toured, data):
    figure, model = page.locator("#softmax"), model_of(toured, "dinov2")
    columns = values_of(figure.locator("[data-column]"), "data-column")
    own = np.array(list(model.predict(toured[0].photos[0])[0].probabilities.values()))
    assert values_of(figure.locator("output"), "data-value") == pytest.approx(own[columns], abs=1e-4)

    logits = np.array([0.4, -0.2, 0.3])
    for column, logit in enumerate(logits):
        figure.locator(f'[data-column="{column}"]').fill(str(logit))
    choose(figure, octaves=2)
    expected = probabilities_of(logits[None] / (4 * data["temperature"]), "classes")[0]
    assert values_of(figure.locator("output"), "data-value") == pytest.approx(expected[columns])
    assert float(says(figure, "entropy").split()[0]) == pytest.approx(entropy(expected, base=2), abs=0.0051)
    figure.locator("[data-column]").first.fill("1e300")
    assert values_of(figure.locator("output"), "data-value") == [1, 0, 0]
    figure.locator("[data-reset]").click()
    assert values_of(figure.locator("output"), "data-value") == pytest.approx(own[columns], abs=1e-4)


def test_the_crop_sliders_move_the_square(page):
    explorer = page.locator("#explorer [data-photo]:visible")
    explorer.locator("[name=size]").fill("40")
    explorer.locator("[name=focus]").fill("70")
    assert "Focus 70%, size 40%" in explorer.inner_text()


def test_windows_and_boxes_are_the_librarys(page, data):
    figure, search = page.locator("#sliding"), data["search"]
    for across, window in enumerate(search["windows"]):
        for along, stride in enumerate(search["strides"]):
            choose(figure, window=across, stride=along)
            (grid,) = plan(search["size"], Asked(windows=((window, window),), stride=stride), None, "it")
            assert says(figure, "crops") == f"{grid.count:,}"

    drawn, window, stride = cache_folder() / "tours/drawn", search["windows"][2], search["strides"][2]
    found = tellapart.search(
        drawn / "trays-project", drawn / "new-tray.jpg", window=window, stride=stride, raw=True
    )
    picture = found.pictures[0]
    for stage, boxes in (("windows", ()), ("before", picture.candidates), ("after", picture.found)):
        choose(figure, window=2, stride=2, stage=stage)
        assert values_of(figure.locator("[data-boxes] rect"), "x") == [box.box_xyxy[0] for box in boxes]
    assert len(picture.candidates) > len(picture.found) > 0

    choose(figure, place=30)
    corner = [values_of(figure.locator("[data-window]"), axis)[0] for axis in "xy"]
    assert corner == list(picture.scores[30].box_xyxy[:2])
    figure.get_by_text("Play").click()
    expect(figure.locator("[data-says=place]")).not_to_have_text("crop 31")
    figure.get_by_text("Pause").click()


def test_each_matrix_opens_its_own_photos(page, toured):
    for model in ("cnn", "dinov2"):
        choose(page.locator("#matrices"), run=str(toured[0].runs[model]))
        cell = page.locator(".matrix button:visible").first
        cell.click()
        assert page.inner_text("dialog p").startswith(f"{cell.text_content()} photo")
        assert page.locator("dialog img").count()
        page.keyboard.press("Escape")


def test_both_models_run_in_the_browser(page, toured, new_photos, tmp_path):
    figure, photo = page.locator("#own"), new_photos / "square/0.png"
    state = figure.locator("[role=status]")
    figure.locator("input").set_input_files(photo)
    expect(state).to_have_text("0.png", timeout=120_000)
    for role, name in (("scratch", "cnn"), ("pretrained", "mobilenet")):
        expected = [ranked.probability for ranked in model_of(toured, name).predict(photo)[0].top]
        assert values_of(figure.locator(f"[data-model={role}] tr"), "data-value") == pytest.approx(
            expected, abs=1e-3
        )

    (tmp_path / "notes.jpg").write_text("no photo")
    figure.locator("input").set_input_files(tmp_path / "notes.jpg")
    expect(state).to_contain_text("cannot be read", timeout=60_000)
    figure.locator("[data-followed]").click()
    expect(figure.locator(".tried")).to_be_visible(timeout=60_000)


def test_it_fits_a_phone_with_its_code_shown(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for summary in page.locator(".code summary").all():
        summary.click()
    assert page.locator(".code pre:visible").count() == 24
    assert page.evaluate("document.documentElement.scrollWidth") == 360
