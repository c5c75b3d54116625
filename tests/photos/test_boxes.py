import json

import pytest
from PIL import Image

from tellapart.errors import DataError, SettingError
from tellapart.photos.boxes.placing import place_boxes
from tellapart.photos.reading import content_hash, decode, upright_size
from tellapart.photos.sources import open_source
from tellapart.records.progress import no_progress
from tellapart.records.samples import Sample, SourceOptions

HEADER = "path,label,xmin,ymin,xmax,ymax\n"
EXPECTED = {"a": [("cat", (10, 20, 50, 60)), ("dog", (100, 10, 200, 100))], "b": []}


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (200, 100)).save(root / name)
        else:
            (root / name).write_text(content, "utf-8")
    return root


def read(source, **options):
    """Each picture's boxes in pixels, and then the set, what was skipped, and the notes."""
    photo_set = open_source(source, SourceOptions(**options), no_progress)
    headers = [decode(sample, min_side_px=None, white_level=None).header for sample in photo_set.samples]
    placed, faults, notes = place_boxes(photo_set.samples, headers)
    boxes = {
        sample.file.stem: [
            (box.label, tuple(round(edge, 3) for edge in box.box_xyxy)) for box in sample.boxes
        ]
        for sample in filter(None, placed)
    }
    return boxes, photo_set, [*photo_set.skipped, *faults], " ".join([*photo_set.notes, *notes])


def voc(*objects, size=(200, 100)):
    edges = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    marked = "".join(
        f"<object><name>{name}</name>{more}<bndbox>{edges.format(*box)}</bndbox></object>"
        for name, box, more in objects
    )
    frame = "<size><width>{}</width><height>{}</height></size>".format(*size)
    return f"<annotation><filename>old-name.jpg</filename>{frame}{marked}</annotation>"


def coco(*more):
    return json.dumps(
        {
            "images": [{"id": 7, "file_name": "a.jpg"}, {"id": 8, "file_name": "b.jpg"}],
            "categories": [{"id": 0, "name": "animals"}, {"id": 3, "name": "cat"}, {"id": 1, "name": "dog"}],
            "annotations": [
                {"image_id": 7, "category_id": 3, "bbox": [10, 20, 40, 40], "iscrowd": 0},
                {"image_id": 7, "category_id": 1, "bbox": [100, 10, 100, 90]},
                *more,
            ],
        }
    )


HAND = (
    "<part><name>paw</name><bndbox><xmin>0</xmin><ymin>0</ymin><xmax>5</xmax><ymax>5</ymax></bndbox></part>"
)
YOLO = "1 0.15 0.4 0.2 0.4\n0 0.5 0.1 1 0.1 1 1 0.6 0.9\n"
FORMS = {
    "boxes.csv": {"boxes.csv": HEADER + "a.jpg,cat,10,20,50,60\na.jpg,dog,100,10,200,100\nb.jpg,,,,,\n"},
    "excel.csv": {
        "excel.csv": "Our boxes\n\nFile Name;Class;X Min;X Max;Y Min;Y Max\nimages\\a.jpg;cat;10,0;50;20;60\n"
        "A.JPG;dog;100;200;10;100\nb;No target;1;9;1;9\n"
    },
    "sides.csv": {
        "sides.csv": "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name,image_width,image_height\n"
        "cat,10,20,40,40,a.jpg,200,100\ndog,100,10,100,90,a.jpg,200,100\n,,,,,b.jpg,200,100\n"
    },
    "fractions.csv": {"fractions.csv": HEADER + "a.jpg,cat,.05,.2,.25,.6\na.jpg,dog,.5,.1,1,1\nb.jpg,,,,,\n"},
    "annotations/all.json": {"annotations/all.json": coco()},
    "Annotations": {
        "Annotations/a.xml": voc(("cat", (11, 21, 50, 60), HAND), ("dog", (101, 11, 200, 100), "")),
        "Annotations/b.xml": voc(),
    },
    "data.yaml": {"labels/a.txt": YOLO, "data.yaml": "train: images\nnames:\n  0: dog\n  1: cat\n"},
    "labels": {"labels/a.txt": YOLO, "labels/b.txt": "", "labels/classes.txt": "dog\ncat\n"},
}


