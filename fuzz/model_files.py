"""Model files whose metadata was changed, and the commands that then use them."""

import base64
import csv
import json
import math
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random

import mutating
import numpy as np
import onnx
from PIL import Image
from safetensors.numpy import load, save

import tellapart
from tellapart.errors import TellapartError
from tellapart.models.metadata import read_metadata
from tellapart.models.model import Model
from tellapart.photos.drawing import new_batch
from tellapart.photos.trays import draw_tray

_FIELDS = ("classes", "framing", "framing", "framing", "thresholds", "search", "search", "search", "head")


def model_target(
    folder: Path, commands: tuple[str, ...], **options: object
) -> Callable[[Random | None], None]:
    if not (folder / "project/model.onnx").exists():
        tellapart.train(_draw_trays(folder), folder / "project", test_fraction=0, **options)
    model = onnx.load(folder / "project/model.onnx")
    valid = {entry.key: entry.value for entry in model.metadata_props}
    del model.metadata_props[:]
    graph, picture = model.SerializeToString(), Image.open(folder / "0.png").crop((0, 0, 100, 80))

    def case(random: Random | None) -> None:
        strings = _mutated(valid, random) if random else valid
        (folder / "metadata.json").write_text(json.dumps(strings))
        read_metadata(strings, folder)  # Most cases end here, which spares loading the network.
        entries = [onnx.StringStringEntryProto(key=key, value=text) for key, text in strings.items()]
        file = graph + onnx.ModelProto(metadata_props=entries).SerializeToString()
        loaded = Model(folder / "changed.onnx", file=file)
        assert all(map(str.strip, loaded.classes)), "a class has no name"
        assert len(set(loaded.classes)) == len(loaded.classes), "two classes have one name"
        for command in commands:
            with suppress(*[TellapartError] if random else []):
                _COMMANDS[command](loaded, picture, folder)

    return case


def _draw_trays(folder: Path) -> Path:
    rng = np.random.default_rng(0)
    with (folder / "boxes.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["path", "label", "xmin", "ymin", "xmax", "ymax"])
        for number in range(6):
            tray, boxes = draw_tray(new_batch(rng), rng)
            tray.save(folder / f"{number}.png")
            table.writerows([f"{number}.png", box.label, *box.box_xyxy] for box in boxes)
    return folder / "boxes.csv"


def _mutated(valid: dict[str, str], random: Random) -> dict[str, str]:
    strings, name = dict(valid), random.choice([*_FIELDS, random.choice(list(valid))])
    search = json.loads(strings["search"])
    if name == "head" and search["head"]:
        head = _mutated_head(base64.b64decode(search["head"]), random)
        return strings | {"search": json.dumps(search | {"head": base64.b64encode(head).decode()})}
    if name not in strings or random.random() < 0.03:
        del strings[random.choice(list(strings))]
    elif name in ("task", "model", "holds_examples"):
        strings[name] = random.choice(["tags", "classes", "search", "adopted", "true", "false", ""])
    else:
        strings[name] = json.dumps(mutating.value(json.loads(strings[name]), random))
    return strings


def _mutated_head(head: bytes, random: Random) -> bytes:
    arrays = load(head)
    array = arrays[name := random.choice(sorted(arrays))]
    changes = [array[1:], array[..., 1:], array[:0], array.T, array[None], array > 0, array * 1e30]
    arrays[name] = np.ascontiguousarray(random.choice([*changes, array + math.nan, array + math.inf]))
    return save(arrays) if random.random() < 0.9 else mutating.raw(head[:600], random) + head[600:]


def _predict(model: Model, picture: Image.Image, folder: Path) -> None:
    picture.save(folder / "picture.jpg")
    (prediction,) = model.predict(folder / "picture.jpg")
    assert prediction.status != "unreadable", "a good photo is blamed"
    assert 0 <= prediction.probability <= 1, "a probability is not one"
    assert model.task == "tags" or len(prediction.labels) == 1, "a photo does not have one class"


def _search(model: Model, picture: Image.Image, folder: Path) -> None:
    search = tellapart.search(model, picture, stride=20, raw=True)
    assert all(0 <= threshold <= 1 for threshold in search.thresholds.values()), "a threshold is absurd"
    for found in (*search.pictures[0].found, *search.pictures[0].scores):
        left, top, right, bottom = found.box_xyxy
        assert 0 <= found.probability <= 1, "a probability is not one"
        assert 0 <= left < right <= picture.width, "a box is swapped or outside"
        assert 0 <= top < bottom <= picture.height, "a box is swapped or outside"


def _explain(model: Model, picture: Image.Image, folder: Path) -> None:
    heatmap = tellapart.explain(model, picture, html=folder / "explained.html").photos[0].heatmap
    assert np.isfinite(heatmap.values).all(), "a heatmap is not finite"
    assert all(0 <= edge <= 1 for edge in heatmap.seen), "a heatmap is outside its photo"


def _export(model: Model, picture: Image.Image, folder: Path) -> None:
    shutil.rmtree(folder / "check", ignore_errors=True)
    tellapart.export(model, check=folder / "check")


_COMMANDS = {"predict": _predict, "search": _search, "explain": _explain, "export": _export}
# The small model takes most cases. Only the default one has a search head, and a heatmap of its own kind.
TARGETS = {
    "metadata": partial(model_target, commands=tuple(_COMMANDS), model="pixel-linear"),
    "search-head": partial(model_target, commands=("search",), size=56),
    "network": partial(model_target, commands=("predict", "explain"), size=56),
}
