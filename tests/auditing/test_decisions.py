from pathlib import Path

import pytest

from tellapart.auditing.decisions import read_decisions, write_decisions
from tellapart.errors import DataError
from tellapart.photos.tables import read_table, write_csv
from tellapart.records.findings import Finding
from tellapart.records.samples import PhotoSet, Sample

PHOTOS = [("cat/1.jpg", "cat"), ("cat/Zoë.jpg", "cat"), ("dog/1.jpg", "dog"), ("dog/2.jpg", "dog")]


def photo_set(photos=PHOTOS, root=Path("/data/pets"), task="classes"):
    samples = tuple(
        Sample(locator=name, file=root / name, labels=tuple(text.split())) for name, text in photos
    )
    names = tuple(sorted({label for sample in samples for label in sample.labels}))
    return PhotoSet(root=root, task=task, names=names, samples=samples)


def finding(kind, *samples, suggested=None):
    return Finding(
        kind=kind,
        paths=tuple(sample.path for sample in samples),
        labels=tuple(";".join(sample.labels) for sample in samples),
        reason=f"It is a {kind}, 'really'.",
        strength=1,
        suggested_label=suggested,
    )


def written(tmp_path, photos):
    first, second, *_, last = photos.samples
    findings = [
        finding("conflict", first, second),
        finding("suspect_label", second, suggested="dog"),
        finding("small_class", last),
    ]
    return write_decisions(tmp_path / "decisions.csv", findings, photos.root)


def fill_in(path, *decisions):
    table = read_table(path)
    rows = [{**row.cells, "decision": decision} for row, decision in zip(table.rows, decisions, strict=True)]
    write_csv(path, table.headers, rows)


def outcome(path, photos):
    return [(d.sample.locator, "exclude" if d.exclude else d.labels) for d in read_decisions(path, photos)]


def read(tmp_path, text, photos=None):
    (tmp_path / "table.csv").write_text(text, encoding="utf-8")
    return outcome(tmp_path / "table.csv", photos or photo_set())


def test_each_flagged_photo_has_one_row_and_an_untouched_table_changes_nothing(tmp_path):
    path = written(tmp_path, photo_set())
    table = read_table(path)
    assert table.column("path") == ["cat/1.jpg", "cat/Zoë.jpg"]
    assert table.column("finding") == ["conflict", "conflict; suspect_label"]
    assert table.column("suggested_label") == ["", "dog"]
    assert read_decisions(path, photo_set()) == []


def test_a_table_without_findings_can_be_read_and_replaced(tmp_path):
    path = write_decisions(tmp_path / "decisions.csv", [], Path())
    assert read_decisions(path, photo_set()) == []
    assert written(tmp_path, photo_set()) == path


def test_decisions_apply_after_the_folder_has_moved(tmp_path):
    path = written(tmp_path, photo_set())
    fill_in(path, " Exclude", "DOG")
    assert outcome(path, photo_set(root=Path("/other"))) == [
        ("cat/1.jpg", "exclude"),
        ("cat/Zoë.jpg", ("dog",)),
    ]


@pytest.mark.parametrize(
    "edit",
    [
        lambda path: fill_in(path, "keep", ""),
        lambda path: path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n")),
        lambda path: path.write_text("path,label\ncat/1.jpg,dog\n"),
        lambda path: path.write_bytes(b'"\x81\x00 broken'),
    ],
)
def test_only_an_untouched_table_is_overwritten(tmp_path, edit):
    path = written(tmp_path, photo_set())
    assert written(tmp_path, photo_set()) == path
    edit(path)
    edited = path.read_bytes()
    assert written(tmp_path, photo_set()) == written(tmp_path, photo_set()) == tmp_path / "decisions-2.csv"
    assert path.read_bytes() == edited


