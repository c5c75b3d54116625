"""A folder with every file that the docs name. Each has as few and as small pictures as will do."""

import shutil

import numpy as np
import pillow_heif
from PIL import ExifTags, Image
from ready_made.foreign_networks import colour_network
from shapes import draw

import tellapart
from tellapart.photos.drawing import new_batch
from tellapart.photos.trays import draw_tray

DOGS = {"husky": "circle", "malamute": "triangle"}
ENOUGH_TO_SEAL = 25


def draw_workspace(folder):
    random = np.random.default_rng(0)
    _draw_classes(folder / "photos", ENOUGH_TO_SEAL, random)
    _draw_classes(folder / "other-photos", 2, random)
    _regroup(folder)
    _loose_photos(folder, random)
    _draw_trays(folder, random)
    colour_network(folder / "resnet.onnx")
    (folder / "labels.txt").write_text("husky\nmalamute\nwolf\nfox\n")
    tellapart.train(folder / "photos", folder / "project", size=56)
    return folder


def _photo(shape, random):
    return draw(shape, random).resize((40, 32))


def _draw_classes(folder, each, random):
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "Drawn camera"
    for name, shape in DOGS.items():
        (folder / name).mkdir(parents=True)
        for number in range(each):
            _photo(shape, random).save(folder / name / f"{number}.png", exif=exif)


def _regroup(folder):
    """The same pictures as a table and as parts, so that their features are computed once."""
    rows = ["path,label,site,day"]
    for name, kind in zip(DOGS, ("good", "cracked"), strict=True):
        (folder / "parts" / kind).mkdir(parents=True)
        for number in range(ENOUGH_TO_SEAL):
            photo = f"photos/{name}/{number}.png"
            rows.append(f"{photo},{name},site {number % 4},day {number % 3}")
            shutil.copy(folder / photo, folder / f"parts/{kind}/batch{number % 8}_{number}.png")
    (folder / "labels.csv").write_text("\n".join(rows))


def _loose_photos(folder, random):
    for name in ("photo.jpg", "new-photos/1.jpg", "new-photos/2.jpg", "archive/site 1/7.jpg"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        _photo("circle", random).save(folder / name)
    pillow_heif.from_pillow(_photo("triangle", random)).save(folder / "phone.heic")


def _draw_trays(folder, random):
    tables = {
        "boxes.csv": {"marked/1.png": "train", "marked/2.png": "train", "marked/3.png": "test"},
        "other-boxes.csv": {"slides/1.png": ""},
    }
    for table, sides in tables.items():
        rows = ["path,label,xmin,ymin,xmax,ymax,split"]
        for name, side in sides.items():
            tray, boxes = draw_tray(new_batch(random), random, 3)
            (folder / name).parent.mkdir(exist_ok=True)
            tray.save(folder / name)
            rows += [",".join([name, "WBC", *map(str, box.box_xyxy), side]) for box in boxes]
        (folder / table).write_text("\n".join(rows))
