import unicodedata
from pathlib import Path

import pytest

from tellapart.errors import DataError
from tellapart.photos.sources import open_source
from tellapart.photos.tables import write_csv
from tellapart.records.progress import no_progress
from tellapart.records.samples import SourceOptions


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names, text=""):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def opened(text, files=("1.jpg", "2.jpg", "3.jpg"), **options):
    make(*(f"set/{name}" for name in files))
    make("set/labels.csv", text=text)
    return open_source(Path("set/labels.csv"), SourceOptions(**options), no_progress)


def labels(photos):
    return [sample.labels for sample in photos.samples]


def test_a_row_gives_its_label_group_side_and_cells():
    photos = opened(
        "File Name,Class,Group,Split,by\n1.jpg,10,Mon,Train,A\n2.jpg,2,mon,val,B\n3.jpg,NA,,test,C\n"
    )
    assert (photos.task, photos.names) == ("classes", ("2", "10", "NA"))
    assert [(s.locator, s.group, s.split, s.columns["by"]) for s in photos.samples] == [
        *(("1.jpg", "Mon", "train", "A"), ("2.jpg", "Mon", "validation", "B"), ("3.jpg", None, "test", "C"))
    ]


def test_every_row_is_a_sample_or_is_skipped_by_its_number():
    photos = opened("path,label\n1.jpg,a\n2.jpg,\n,a\ngone/3.jpg,a\n1.jpg,A\n1.jpg,b\n3.jpg,#N/A\n")
    assert labels(photos) == [("a",), ("b",)]
    assert "more than one class to '1.jpg'" in photos.notes[0]
    assert [(skipped.row, skipped.reason) for skipped in photos.skipped] == [
        (3, "the row has no label"),
        (4, "the row names no file"),
        (5, "there is no such file"),
        (6, "it repeats row 2"),
        (8, "the row has no label"),
    ]


@pytest.mark.parametrize(
    ("cell", "file"),
    [
        ("a\\1.jpg", "a/1.jpg"),
        ("./a/1.jpg", "a/1.jpg"),
        ("A/1.JPG", "a/1.jpg"),
        ("C:\\Users\\me\\set\\a\\1.jpg", "a/1.jpg"),
        ("1.jpg", "images/1.jpg"),
        ("0a1f", "train/0a1f.png"),
        ("123", "train/000123.jpg"),
        ("café.jpg", unicodedata.normalize("NFD", "café.jpg")),
    ],
)
def test_a_photo_is_found_however_its_path_is_written(cell, file):
    (sample,) = opened(f"id,breed\n{cell},husky\n", [file]).samples
    assert (sample.locator, sample.file) == (file, Path("set", file))


def test_a_name_that_matches_two_files_is_refused_until_options_settle_it():
    text, files = "dir,name,label\na,1.jpg,cat\n", ["a/1.jpg", "b/1.jpg"]
    with pytest.raises(DataError, match=r"row 2 .*a/1.jpg.*b/1.jpg"):
        opened(text, files)
    assert opened(text, files, path_columns=("dir", "name")).samples[0].file == Path("set/a/1.jpg")
    assert opened(text, files, root=Path("set/b")).samples[0].file == Path("set/b/1.jpg")


def test_a_missing_photo_is_not_replaced_by_its_namesake():
    photos = opened("path,label\ncat/1.jpg,cat\ndog/1.jpg,dog\n", ["dog/1.jpg"])
    assert labels(photos) == [("dog",)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path,label,class\n1.jpg,a,b\n", "--label-column"),
        ("path,colour,shape\n1.jpg,a,b\n2.jpg,a,b\n", "--label-column"),
        ("left,right,label\n1.jpg,2.jpg,a\n", "--path-column"),
        ("path,tags\n1.jpg,\n", "'tags' .* is empty"),
        ("path,label\n9.jpg,a\n", "--root"),
        ("path,label,split\n1.jpg,a,train\n2.jpg,a,tset\n", "Row 3 .*'tset'"),
        ("path,a,b\n1.jpg,1,0\n2.jpg,1,?\n3.jpg,0,1\n4.jpg,0,0\n", "Row 3 .*'b'"),
    ],
)
def test_an_ambiguous_table_names_the_cause(text, cause):
    with pytest.raises(DataError, match=cause):
        opened(text)


