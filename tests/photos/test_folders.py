import os
import unicodedata

import pytest
from PIL import Image

from tellapart.errors import DataError, SettingError
from tellapart.photos.sources import find_photos, open_source
from tellapart.records.progress import no_progress
from tellapart.records.samples import SourceOptions


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def opened(root):
    return open_source(root, SourceOptions(), no_progress)


def listed(photos):
    return [(sample.locator, *sample.labels, sample.split) for sample in photos.samples]


def test_classes_and_photos_come_in_natural_order(tmp_path):
    photos = opened(make(tmp_path, "10/1.jpg", "2/10.PNG", "2/9.jpg", "2/more/9.jpg", "NA/1.heic"))
    assert photos.names == ("2", "10", "NA")
    assert [sample.locator for sample in photos.samples] == [
        *("2/9.jpg", "2/10.PNG", "2/more/9.jpg", "10/1.jpg", "NA/1.heic")
    ]


def test_clutter_and_projects_are_passed_over(tmp_path):
    clutter = ("a/._1.jpg", "a/Thumbs.db", "a/1.xmp", "a/1.CR2", "a/1.MOV", "__MACOSX/a/1.jpg", ".git/1.jpg")
    photos = opened(make(tmp_path, "a/1.jpg", *clutter, "out/project.db", "out/1.jpg", "README"))
    assert (listed(photos), photos.skipped, photos.notes) == ([("a/1.jpg", "a", None)], (), ())


def test_what_a_user_meant_as_a_photo_is_used_or_named(tmp_path):
    make(tmp_path, "a/1.jpg", "a/2.NEF", "a/3.mp4", "loose.jpg", "empty/notes.txt")
    Image.new("RGB", (1, 1)).save(tmp_path / "a/download", "PNG")
    (tmp_path / "a/4.jpg").symlink_to("gone.jpg")
    photos = opened(tmp_path)
    assert [sample.locator for sample in photos.samples] == ["a/1.jpg", "a/download"]
    for skipped, word in zip(photos.skipped, ["RAW", "video", "link", "class folder"], strict=True):
        assert word in skipped.reason
    assert "'empty' holds no photos" in photos.notes[0]


def test_links_are_followed_without_loops(tmp_path):
    make(tmp_path, "set/a/1.jpg", "elsewhere/2.jpg")
    (tmp_path / "set/b").symlink_to("../elsewhere")
    for name, target in {"up": "..", "higher": "../..", "here": ".", "self": "self"}.items():
        (tmp_path / "set/a" / name).symlink_to(target)
    assert listed(opened(tmp_path / "set")) == [("a/1.jpg", "a", None), ("b/2.jpg", "b", None)]


def test_spellings_of_one_name_are_one_class_and_a_note_says_so(tmp_path):
    decomposed = unicodedata.normalize("NFD", "café")
    make(tmp_path, "train/Husky/1.jpg", "train/Husky/2.jpg", "test/husky /1.jpg")
    photos = opened(make(tmp_path, f"train/{decomposed}/1.jpg", "test/café/1.jpg"))
    assert photos.names == ("café", "Husky")
    assert {sample.labels for sample in photos.samples} == {("café",), ("Husky",)}
    assert any("'Husky' and 'husky '" in note for note in photos.notes)


def test_split_folders_give_sides(tmp_path):
    photos = opened(
        make(tmp_path, "Train/a/1.jpg", "Train/b/1.jpg", "valid/a/1.jpg", "test/b/1.jpg", "x/1.jpg")
    )
    assert [row[1:] for row in listed(photos)] == [
        *(("b", "test"), ("a", "train"), ("b", "train"), ("a", "validation"))
    ]
    assert len(photos.skipped) == 1


@pytest.mark.parametrize("test_photo", ["test/1.jpg", "test1/unknown/1.jpg"])
def test_an_unlabelled_test_folder_is_passed_over_with_a_note(tmp_path, test_photo):
    photos = opened(make(tmp_path, "train/a/1.jpg", "train/b/1.jpg", test_photo))
    assert (photos.names, photos.skipped) == (("a", "b"), ())
    assert "no labels" in photos.notes[0]


