import json
import shutil

import numpy as np
import onnx
import pytest
from jobs.archives import Stopped, draw_archive, files_in, stop_at
from PIL import Image

import tellapart
from tellapart.errors import SettingError, StorageError
from tellapart.photos.drawing import draw_part, new_batch
from tellapart.photos.folder_names import folder_names
from tellapart.workflows.predicting import sorting


@pytest.fixture
def archive(tmp_path):
    return draw_archive(tmp_path / "archive", 9)


def edited(model, **metadata):
    proto = onnx.load(model.path)
    onnx.helper.set_model_props(proto, {p.key: p.value for p in proto.metadata_props} | metadata)
    return tellapart.Model(model.path, file=proto.SerializeToString())


def folder_of(prediction):
    return prediction.label if prediction.status == "accepted" else prediction.status


@pytest.mark.parametrize("link", [False, True])
def test_photos_go_by_label_with_their_subfolders_and_only_once(model, archive, tmp_path, link):
    random, out = np.random.default_rng(0), tmp_path / "sorted"
    draw_part("good", new_batch(random), random).save(archive / "stray.png")
    (archive / "broken.png").write_text("no")
    with pytest.raises(Stopped):
        tellapart.predict(model, archive, sort_into=out, link=link, progress=stop_at(5))
    assert tellapart.predict(model, archive, sort_into=out, link=link).resumed == 4
    tellapart.predict(model, archive, sort_into=out, link=link)

    names = {}
    for prediction in model.predict(archive)[1:]:
        name = prediction.path.removeprefix(str(archive))[1:].replace("\\", "/")
        names[f"{folder_of(prediction)}/{name}"] = archive / name
    assert files_in(out) == set(names) >= {"unfamiliar/stray.png"}
    for name, photo in names.items():
        assert (out / name).read_bytes() == photo.read_bytes()
        assert (out / name).samefile(photo) == link


def test_nothing_is_overwritten(model, archive, tmp_path):
    photo, out = archive / "card 0/0.png", tmp_path / "sorted"
    folder = out / folder_of(model.predict(photo)[0])
    folder.mkdir(parents=True)
    (folder / "0.png").write_text("mine")
    for _ in range(2):
        tellapart.predict(model, photo, sort_into=out)
    assert sorted(file.read_bytes() for file in folder.iterdir()) == [b"mine", photo.read_bytes()]


def test_several_folders_keep_their_names(model, archive, tmp_path):
    tellapart.predict(model, [archive / "card 0", archive / "card 1"], sort_into=tmp_path / "sorted")
    assert {name.partition("/")[2] for name in files_in(tmp_path / "sorted")} == files_in(archive)


def test_a_copy_that_fails_halfway_leaves_nothing(model, archive, tmp_path, monkeypatch):
    def fill_the_disk(source, target):
        target.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(sorting.shutil, "copyfile", fill_the_disk)
    with pytest.raises(StorageError, match="no space left"):
        tellapart.predict(model, archive, sort_into=tmp_path / "sorted")
    assert not [file for file in (tmp_path / "sorted").rglob("*.p*") if file.is_file()]


def test_labels_are_text_and_not_paths(model, archive, tmp_path):
    awkward = edited(model, classes=json.dumps(["../x", "Unsure", "CON"]))
    job = tellapart.predict(awkward, archive, sort_into=tmp_path / "deep/sorted")
    folders = {name.partition("/")[0] for name in files_in(tmp_path / "deep/sorted")}
    assert folders - {"unsure", "unfamiliar"} == {"_._x", "Unsure (2)", "_CON"}
    assert (len(files_in(tmp_path / "deep")), len(job.notes)) == (9, 3)


def test_folder_names_are_distinct_on_every_system():
    labels = ["a/b", "a_b", "Cat", "cat", "..", ".", "é", "e\u0301", "nul.txt", "x" * 300, "x" * 301, "end. "]
    names = folder_names(labels)
    assert (names["a_b"], names["a/b"], names["Cat"], names["cat"]) == ("a_b", "a_b (2)", "Cat", "cat (2)")
    assert len({name.casefold() for name in names.values()}) == len(labels)
    assert all(name == name.strip(". ") and len(name.encode()) < 255 for name in names.values())


def test_a_photo_goes_under_each_of_its_tags(model, archive, tmp_path):
    tagger = edited(model, task="tags")
    sorter = sorting.Sorter(tmp_path / "sorted", [archive], tagger.metadata, link=False)
    with sorter.opened():
        for name, labels in (("0.png", ("circle", "square")), ("2.png", ())):
            sample = sorting.Sample(locator=name, file=archive / "card 0" / name)
            answer = tellapart.Prediction(
                path=name, label="", probability=1, status="accepted", labels=labels
            )
            sorter.place(sample, answer)
    assert files_in(tmp_path / "sorted") == {"circle/0.png", "square/0.png", "no tags/2.png"}


def test_rows_of_an_array_become_pictures(model, archive, tmp_path):
    rows = np.stack([Image.open(archive / f"card 0/{number}.png") for number in (0, 2, 4)])
    np.savez(tmp_path / "rows.npz", images=rows)
    for _ in range(2):
        tellapart.predict(model, tmp_path / "rows.npz", sort_into=tmp_path / "sorted", link=True)
    written = sorted((tmp_path / "sorted").rglob("*.png"), key=lambda file: file.name)
    assert [file.name for file in written] == ["rows-0.png", "rows-1.png", "rows-2.png"]
    assert np.array_equal([Image.open(file) for file in written], rows)


def test_a_folder_among_the_photos_is_not_read_back(model, archive):
    for _ in range(2):
        assert tellapart.predict(model, archive, sort_into=archive / "sorted").photos == 9
    assert (len(files_in(archive / "sorted")), len(model.predict(archive))) == (9, 9)


@pytest.mark.parametrize(
    ("given", "out"),
    [("archive", "archive"), ("archive", "archive/card 1"), ("unsure", "."), ("archive", "a.txt")],
)
def test_sorting_among_the_photos_themselves_is_refused(model, archive, tmp_path, given, out):
    shutil.copytree(archive, tmp_path / "unsure")
    (tmp_path / "a.txt").touch()
    before = set(tmp_path.rglob("*"))
    with pytest.raises(SettingError):
        tellapart.predict(model, tmp_path / given, sort_into=tmp_path / out)
    assert set(tmp_path.rglob("*")) == before


def test_a_table_cannot_be_a_folder_on_the_way(model, archive, tmp_path):
    with pytest.raises(SettingError, match="two names"):
        tellapart.predict(model, archive, csv=tmp_path / "out", sort_into=tmp_path / "out/sorted")
