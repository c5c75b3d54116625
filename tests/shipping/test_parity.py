"""Every way of running a model, on the same pixels."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import numpy as np
import pytest
from PIL import Image
from shapes import command, draw

from tellapart.web.listening import running
from tellapart.web.service.app import create_app

DOCS = (Path(__file__).parents[2] / "docs/shipping.md").read_text("utf-8")


def as_printed(language, file):
    file.write_text(re.search(rf"```{language}\n(.*?)```", DOCS, re.DOTALL)[1], encoding="utf-8")
    return file


def answers_of(program, model, photos):
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    for photo in photos:
        line = subprocess.check_output([*program, model.path, photo], text=True, env=environment)
        yield dict(zip(("label", "probability", "status"), line.split(), strict=True))


@pytest.fixture
def python_program(tmp_path):
    (tmp_path / "tellapart.py").write_text("raise ImportError('not installed')")
    return [sys.executable, as_printed("python", tmp_path / "label.py")]


@pytest.fixture
def node_program(tmp_path):
    folder = tmp_path / "node"
    folder.mkdir()
    install = shlex.split(re.search(r"`npm (install [^`]*)`", DOCS)[1])
    quietly = ["--no-audit", "--no-fund", "--no-update-notifier", "--prefer-offline", "--prefix", folder]
    subprocess.run([shutil.which("npm"), *install, *quietly], check=True, capture_output=True)
    yield [shutil.which("node"), as_printed("js", folder / "label.mjs")]
    shutil.rmtree(folder)  # 300 MB


def test_every_way_gives_the_same_answer(model, exported, opening, python_program, node_program, tmp_path):
    # A photo that the model is sure of would pass with the colours swapped, so both are doubtful.
    photos = [exported / "check.png", tmp_path / "sideways.png"]
    exif = Image.Exif()
    exif[0x0112] = 6
    draw(["circle", "square", "triangle"], np.random.default_rng(0)).save(photos[1], exif=exif)
    expected = model.predict(photos)
    assert all(prediction.probability < 0.99 for prediction in expected)

    ways = {
        "CLI": json.loads(command("predict", model.path, *photos, "--json").stdout)["predictions"],
        "ONNX Runtime": answers_of(python_program, model, photos),
        "Node": answers_of(node_program, model, photos),
    }
    with opening((exported / "page.html").as_uri()) as labeller:
        ways["Chromium"] = labeller.label(photos)
    with running(create_app(model)) as address:
        files = [("photos", photo.read_bytes()) for photo in photos]
        response = httpx.post(f"{address}/predict", files=files, timeout=None, trust_env=False)
        ways["service"] = response.json()["predictions"]

    for way, answers in ways.items():
        for answer, prediction in zip(answers, expected, strict=True):
            assert (answer["label"], answer["status"]) == (prediction.label, prediction.status), way
            assert float(answer["probability"]) == pytest.approx(prediction.probability, abs=0.001), way
