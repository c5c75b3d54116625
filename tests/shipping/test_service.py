"""The service's answers, over real HTTP."""

import base64
import io
import json
import shutil

import httpx
import msgspec
import numpy as np
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from PIL import Image
from playwright.sync_api import expect
from schemathesis.specs.openapi import checks
from shipping.serving import serving

import tellapart
from tellapart.explaining.heatmaps import Explainer
from tellapart.web.listening import running
from tellapart.web.service.app import create_app


@pytest.fixture(scope="module")
def client(model):
    with serving(create_app(model)) as client:
        yield client


@pytest.fixture
def photo(new_photos):
    return new_photos / "square/0.png"


def as_json(record):
    return json.loads(msgspec.json.encode(record))


def encoded(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def test_several_photos_get_predicts_answers_in_order(client, model, photo, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 8
    Image.open(photo).resize((1500, 1100)).save(tmp_path / "large.jpg", exif=exif)
    (tmp_path / "cut.png").write_bytes(photo.read_bytes()[:900])
    files = [tmp_path / "large.jpg", tmp_path / "cut.png", photo]
    answer = client.post("/predict?top=2", files=[("photos", (f.name, f.read_bytes())) for f in files]).json()
    assert answer["predictions"] == [
        as_json(prediction) | {"path": file.name}
        for prediction, file in zip(model.predict(files, top=2), files, strict=True)
    ]
    assert answer["counts"]["unreadable"] == 1


def test_explain_gives_the_librarys_heatmap(client, model, photo):
    files = {"photos": ("a.png", photo.read_bytes())}
    (answer,) = client.post("/explain?label=circle&overlay=true", files=files).json()["photos"]
    heatmap, _ = Explainer(model).explain(np.asarray(Image.open(photo)), "circle")
    assert answer["heatmap"] == as_json(heatmap)
    assert Image.open(io.BytesIO(base64.b64decode(answer["overlay"].partition(",")[2]))).width == 640
    refused = client.post("/explain?label=cirle", files=files)
    assert refused.status_code == 422
    assert "'circle'" in refused.json()["detail"]


def test_search_gives_the_librarys_boxes_and_limits_its_work(client, model, photo):
    files = {"photos": ("a.png", photo.read_bytes())}
    (answer,) = client.post("/search?window=90&stride=20&threshold=0.4", files=files).json()["pictures"]
    (picture,) = tellapart.search(model, photo, window=90, stride=20, threshold=0.4).pictures
    assert picture.found
    assert (answer["windows"], answer["found"]) == (2, as_json(picture.found))
    refused = client.post("/search?window=16&stride=1", files=files)
    assert refused.status_code == 422
    assert "7,857 windows" in refused.json()["detail"]


@pytest.mark.parametrize("route", ["/predict", "/explain", "/search?window=20"])
def test_a_broken_picture_gets_422_and_the_reason(client, photo, route):
    reasons = {
        b"": "empty",
        b"<html>": "web page",
        photo.read_bytes()[:900]: "cut off",
        encoded(Image.new("1", (9000, 9000))): "64 megapixels",
        encoded(Image.new("1", (1, 70_000))): "65,535 pixels a side",
    }
    for content, reason in reasons.items():
        response = client.post(route, files={"photos": ("a.png", content)})
        assert response.status_code == 422
        assert "'a.png'" in response.json()["detail"]
        assert reason in response.json()["detail"]


def test_a_name_is_only_text(client, model, photo):
    for name in (str(photo), photo.as_uri()):
        assert client.post("/predict", data={"photos": name}).status_code == 422
        assert client.post("/predict", json={"photos": [name]}).status_code == 422
        assert "empty" in client.post("/predict", files={"photos": (name, b"")}).text
    answer = client.post("/predict", files={"photos": ("../<b>é.png", photo.read_bytes())}).json()
    assert answer["predictions"][0]["path"] == "../<b>é.png"
    for route in ("/model", "/openapi.json", "/docs", "/health"):
        assert model.path.parent.name not in client.get(route).raise_for_status().text
    assert client.get("/model").json()["classes"] == list(model.classes)


def test_a_retrain_does_not_change_a_running_service(colour_model, model, noise):
    path = colour_model()
    with running(create_app(tellapart.load(path))) as address:
        shutil.copy(model.path, path)
        files = {"photos": encoded(Image.fromarray(noise))}
        answer = httpx.post(f"{address}/explain", files=files, timeout=None, trust_env=False).json()
    assert list(answer["photos"][0]["prediction"]["probabilities"]) == ["red", "green", "blue"]


def test_the_docs_page_loads_nothing_and_can_try_a_route(client, browser, photo):
    page, seen = browser.new_page(), []
    page.on("request", lambda request: seen.append(request.url))
    page.on("console", lambda message: message.type == "error" and seen.append(message.text))
    page.goto(f"{client.base_url}/docs")
    form = page.locator("[data-path=predict]")
    form.locator("[type=file]").set_input_files(photo)
    form.get_by_role("button", name="Send").click()
    expect(form.locator("pre")).to_contain_text('"label": "square"', timeout=60_000)
    assert seen == [f"{client.base_url}/docs", f"{client.base_url}/predict?"]
    page.close()


@pytest.fixture(scope="module")
def described(colour_model):
    with running(create_app(tellapart.load(colour_model(task="classes")))) as address:
        yield schemathesis.openapi.from_url(f"{address}/openapi.json")


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
@pytest.mark.parametrize("path", ["/predict", "/explain", "/search"])
def test_schemathesis_finds_no_server_error(described, path, mode):
    wanted = [
        schemathesis.checks.not_a_server_error,
        checks.status_code_conformance,
        checks.response_schema_conformance,
    ]

    @given(described[path]["POST"].as_strategy(generation_mode=mode))
    @settings(
        max_examples=12,
        deadline=None,
        derandomize=True,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    def send(case):
        case.call_and_validate(checks=wanted)
        # Random bytes are no photo, and would keep the parameters from reaching the model.
        files = {"photos": encoded(Image.new("RGB", (24, 20)))}
        case.call_and_validate(checks=wanted, files=files, data=None)

    send()
