"""Metadata that parses, but is absurd or disagrees with the graph."""

import base64
import json
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import onnx
import pytest
from safetensors.numpy import load, save

import tellapart
from tellapart.errors import ModelError
from tellapart.models.metadata import read_metadata
from tellapart.models.model import Model

RELEASED = json.loads((Path(__file__).parents[1] / "formats/model-2.json").read_text("utf-8"))
FRAMING = ("framing", "views", 0, "framing")
PICTURE = np.zeros((90, 90, 3), np.uint8)


def changed(strings, place, change):
    tree = {place[0]: json.loads(strings[place[0]])}
    parent = reduce(getitem, place[:-1], tree)
    parent[place[-1]] = change(parent[place[-1]])
    return strings | {place[0]: json.dumps(tree[place[0]])}


def changed_model(project, place, change):
    model = onnx.load(project / "model.onnx")
    strings = {entry.key: entry.value for entry in model.metadata_props}
    onnx.helper.set_model_props(model, changed(strings, place, change))
    return Model(Path("changed.onnx"), file=model.SerializeToString())


@pytest.mark.parametrize(
    ("place", "value", "named"),
    [
        (("classes", 0), "nut", "classes"),
        (("classes", 0), " ", "classes"),
        (("classes", 0), "renamed", "thresholds"),
        (("framing", "views"), [], "framing"),
        ((*FRAMING, "side_px"), 0, "framing"),
        ((*FRAMING, "side_px"), 10**9, "framing"),
        ((*FRAMING, "region"), [0.5, 0, 0.5, 1], "framing"),
        ((*FRAMING, "region"), [0, 0, 2, 1], "framing"),
        (("framing", "white_level"), 0, "white level"),
        (("thresholds", "accept_at"), -1, "thresholds"),
        (("search", "thresholds", "nut"), 2, "thresholds"),
        (("search", "windows"), [], "windows"),
        (("search", "windows", 0), [-5, 5], "windows"),
        (("search", "windows", 0), [1e308, 1e308], "windows"),
    ],
)
def test_absurd_metadata_is_refused_by_name(place, value, named):
    with pytest.raises(ModelError, match=f"its {named} cannot be right"):
        read_metadata(changed(RELEASED, place, lambda _: value), Path("model.onnx"))


@pytest.mark.parametrize(
    "changes",
    [
        {"windows.first_bias": lambda array: array + np.nan},
        {"windows.first": lambda array: array[1:]},
        {"patches.first": lambda array: array[1:]},
        {"windows.second": lambda array: array[:, 1:], "windows.second_bias": lambda array: array[1:]},
    ],
)
def test_a_search_head_that_does_not_fit_is_refused(searching, changes):
    def change(head):
        arrays = load(base64.b64decode(head))
        arrays |= {name: np.ascontiguousarray(new(arrays[name])) for name, new in changes.items()}
        return base64.b64encode(save(arrays)).decode()

    with pytest.raises(ModelError, match="do not match"):
        tellapart.search(changed_model(searching[0], ("search", "head"), change), PICTURE)


def test_a_size_that_the_network_does_not_have_is_refused(searching, tmp_path):
    model = changed_model(searching[0], (*FRAMING, "side_px"), lambda side: side * 2)
    for use in (tellapart.search, tellapart.explain):
        with pytest.raises(ModelError, match="not match"):
            use(model, PICTURE)
    with pytest.raises(ModelError, match="not match"):
        tellapart.export(model, web=tmp_path / "page.html")