@pytest.mark.parametrize(
    "files",
    [
        ("bus/1.jpg", "train/1.jpg"),
        ("bus/red/1.jpg", "train/steam/1.jpg", "train/diesel/1.jpg"),
        ("control/1.jpg", "test/1.jpg"),
        ("test1/1.jpg", "test2/1.jpg"),
    ],
)
def test_classes_may_be_called_train_or_test(tmp_path, files):
    photos = opened(make(tmp_path, *files))
    assert set(photos.names) == {name.split("/")[0] for name in files}
    assert not any(sample.split for sample in photos.samples)


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ((), "holds no photos"),
        (("1.jpg", "2.jpg"), "2 photos but no class folders"),
        (("train/1.jpg", "test/1.jpg", "train.csv", "sample.csv"), "train.csv"),
        (("a/1.dng",), "RAW"),
        (("project.db", "a/1.jpg"), "tellapart project"),
    ],
)
def test_a_folder_that_is_no_set_says_what_to_do(tmp_path, files, advice):
    with pytest.raises(DataError, match=advice):
        opened(make(tmp_path, *files))


def test_table_options_are_not_silently_ignored(tmp_path):
    with pytest.raises(SettingError, match="label tables"):
        open_source(make(tmp_path, "a/1.jpg"), SourceOptions(label_column="kind"), no_progress)


def test_a_name_that_is_not_unicode_can_still_be_stored(tmp_path):
    (sample,) = opened(make(tmp_path, os.fsdecode(b"caf\xe9/1.jpg"))).samples
    assert sample.file.exists()
    assert (sample.locator + sample.labels[0]).encode()


def test_listing_reports_progress(tmp_path):
    calls = []
    open_source(
        make(tmp_path, *(f"a/{n}.jpg" for n in range(600))), SourceOptions(), lambda *a: calls.append(a)
    )
    assert any(0 < done < 600 for _, done, _ in calls)
    assert calls[-1][1:] == (600, 600)


def test_photos_to_predict_keep_the_order_given(tmp_path):
    make(tmp_path, "z.dat", "a/10.jpg", "a/2.jpg", "a/b/1.nef", "a/notes.txt", "a/.hidden.jpg")
    found = find_photos([tmp_path / "z.dat", tmp_path / "a"], no_progress)
    assert [sample.file for sample in found] == [
        tmp_path / name for name in ("z.dat", "a/2.jpg", "a/10.jpg", "a/b/1.nef")
    ]


@pytest.mark.parametrize("name", ["missing.jpg", "."])
def test_nothing_to_predict_is_an_error(tmp_path, name):
    with pytest.raises(DataError):
        find_photos([tmp_path / name], no_progress)


@pytest.mark.parametrize(
    ("train", "other", "side"),
    [
        ("{}/train", "{}/test", "test"),
        ("seg_train/seg_train/{}", "seg_test/seg_test/{}", "test"),
        ("train/images/{}", "val/{}", "validation"),
        ("train/{}", "eval/{}", "validation"),
    ],
)
def test_sides_are_found_inside_classes_and_around_wrappers(tmp_path, train, other, side):
    sides = {train: "train", other: side}
    rows = {
        (f"{folder.format(name)}/1.jpg", name, sides[folder]) for folder in sides for name in ("bus", "train")
    }
    assert set(listed(opened(make(tmp_path, *(row[0] for row in rows))))) == rows


def test_a_lone_class_is_no_wrapper_and_photos_to_predict_are_no_class(tmp_path):
    photos = opened(
        make(tmp_path, "train/a/1.jpg", "train/b/1.jpg", "test/a/x/1.jpg", "seg_pred/seg_pred/1.jpg")
    )
    assert (listed(photos)[0], photos.names, photos.skipped) == (
        ("test/a/x/1.jpg", "a", "test"),
        ("a", "b"),
        (),
    )


def test_a_test_folder_of_one_unknown_class_names_it(tmp_path):
    assert "only 'c'" in opened(make(tmp_path, "train/a/1.jpg", "train/b/1.jpg", "test/c/1.jpg")).notes[0]


def test_a_demo_is_passed_over_unless_its_photos_are_given(tmp_path):
    make(tmp_path, "a/1.jpg", "demo/.tellapart-demo", "demo/parts/good/1.jpg")
    assert (opened(tmp_path).names, opened(tmp_path / "demo/parts").names) == (("a",), ("good",))
