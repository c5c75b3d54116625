import numpy as np
import pytest

from tellapart.errors import DataError, UnreadablePhotoError
from tellapart.photos.reading import content_hash, decode
from tellapart.photos.sources import find_photos, open_source
from tellapart.photos.tables import write_csv
from tellapart.records.progress import no_progress
from tellapart.records.samples import Sample, SourceOptions

PICTURES = np.random.default_rng(0).integers(0, 256, (3, 32, 32, 3), np.uint8)
PLANES = PICTURES.transpose(0, 3, 1, 2)


def opened(source):
    return open_source(source, SourceOptions(), no_progress)


def pixels(samples):
    return np.array([decode(sample, min_side_px=8, white_level=None).image for sample in samples])


def test_cifar_batches_give_pixels_names_and_sides(tmp_path):
    records = [bytes([label]) + planes.tobytes() for label, planes in zip((3, 5, 3), PLANES, strict=True)]
    (tmp_path / "data_batch_1.bin").write_bytes(b"".join(records[:2]))
    (tmp_path / "test_batch.bin").write_bytes(records[2])
    photos = opened(tmp_path)
    assert [(s.locator, *s.labels, s.split) for s in photos.samples] == [
        ("data_batch_1.bin#0", "cat", "train"),
        ("data_batch_1.bin#1", "dog", "train"),
        ("test_batch.bin#0", "cat", "test"),
    ]
    assert np.array_equal(pixels(photos.samples), PICTURES)
    (tmp_path / "test_batch.bin").write_bytes(records[2][:-1])
    with pytest.raises(DataError, match="not a whole"):
        opened(tmp_path)


@pytest.mark.parametrize(
    "arrays",
    [
        {"images": PICTURES, "labels": ["a", "b", "a"]},
        {"X": PLANES, "y": [[0.0], [1.0], [0.0]], "class_names": ["a", "b"]},
        {"arr_0": PICTURES / 255, "arr_1": np.eye(2)[[0, 1, 0]], "classes": [b"a", b"b"]},
        {"x_test": PICTURES[2:], "y_test": ["a"], "x_train": PICTURES[:2], "y_train": ["a", "b"]},
    ],
)
def test_npz_layouts_give_the_same_set(tmp_path, arrays):
    np.savez_compressed(tmp_path / "set.npz", **arrays)
    photos = opened(tmp_path / "set.npz")
    assert (photos.task, [s.labels for s in photos.samples]) == ("classes", [("a",), ("b",), ("a",)])
    assert (photos.samples[2].split == "test") == ("x_test" in arrays)
    assert np.array_equal(pixels(photos.samples), PICTURES)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"images": PICTURES, "labels": np.array(["a", "b", "c"], object)}, "Python objects"),
        ({"images": PICTURES, "labels": [1, 2]}, "3 pictures"),
        ({"images": PICTURES}, "which array"),
        ({"images": PICTURES.reshape(3, -1), "labels": [1, 2, 3]}, "shape"),
    ],
)
def test_an_unusable_npz_names_the_cause(tmp_path, arrays, cause):
    np.savez(tmp_path / "set.npz", **arrays)
    with pytest.raises(DataError, match=cause):
        opened(tmp_path / "set.npz")


def test_rows_are_hashed_by_their_pixels_and_their_predictions_read_back(tmp_path):
    file = tmp_path / "new.npz"
    np.savez(file, PICTURES[[0, 1, 0]])
    samples = find_photos([file], no_progress)
    first, second, third = map(content_hash, samples)
    assert first == third != second
    with pytest.raises(UnreadablePhotoError, match="no such row"):
        content_hash(Sample(locator="new.npz#3", file=file, row=3))

    write_csv(tmp_path / "out.csv", ["path", "label"], [(sample.path, "a") for sample in samples])
    assert np.array_equal(pixels(opened(tmp_path / "out.csv").samples), PICTURES[[0, 1, 0]])


def test_a_name_for_each_picture_does_not_name_the_classes(tmp_path):
    np.savez(tmp_path / "set.npz", x=PICTURES, y=[0, 1, 1], names=["a.jpg", "b.jpg", "c.jpg"])
    assert opened(tmp_path / "set.npz").names == ("0", "1")