@pytest.fixture
def root(tmp_path):
    return write(tmp_path, {"images/a.jpg": None, "images/b.jpg": None})


@pytest.mark.parametrize("name", FORMS)
def test_every_format_gives_the_same_boxes_by_its_file_or_its_folder(root, name):
    write(root, FORMS[name])
    for source in (root / name, root):
        boxes, photo_set, skipped, _ = read(source)
        assert (boxes, photo_set.names, skipped) == (EXPECTED, ("cat", "dog"), [])


def test_faulty_boxes_are_named_and_their_pictures_are_not_taken_for_background(root):
    rows = [
        "a.jpg,cat,5,5,5,9",
        "a.jpg,cat,1,2,x,4",
        "a.jpg,,1,1,9,9",
        "b.jpg,cat,300,0,340,40",
        "c.jpg,cat,1,1,9,9",
    ]
    write(root, {"boxes.csv": HEADER + "\n".join([*rows, "a.jpg,Cat ,180,50,230,90", "a.jpg,cat,0,0,9,9"])})
    boxes, _, skipped, notes = read(root / "boxes.csv")
    assert list(boxes) == ["a"]
    assert [box for _, box in boxes["a"]] == [(180, 50, 200, 90), (0, 0, 9, 9)]
    assert len({label for label, _ in boxes["a"]}) == 1
    reasons = {one.row: one.reason for one in skipped}
    expected = {2: "empty", 3: "four numbers", 4: "no label", 5: "outside the picture", 6: "no such file"}
    assert reasons.keys() == expected.keys()
    assert all(words in reasons[row] for row, words in expected.items())
    assert "cut to it" in notes


def test_a_comma_that_could_mark_thousands_is_refused(root):
    write(root, {"boxes.csv": HEADER + 'a.jpg,cat,10,20,"1,050",60\n'})
    with pytest.raises(DataError, match=r"Row 2 .* '1,050'"):
        read(root / "boxes.csv")


def test_thousands_are_read_beside_decimal_commas(root):
    write(root, {"boxes.csv": HEADER.replace(",", ";") + "a.jpg;cat;1,5;2;1.050;1\u202f060,25\n"})
    (box,) = open_source(root / "boxes.csv", SourceOptions(), no_progress).samples[0].boxes
    assert box.box_xyxy == (1.5, 2, 1050, 1060.25)


def test_crowds_and_difficult_objects_are_ignored(root):
    crowd = {"image_id": 8, "category_id": 1, "bbox": [0, 0, 90, 90], "iscrowd": 1}
    write(
        root, {"all.json": coco(crowd), "xml/b.xml": voc(("dog", (0, 0, 90, 90), "<difficult>1</difficult>"))}
    )
    for source in ("all.json", "xml"):
        (box,) = read(root / source)[1].samples[-1].boxes
        assert (box.ignored, box.box_xyxy) == (True, (0, 0, 90, 90))


def test_boxes_that_were_drawn_before_a_resize_are_scaled(root):
    write(root, {"xml/a.xml": voc(("cat", (0, 40, 100, 120), ""), size=(400, 200))})
    boxes, _, _, notes = read(root / "xml")
    assert boxes == {"a": [("cat", (0, 20, 50, 60))]}
    assert "scaled" in notes


