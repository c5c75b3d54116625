"""Labelled sets in every form, and what must hold of whatever is read from them."""

import io
import json
import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random

import mutating
import numpy as np
import openpyxl
from PIL import Image

from tellapart.auditing.decisions import read_decisions
from tellapart.errors import UnreadablePhotoError
from tellapart.photos.boxes.placing import place_boxes
from tellapart.photos.names import name_key
from tellapart.photos.reading import decode
from tellapart.photos.sources import find_photos, open_source
from tellapart.records.progress import no_progress
from tellapart.records.samples import PhotoSet, SourceOptions

_SIZE = (40, 30)
_NAMES = ("circle", "square", "circle", "square")


def _table(header: str, row: str) -> bytes:
    rows = (row.format(n=n, label=label, odd=n % 2, even=1 - n % 2) for n, label in enumerate(_NAMES))
    return "\n".join([header, *rows, ""]).encode()


def _workbook() -> bytes:
    book = openpyxl.Workbook()
    for row in [("path", "label", "group"), *((f"{n}.png", label, n) for n, label in enumerate(_NAMES))]:
        book.active.append(row)
    book.active.merge_cells("C2:C3")
    book.save(file := io.BytesIO())
    return file.getvalue()


def _arrays(labels: np.ndarray) -> bytes:
    images = np.random.default_rng(0).integers(0, 256, (4, 3, 3, 3), np.uint8)
    np.savez(file := io.BytesIO(), images=images, labels=labels, class_names=_NAMES[:2])
    return file.getvalue()


def _coco() -> bytes:
    images = [{"id": n, "file_name": f"{n}.png", "width": 40, "height": 30} for n in range(2)]
    boxes = [{"id": n, "image_id": n, "category_id": n, "bbox": [2, 3, 20, 10]} for n in range(2)]
    categories = [{"id": n, "name": _NAMES[n]} for n in range(2)]
    return json.dumps({"images": images, "annotations": boxes, "categories": categories}).encode()


_VOC = (
    b"<?xml version='1.0' encoding='utf-8'?>\n<annotation><filename>0.png</filename>\n"
    b"<size><width>40</width><height>30</height></size>\n<object><name>circle</name>\n"
    b"<bndbox><xmin>2</xmin><ymin>3</ymin><xmax>20</xmax><ymax>25</ymax></bndbox></object>\n</annotation>"
)
_YOLO = b"0 0.5 0.5 0.4 0.4\n1 0.1 0.1 0.6 0.1 0.6 0.7\n"

# For each target, the source to open and its files.
SOURCES: dict[str, tuple[str, dict[str, bytes]]] = {
    "csv": ("a.csv", {"a.csv": _table("path,label,split,group", "{n}.png,{label},train,{odd}")}),
    "tsv": ("a.tsv", {"a.tsv": _table("id\tcircle\tsquare", "{n}\t{even}\t{odd}")}),
    "tags": ("a.csv", {"a.csv": _table("file;tags", "{n}.png;['{label}', 'dark']") + b"1.png;dark|circle\n"}),
    "excel": ("a.xlsx", {"a.xlsx": _workbook()}),
    "box-table": (
        "a.csv",
        {"a.csv": _table("path,label,xmin,ymin,xmax,ymax,width,height", "{n}.png,{label},2,3,20.5,25,40,30")},
    ),
    "coco": ("a.json", {"a.json": _coco()}),
    "voc": (".", {"0.xml": _VOC, "1.xml": _VOC, "ImageSets/Main/train.txt": b"0\n1\n"}),
    "yolo": (
        "data.yaml",
        {
            "data.yaml": b"path: .\ntrain: list.txt\nnames:\n  0: circle\n  1: square\n",
            "list.txt": b"0.png\n1.png\n",
            "0.txt": _YOLO,
        },
    ),
    "darknet": (".", {"classes.txt": b"circle\nsquare\n", "0.txt": _YOLO, "1.txt": _YOLO}),
    "npz": ("a.npz", {"a.npz": _arrays(np.array([0, 1, 0, 1]))}),
    "npz-tags": ("a.npz", {"a.npz": _arrays(np.array([[0, 1], [1, 1], [1, 0], [0, 0]]))}),
    "cifar": ("a.bin", {"a.bin": bytes(3073) + b"\1" * 3073, "batches.meta.txt": b"circle\nsquare\n"}),
}
_DECISIONS = _table("path,current_label,decision", "{n}.png,{label},square") + b"0.png,,\n"


def source_target(name: str, folder: Path) -> Callable[[Random | None], None]:
    source, files = SOURCES[name]
    _draw(folder)

    def case(random: Random | None) -> None:
        _write(folder, files, random)
        if source.endswith((".npz", ".bin")):  # `predict` lists these without their labels.
            find_photos([folder / source], no_progress)
        _check(open_source(folder / source, SourceOptions(), no_progress))

    return case


def decisions_target(folder: Path) -> Callable[[Random | None], None]:
    _draw(folder)
    _write(folder, SOURCES["csv"][1], None)
    photo_set = open_source(folder / "a.csv", SourceOptions(), no_progress)

    def case(random: Random | None) -> None:
        _write(folder, {"decisions.csv": _DECISIONS}, random)
        for decision in read_decisions(folder / "decisions.csv", photo_set):
            assert len(decision.labels) == 1, "a photo does not have one class"
            assert name_key(decision.labels[0]), "a class has no name"

    return case


TARGETS = {name: partial(source_target, name) for name in SOURCES} | {"decisions": decisions_target}


def _draw(folder: Path) -> None:
    for number in range(len(_NAMES)):
        Image.new("RGB", _SIZE, (60 * number, 90, 30)).save(folder / f"{number}.png")


def _write(folder: Path, files: dict[str, bytes], random: Random | None) -> None:
    files = dict(files)
    for name in random.choices(list(files), k=random.randint(1, 3)) if random else ():
        files[name] = mutating.BY_SUFFIX.get(Path(name).suffix, mutating.text)(files[name], random)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _check(photo_set: PhotoSet) -> None:
    keys = list(map(name_key, photo_set.names))
    assert all(keys), "a class has no name"
    assert len(set(keys)) == len(keys), "two classes have one name"
    for sample in photo_set.samples:
        assert set(sample.labels) <= set(photo_set.names), "a label is not among the names"
        assert photo_set.task == "tags" or len(sample.labels) == 1, "a photo does not have one class"
    for sample in photo_set.samples[:8]:
        with suppress(UnreadablePhotoError):
            header = decode(sample, min_side_px=None, white_level=None).header
            (placed,), _, _ = place_boxes([sample], [header])
            for box in placed.boxes if placed else ():
                left, top, right, bottom = box.box_xyxy
                assert all(map(math.isfinite, box.box_xyxy)), "a box is not finite"
                assert 0 <= left < right <= header.width_px, "a box is swapped or outside"
                assert 0 <= top < bottom <= header.height_px, "a box is swapped or outside"
                assert box.label in photo_set.names, "a box's label is not among the names"