@pytest.mark.parametrize(
    "text",
    [
        "path,date,rust\n1.jpg,1,1\n2.jpg,0,1\n3.jpg,0,0\n",
        "path,date,rust\n1.jpg,1.0,1\n2.jpg,0.0,1\n3.jpg,0.0,0\nTotal,1,2\n",
        ",path,date,rust\n0,1.jpg,Yes,TRUE\n1,2.jpg,no,true\n2,3.jpg,no,FALSE\n",
        "path,date,rust,notes\n1.jpg,x,X,\n2.jpg,,x,\n3.jpg,,,\n",
        "path,tags\n1.jpg,rust; date\n2.jpg,rust\n3.jpg,\n",
        'path,labels\n1.jpg,"date,rust"\n2.jpg,rust\n3.jpg,\n',
        "path,labels\n1.jpg,\"['date', 'rust']\"\n2.jpg,['rust']\n3.jpg,[]\n",
        "path,tags\n1.jpg,date\n2.jpg,rust\n3.jpg,\n1.jpg,rust\n",
    ],
)
def test_tags_are_read_from_columns_or_lists(text):
    photos = opened(text)
    assert (photos.task, photos.names) == ("tags", ("date", "rust"))
    assert labels(photos) == [("date", "rust"), ("rust",), ()]


def test_a_tag_with_no_examples_is_still_named_and_an_unlabelled_row_is_not_a_no():
    photos = opened("path,a,b,c\n1.jpg,1,1,0\n2.jpg,0,0,0\n3.jpg,,,\n")
    assert (photos.names, [skipped.row for skipped in photos.skipped]) == (("a", "b", "c"), [4])


def test_spaces_separate_tags_only_on_evidence():
    assert opened("path,tags\n1.jpg,leaf rust\n2.jpg,rust\n").names == ("leaf rust", "rust")
    assert opened("path,tags\n1.jpg,leaf_spot rust\n2.jpg,rust\n").names == ("leaf_spot", "rust")


def test_a_comma_in_a_label_makes_tags_only_when_asked():
    text = 'path,label\n1.jpg,"cat, dog"\n2.jpg,cat\n3.jpg,dog\n'
    photos = opened(text)
    assert (photos.task, photos.names) == ("classes", ("cat", "cat, dog", "dog"))
    assert "--tag-column" in photos.notes[0]
    assert labels(opened(text, tag_columns=("label",)))[0] == ("cat", "dog")


@pytest.mark.parametrize("text", ["path,a,b\n1.jpg,1,0\n2.jpg,0,1\n", "path,labels\n1.jpg,a\n2.jpg,b\n"])
def test_exactly_one_label_in_every_row_means_classes(text):
    photos = opened(text)
    assert (photos.task, labels(photos)) == ("classes", [("a",), ("b",)])


@pytest.mark.parametrize("table", ["out.csv", "results/out.csv"])
def test_predictions_read_back_wherever_they_were_saved(table):
    make("1.jpg", "new/2.jpg", "new/bad.jpg", "results/1.jpg")
    rows = [
        ("1.jpg", "=1+1", 0.9, "accepted", ""),
        ("new/2.jpg", "é, è", 0.5, "unsure", ""),
        ("new/bad.jpg", "", "", "unreadable", "the file is empty"),
    ]
    write_csv(table, ["path", "label", "probability", "status", "reason"], rows)
    photos = open_source(Path(table), SourceOptions(), no_progress)
    assert [(s.file, *s.labels) for s in photos.samples] == [(Path(row[0]), row[1]) for row in rows[:2]]
    assert [skipped.row for skipped in photos.skipped] == [4]


def test_predicted_tags_read_back():
    photos = opened(
        "path,label,probability,status,probability_a,probability_b c,probability_d,reason\n"
        "set/1.jpg,a; b c,0.9,accepted,1,1,0,\nset/2.jpg,,0.9,accepted,0,0,0,\n"
        "set/3.jpg,,,unreadable,,,,empty\n"
    )
    assert (photos.task, photos.names, labels(photos)) == ("tags", ("a", "b c", "d"), [("a", "b c"), ()])


def test_each_split_folder_may_have_its_metadata():
    make("set/train/1.jpg", "set/val/1.jpg", "set/test/1.jpg")
    make("set/train/metadata.csv", "set/val/metadata.csv", text="file_name,label\n1.jpg,cat\n")
    photos = open_source(Path("set"), SourceOptions(), no_progress)
    assert [(s.locator, s.split) for s in photos.samples] == [
        *(("train/1.jpg", "train"), ("val/1.jpg", "validation"))
    ]
    assert "'test'" in photos.notes[0]


@pytest.mark.parametrize(("column", "names"), [("label", ("Ada",)), ("photographer", ("a", "b"))])
def test_metadata_outranks_class_folders_only_if_it_has_labels(column, names):
    make("set/a/1.jpg", "set/b/1.jpg")
    make("set/metadata.csv", text=f"file_name,{column}\na/1.jpg,Ada\nb/1.jpg,Ada\n")
    assert open_source(Path("set"), SourceOptions(), no_progress).names == names


