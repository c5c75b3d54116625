"""Small files that are wrong in ways that once crashed, hung or were misread."""

import io
import json
import zipfile

import numpy as np
import openpyxl
import pytest
from PIL import Image

from tellapart.errors import DataError
from tellapart.photos.boxes.marking import number
from tellapart.photos.sources import open_source
from tellapart.photos.tables import read_table
from tellapart.records.progress import no_progress
from tellapart.records.samples import SourceOptions

PICTURES = np.zeros((2, 4, 4, 3), np.uint8)


def opened(source):
    return open_source(source, SourceOptions(), no_progress)


@pytest.fixture
def folder(tmp_path):
    for name in "ab":
        Image.new("RGB", (40, 30)).save(tmp_path / f"{name}.png")
    (tmp_path / "a.txt").write_text("0 0.5 0.5 0.2 0.2\n1 0.2 0.2 0.2 0.2\n")
    return tmp_path


@pytest.mark.parametrize("key", ["images", "labels", "class_names"])
@pytest.mark.parametrize(("kind", "rows"), [("|u1", 10**9), ("<U0", 10**9), ("|u1", 10**30), ("|u1", -1)])
def test_an_array_that_claims_more_than_its_file_holds_is_refused(tmp_path, key, kind, rows):
    arrays = {"images": PICTURES, "labels": np.arange(2), "class_names": np.array(["a", "b"])}
    header, shape = io.BytesIO(), (rows, *arrays.pop(key).shape[1:])
    np.lib.format.write_array_header_1_0(header, {"descr": kind, "fortran_order": False, "shape": shape})
    np.savez(tmp_path / "set.npz", **arrays)
    with zipfile.ZipFile(tmp_path / "set.npz", "a") as archive:
        archive.writestr(f"{key}.npy", header.getvalue())
    with pytest.raises(DataError, match="damaged"):
        opened(tmp_path / "set.npz")


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"labels": [0, np.inf]}, "does not hold labels"),
        ({"labels": np.zeros((2, 2), "V1")}, "does not hold labels"),
        ({"labels": np.zeros((2, 0))}, "one label"),
        ({"labels": [0, 0.5], "class_names": ["a", "b"]}, "label 0.5"),
        ({"labels": [0, 1], "class_names": ["a", ""]}, "name is empty"),
    ],
)
def test_labels_that_name_no_class_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "set.npz", images=PICTURES, **arrays)
    with pytest.raises(DataError, match=message):
        opened(tmp_path / "set.npz")


def test_numbered_classes_that_share_a_name_are_merged_with_a_note(folder):
    np.savez(folder / "set.npz", images=PICTURES, labels=[0, 1], class_names=["crane", "crane", "owl"])
    (folder / "data.yaml").write_text("names: [crane, crane]")
    (folder / "set.bin").write_bytes(bytes(3073) + b"\1" * 3073)
    (folder / "batches.meta.txt").write_text("crane\n\0\ncrane\n")
    for photos in map(opened, (folder / "set.npz", folder / "data.yaml", folder / "set.bin")):
        assert photos.names == ("crane",)
        assert any("one class: 'crane'" in note for note in photos.notes)


@pytest.mark.parametrize("cell", ["XFD1048576", "A1048576"])
def test_a_stray_cell_far_from_a_sheets_table_is_named_but_a_coloured_one_is_harmless(tmp_path, cell):
    book = openpyxl.Workbook()
    book.active.append(["path", "label"])
    book.active.append(["a.png", "owl"])
    book.active[cell].style = "Good"
    book.save(tmp_path / "labels.xlsx")
    assert read_table(tmp_path / "labels.xlsx").column("label") == ["owl"]
    book.active[cell] = "x"
    book.save(tmp_path / "labels.xlsx")
    with pytest.raises(DataError, match="row 1,048,576"):
        read_table(tmp_path / "labels.xlsx")


def test_a_header_far_wider_than_its_rows_is_refused(tmp_path):
    header = ",".join(["path", *map(str, range(2000))])
    (tmp_path / "labels.csv").write_text("\n".join([header, *["a.png,1"] * 2000]))
    with pytest.raises(DataError, match="2,001 cells"):
        read_table(tmp_path / "labels.csv", ["path"])


def test_only_a_space_before_three_digits_joins_a_number():
    assert [number(text) for text in ("1 234,5", "1\u202f234", " 12 ")] == [1234.5, 1234, 12]
    assert number("\uff11\uff10\uff0e\uff15") == 10.5
    assert np.isnan([number("1 2"), number("1_0")]).all()


@pytest.mark.parametrize("kind", ["images", "categories"])
def test_a_coco_id_that_is_used_twice_is_refused(folder, kind):
    coco = {
        "images": [{"id": 1, "file_name": "a.png"}, {"id": 2, "file_name": "b.png"}],
        "categories": [{"id": 1, "name": "owl"}, {"id": 2, "name": "crane"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 9, 9]}],
    }
    coco[kind][1]["id"] = 1
    (folder / "boxes.json").write_text(json.dumps(coco))
    with pytest.raises(DataError, match=f"the {kind} .* both have the id 1"):
        opened(folder / "boxes.json")


@pytest.mark.parametrize("text", ["a: &a [x, y]\nnames: [*a, *a]", "names: [x, y]\ntrain: [[a]]"])
def test_a_yolo_file_with_nested_names_or_sides_is_refused(folder, text):
    (folder / "data.yaml").write_text(text)
    with pytest.raises(DataError, match="not a YOLO data file"):
        opened(folder / "data.yaml")


def test_a_line_that_is_no_path_does_not_spoil_a_yolo_list(folder):
    (folder / "data.yaml").write_text("names: [x, y]\ntrain: list.txt")
    (folder / "list.txt").write_text("a.png\nb\0.png\n")
    assert [(s.locator, s.split) for s in opened(folder / "data.yaml").samples] == [("a.png", "train")]
