import io
import zipfile

import openpyxl
import pytest

from tellapart.errors import DataError, StorageError
from tellapart.photos.tables import read_table, write_csv

CLEAN = "path,label\na.jpg,café\nb.jpg,NA\n"


def read(tmp_path, content):
    file = tmp_path / "table.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(file, ["path", "label"])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n,,,\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Labels, second try\n\n" + CLEAN,
        CLEAN + "path,label\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    table = read(tmp_path, content)
    assert [row.cells for row in table.rows] == [
        {"path": "a.jpg", "label": "café"},
        {"path": "b.jpg", "label": "NA"},
    ]


def test_a_guessed_encoding_is_shown_for_checking(tmp_path):
    assert "'café'" in read(tmp_path, CLEAN.encode("cp1252")).notes[0]
    assert read(tmp_path, CLEAN).notes == ()


def test_rows_are_numbered_as_a_spreadsheet_does(tmp_path):
    table = read(tmp_path, 'Title\npath,label\n\na.jpg,"two\nlines"\nb.jpg\n')
    assert [row.number for row in table.rows] == [4, 5]
    assert table.rows[1].cells["label"] == ""


def test_a_table_without_a_header_keeps_its_first_row(tmp_path):
    assert read(tmp_path, "a.jpg,cat\nb.jpg,label\n").column("column 2") == ["cat", "label"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (CLEAN + "c.jpg,cat, tabby\n", "Row 4 .* 3 cells"),
        (CLEAN + 'c.jpg,"cat\nd.jpg,dog\n', "Row 4 .* quotation mark"),
        ("path,label,label\na.jpg,x,y\n", "two columns named 'label'"),
        ("path,label\na.jpg,こ、これ\n".encode("shift_jis"), "CSV UTF-8"),
        (b"PK\x03\x04 cut off", "workbook"),
    ],
)
def test_a_broken_table_names_the_cause(tmp_path, content, cause):
    with pytest.raises(DataError, match=cause):
        read(tmp_path, content)


def test_a_workbook_reads_as_it_looks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet("Labels")
    for row in [[], [None, "path", "label"], [None, "a.jpg", 10], [None, "b.jpg"], [None, 7, True]]:
        sheet.append(row)
    sheet.merge_cells("C3:C4")
    book.save(tmp_path / "labels.xlsx")
    table = read_table(tmp_path / "labels.xlsx", ["path"])
    assert [(row.number, *row.cells.values()) for row in table.rows] == [
        *((3, "a.jpg", "10"), (4, "b.jpg", "10"), (5, "7", "TRUE"))
    ]
    assert "'Labels'" in table.notes[0]


def test_an_opendocument_sheet_is_read(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, line.split(',')))}</table:table-row>"
        for line in CLEAN.split()
    )
    with zipfile.ZipFile(tmp_path / "labels.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Labels">{rows}</table:table>')
    assert read_table(tmp_path / "labels.ods").column("label") == ["café", "NA"]


def test_what_is_written_stays_text_in_excel_and_reads_back_the_same(tmp_path):
    labels = ["=1+1", "'=1+1", "+ve", "-ve", "@a", "-1", "'s", 'a, "b"; c', "<b>", "../x", "猫", "é\nè"]
    file = tmp_path / "new/out.csv"
    write_csv(file, ["path", "label"], (("a.jpg", label) for label in labels))
    assert file.read_bytes().startswith(b"\xef\xbb\xbfpath,label\na.jpg,'=1+1\n")
    assert read_table(file).column("label") == labels


def test_a_stream_gets_plain_csv():
    stream = io.StringIO()
    write_csv(stream, ["a", "b"], [{"b": -0.5}, (1, None)])
    assert stream.getvalue() == "a,b\n,-0.5\n1,\n"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    file = tmp_path / "out.csv"
    file.write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_csv(file, ["a"], ([1 / n] for n in (1, 0)))
    assert [child.read_text() for child in tmp_path.iterdir()] == ["old"]
    with pytest.raises(StorageError):
        write_csv(file / "inside.csv", ["a"], [])