@pytest.mark.parametrize(
    ("cells", "files"),
    [
        ("a/1.jpg b/2.jpg a/3.jpg", "a/1.jpg b/2.jpg masks/a/3.jpg"),
        ("1 2 3", "train/1.jpg train/2.jpg test/3.jpg test/4.jpg"),
        ("1 2 3", "all/train/a/1.jpg all/train/b/2.jpg all/test/3.jpg"),
        ("1.jpg 2.jpg 3.jpg", "1.jpg 2.jpg other/3.jpg"),
    ],
)
def test_a_match_outside_the_folder_of_most_rows_is_skipped(cells, files):
    photos = opened("id,label\n{},a\n{},b\n{},a\n".format(*cells.split()), files.split())
    assert [sample.locator for sample in photos.samples] == files.split()[:2]
    assert [skipped.row for skipped in photos.skipped] == [4]


@pytest.mark.parametrize(("folders", "classes"), [("xxxxy", "aaaab"), ("xxxyy", "ababa"), ("aaaab", "aaabb")])
def test_bare_names_may_be_spread_over_class_folders_or_batches(folders, classes):
    text = "id,label\n" + "".join(f"{n},{name}\n" for n, name in enumerate(classes))
    assert len(opened(text, [f"{folder}/{n}.jpg" for n, folder in enumerate(folders)]).samples) == 5


@pytest.mark.parametrize(
    ("files", "classes", "sides"),
    [
        (("train/1.jpg", "test/2.jpg"), "ab", ["train", "test"]),
        (("dev/train/1.jpg", "dev/test/2.jpg"), "ab", ["train", "test"]),
        (("test/1.jpg", "test/2.jpg"), "ab", [None, None]),
        (("train/1.jpg", "test/2.jpg"), ("train", "test"), [None, None]),
    ],
)
def test_paths_give_sides_only_if_there_are_two(files, classes, sides):
    text = "path,label\n" + "".join(f"{file},{name}\n" for file, name in zip(files, classes, strict=True))
    assert [sample.split for sample in opened(text, files).samples] == sides


@pytest.mark.parametrize(
    "text",
    [
        "file_name,type\na/1.jpg,phone\nb/1.jpg,dslr\n",
        "file_name,flash,indoor\na/1.jpg,1,1\nb/1.jpg,0,0\n",
        "species,description\na,foo\nb,bar\n",
        "class,description\na,foo\nb,bar\n",
        "",
    ],
)
def test_metadata_without_labels_leaves_the_class_folders(text):
    make("set/a/1.jpg", "set/b/1.jpg")
    make("set/metadata.csv", text=text)
    assert labels(open_source(Path("set"), SourceOptions(), no_progress)) == [("a",), ("b",)]


def test_metadata_without_labels_gives_sides_and_groups_and_an_option_makes_it_the_labels():
    make("set/a/1.jpg", "set/b/1.jpg")
    make("set/metadata.csv", text="file_name,type,split,group\na/1.jpg,x,train,g\nb/1.jpg,y,test,h\n")
    samples = open_source(Path("set"), SourceOptions(), no_progress).samples
    assert [(*s.labels, s.split, s.group) for s in samples] == [("a", "train", "g"), ("b", "test", "h")]
    assert open_source(Path("set"), SourceOptions(label_column="type"), no_progress).names == ("x", "y")


def test_a_species_column_in_metadata_outranks_folders_of_sites():
    make("set/north/1.jpg", "set/south/1.jpg")
    make("set/metadata.csv", text="file_name,species\nnorth/1.jpg,fox\nsouth/1.jpg,hare\n")
    assert open_source(Path("set"), SourceOptions(), no_progress).names == ("fox", "hare")


def test_each_photo_beside_metadata_is_counted_once():
    make("set/1.jpg", "set/2.jpg", "set/3.jpg")
    make("set/metadata.csv", text="file_name,label\n1.jpg,a\n2.jpg,\n")
    skipped = open_source(Path("set"), SourceOptions(), no_progress).skipped
    assert [(Path(one.path).name, one.row) for one in skipped] == [("2.jpg", 3), ("3.jpg", None)]


@pytest.mark.parametrize("header", ["label", "labels"])
@pytest.mark.parametrize(
    ("first", "second", "count"), [("1", "1.0", 1), ("1.1", "1.10", 2), ("01", "1", 2), ('"a, b"', "c", 2)]
)
def test_only_a_whole_number_has_two_spellings_and_a_name_may_hold_a_comma(header, first, second, count):
    photos = opened(f"path,{header}\n1.jpg,{first}\n2.jpg,{second}\n")
    assert (photos.task, len(photos.names)) == ("classes", count)