def test_sides_come_from_folders_lists_and_file_names(tmp_path):
    line, marked = "0 .5 .5 .2 .2", voc(("cat", (1, 1, 9, 9), ""))
    sets = [
        {
            "train/images/a.jpg": None,
            "test/images/a.jpg": None,
            "train/labels/a.txt": line,
            "test/labels/a.txt": line,
        },
        {"JPEGImages/a.jpg": None, "JPEGImages/b.jpg": None, "SegmentationClass/a.png": None}
        | {"Annotations/a.xml": marked, "Annotations/b.xml": marked, "ImageSets/Main/test.txt": "b\n"}
        | {"ImageSets/Main/trainval.txt": "a\n"},
        {"x/a.jpg": None, "x/b.jpg": None}
        | {
            "instances_train.json": coco().replace("b.jpg", "a.jpg"),
            "instances_test.json": coco().replace("a.jpg", "b.jpg"),
        },
    ]
    sets += [
        {f"VOC2007/{name}": content for name, content in sets[1].items()},
        {"train/a.jpg": None, "test/a.jpg": None}
        | {f"annotations/{side}.json": coco().replace("b.jpg", "a.jpg") for side in ("train", "test")},
    ]
    for number, files in enumerate(sets):
        samples = read(write(tmp_path / str(number), files))[1].samples
        assert sorted(sample.split for sample in samples) == ["test", "train"]
        assert all(sample.boxes for sample in samples)


def test_class_folders_outrank_the_boxes_beside_them(tmp_path):
    write(tmp_path, {"cat/a.jpg": None, "cat/a.xml": voc(("cat", (1, 1, 9, 9), "")), "dog/b.jpg": None})
    assert not open_source(tmp_path, SourceOptions(), no_progress).has_boxes
    assert open_source(tmp_path, SourceOptions(boxes=True), no_progress).has_boxes


STRAY = "0 .1 .1 .1 .1"
LEFT_BESIDE = {
    "data.yaml": {"runs/detect/predict/labels/a.txt": STRAY, "runs/detect/train/results.png": None},
    "labels": {"old/labels/a.txt": STRAY},
    "Annotations": {"Annotations 2/a.xml": voc(("cat", (1, 1, 9, 9), ""))},
    "annotations/all.json": {
        "found.json": coco({"image_id": 8, "category_id": 3, "bbox": [1, 1, 9, 9], "score": 0.9})
    },
}


@pytest.mark.parametrize("name", LEFT_BESIDE)
def test_old_boxes_and_a_models_output_are_not_taken_for_the_sets_own(root, name):
    assert read(write(root, FORMS[name] | LEFT_BESIDE[name]))[0] == EXPECTED


def test_yolo_uses_the_listed_pictures_and_not_key_points(root):
    config = "train: images\nkpt_shape: [2, 3]\nnames: [cat]"
    write(root, {"labels/a.txt": "0 .15 .4 .2 .4 .1 .3 2 .2 .5 2", "data.yaml": config})
    boxes, _, _, notes = read(write(root, {"predict/c.jpg": None, "predict/labels/c.txt": STRAY}))
    assert boxes == {"a": [("cat", (10, 20, 50, 60))], "b": []}
    assert "no side" in notes


def test_classes_keeps_some_labels_and_every_picture(root):
    write(root, FORMS["boxes.csv"])
    photo_set = read(root / "boxes.csv", classes=("DOG",))[1]
    assert (photo_set.names, len(photo_set.samples)) == (("dog",), 2)
    with pytest.raises(SettingError, match=r"'cow'.*'cat' and 'dog'"):
        read(root / "boxes.csv", classes=("cat,cow",))


@pytest.mark.parametrize(
    ("name", "content"), [("a.json", "{"), ("a.json", "[]"), ("a.yaml", "a: ["), ("a.xml", "<a/>")]
)
def test_other_files_are_refused(root, name, content):
    with pytest.raises(DataError, match=name):
        read(write(root, {name: content}) / name)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_a_rotated_photo_is_cut_in_its_upright_frame(tmp_path, suffix):
    upright, exif = Image.new("RGB", (60, 120)), Image.Exif()
    upright.paste("red", (0, 80, 30, 120))
    exif[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(file := tmp_path / f"a.{suffix}", exif=exif)
    whole, crop = (Sample(locator="a", file=file, crop=edges) for edges in (None, (4, 90, 24, 116)))
    image = decode(crop, min_side_px=None, white_level=None).image
    assert (upright_size(whole), image.size) == ((60, 120), (20, 26))
    assert image.getchannel("R").getextrema()[0] > 200
    assert content_hash(whole) != content_hash(crop)