@pytest.mark.parametrize(
    "text",
    [
        "path,label\ndog/2.jpg,cat\ndog/1.jpg,\n",
        "dog/2.jpg,cat\n",
        "File Name;Class\ndog\\2.jpg;cat\n",
        "path,label,decision\nDOG/2.JPG,dog,cat\n",
        "path,label\n2.jpg,cat\n./dog/2.jpg,Cat\n",
        "path,label\npets/dog/2.jpg,cat\n",
        "path,label\nC:\\Users\\me\\old name\\dog\\2.jpg,cat\n",
    ],
)
def test_hand_made_tables(tmp_path, text):
    assert read(tmp_path, text) == [("dog/2.jpg", ("cat",))]


def test_every_bad_row_is_reported_at_once(tmp_path):
    rows = ["cat/1.jpg,dog", "cat/2.jpg,dgo", "cat/1.jpg,exclude", "1.jpg,cat", "dog/1.jpg,exlude", ",cat"]
    rows += ["dog/2.jpg,zebra", "/data/test/dog/2.jpg,cat"]
    with pytest.raises(DataError) as error:
        read(tmp_path, "\n".join(["path,decision", *rows]))
    assert [line.strip() for line in str(error.value).splitlines()[1:]] == [
        "Row 3: The set has no photo 'cat/2.jpg'. The closest: 'dog/2.jpg'. "
        "There is no class 'dgo'. The closest: 'dog'.",
        "Row 4: It contradicts row 2 about 'cat/1.jpg'. Remove one of them.",
        "Row 5: '1.jpg' could be 'cat/1.jpg' and 'dog/1.jpg'. Write its whole path.",
        "Row 6: There is no class 'exlude'. The closest: 'exclude'.",
        "Row 7: It names no photo.",
        "Row 8: There is no class 'zebra'. Write keep, exclude or one of 'cat' and 'dog'.",
        "Row 9: The set has no photo '/data/test/dog/2.jpg'. The closest: 'dog/2.jpg'.",
    ]


def test_a_table_without_the_columns_says_which_it_needs(tmp_path):
    with pytest.raises(DataError, match="needs a column 'path', and a column 'decision' or 'label'"):
        read(tmp_path, "path,current_label\ncat/1.jpg,dog\n")


def test_classes_named_keep_and_exclude(tmp_path):
    photos = photo_set([("1.jpg", "keep"), ("2.jpg", "exclude"), ("3.jpg", "exclude")])
    with pytest.raises(DataError, match="Write 'exclude photo' to exclude the photo, or 'label: exclude'"):
        read(tmp_path, "path,decision\n1.jpg,exclude", photos)
    assert read(tmp_path, "path,label\n1.jpg,exclude", photos) == [("1.jpg", ("exclude",))]
    assert read(
        tmp_path, "path,decision\n1.jpg,exclude photo\n2.jpg,keep photo\n3.jpg,label: keep", photos
    ) == [
        ("1.jpg", "exclude"),
        ("2.jpg", ("exclude",)),
        ("3.jpg", ("keep",)),
    ]


def test_one_file_under_two_classes_is_decided_for_each(tmp_path):
    photos = photo_set([("1.jpg", "cat"), ("1.jpg", "dog"), ("2.jpg", "dog")])
    path = written(tmp_path, photos)
    fill_in(path, "keep", "exclude")
    assert [(d.sample.labels, d.exclude) for d in read_decisions(path, photos)] == [
        (("cat",), False),
        (("dog",), True),
    ]


def test_tags(tmp_path):
    photos = photo_set([("1.jpg", "rust"), ("2.jpg", "rust miner"), ("3.jpg", "")], task="tags")
    assert read(tmp_path, "path,decision\n1.jpg,No tags\n2.jpg,keep\n3.jpg,Rust; miner", photos) == [
        ("1.jpg", ()),
        ("2.jpg", ("rust", "miner")),
        ("3.jpg", ("miner", "rust")),
    ]
    with pytest.raises(DataError, match="Row 2: There is no tag 'minor'"):
        read(tmp_path, "path,decision\n1.jpg,rust; minor", photos)
