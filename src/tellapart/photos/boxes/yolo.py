"""YOLO: a text file for each picture, whose lines give a class's number and then fractions."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from tellapart.errors import DataError
from tellapart.photos.boxes.marking import Marking, number
from tellapart.photos.boxes.pairing import Pictures
from tellapart.photos.locating import Place
from tellapart.photos.names import shared_name_notes
from tellapart.records.progress import Progress
from tellapart.records.samples import FRACTIONS, Box, Split
from tellapart.wording import counted

NAME_LISTS = ("classes.txt", "obj.names", "classes.names", "labels.txt", "_darknet.labels")
_SIDES: dict[str, Split] = {"test": "test", "val": "validation", "train": "train"}


class _Config(msgspec.Struct):
    """Nothing here nests: a few YAML aliases within each other would stand for gigabytes."""

    names: list[str] | dict[str, str]
    path: str = ""
    train: str | list[str] = ""
    val: str | list[str] = ""
    test: str | list[str] = ""


def is_yolo(file: Path) -> bool:
    words = next((line.split() for line in _lines(file) if line.strip()), [])
    return len(words) >= 5 and all(-0.5 <= number(word) <= 1.5 for word in words[1:5])


def read_config(file: Path) -> dict[str, Any]:
    """A `data.yaml`."""
    import yaml

    try:
        # As text throughout, or a class called `no` would be False.
        config: dict[str, Any] = yaml.load(file.read_bytes(), yaml.BaseLoader)
        msgspec.convert(config, _Config)
    except (yaml.YAMLError, RecursionError, ValueError, msgspec.ValidationError):
        raise DataError(
            f"'{file}' is not a YOLO data file: it must be YAML with a list of 'names', and with paths for "
            "its sides."
        ) from None
    return config


def read_yolo(files: Sequence[Path], root: Path, config: dict[str, Any], progress: Progress) -> Marking:
    marking, pictures = Marking(root=root), Pictures(root, progress)
    names, sides = _names(files, config), _sides(root, config)
    marking.notes += shared_name_notes(names.values())
    if not names:
        marking.notes.append("No data.yaml or classes.txt names the classes, so they keep their numbers.")
    texts, others = pictures.paired(
        {file: "" for file in files if file.suffix.lower() == ".txt" and (pictures.of(file) or is_yolo(file))}
    )
    marking.skipped += others
    folders = {place.file.parent for place in texts}
    splits = {place: _side(place, sides) for place in pictures.places if place.file.parent in folders}
    listed = [place for place in splits if splits[place]] if "train" in splits.values() else list(splits)
    # A pose's key points follow its box, and would pass for an outline.
    most_words = 5 if "kpt_shape" in config else None
    for place in listed:
        marking.add_picture(place, split=splits[place])
        for line, text in enumerate(_lines(texts[place]) if place in texts else (), 1):
            if words := text.split()[:most_words]:
                marking.add_box(place, _box(words, names, f"line {line} of '{texts[place].name}'"))
    remarks = {
        "Not used, for being on no side that the YAML file lists": len(splits) - len(listed),
        "Taken as background, for having no text file": sum(place not in texts for place in listed),
    }
    marking.notes += [f"{remark}: {counted(count, 'picture')}." for remark, count in remarks.items() if count]
    return marking


def _side(place: Place, sides: dict[Path, Split]) -> Split | None:
    """The folder or the picture may be a link."""
    paths = (place.file.parent.resolve() / place.file.name, place.file.resolve())
    return next((sides[above] for path in paths for above in (path, *path.parents) if above in sides), None)


def _box(words: list[str], names: dict[str, str], origin: str) -> Box:
    """From a centre, a width and a height, perhaps with a probability after them, or from an outline."""
    values = [number(word) for word in words[1:]]
    edges = (math.nan,) * 4
    if len(values) in (4, 5):
        x, y, width, height = values[:4]
        edges = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    elif len(values) > 5 and len(values) % 2 == 0 and all(map(math.isfinite, values)):
        edges = min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
    key = words[0].removesuffix(".0")
    return Box(label=names.get(key, "") if names else key, box_xyxy=edges, frame=FRACTIONS, origin=origin)


def _names(files: Sequence[Path], config: dict[str, Any]) -> dict[str, str]:
    names = config.get("names")
    if names is None:
        names = next((_lines(file) for file in files if file.name.lower() in NAME_LISTS), [])
    pairs = names.items() if isinstance(names, dict) else enumerate(names)
    return {str(key): str(name) for key, name in pairs}


def _sides(root: Path, config: dict[str, Any]) -> dict[Path, Split]:
    """By folder or picture. An entry is a folder, or a text file that lists pictures."""
    sides: dict[Path, Split] = {}
    for key, side in _SIDES.items():
        entries = config.get(key) or []
        for entry in entries if isinstance(entries, list) else [entries]:
            # Roboflow writes `../train/images` for a folder that is beside the file.
            path = root / str(entry).removeprefix("../")
            paths = (
                [path.parent / line.strip() for line in _lines(path) if line] if path.is_file() else [path]
            )
            sides |= {one.resolve(): side for one in paths if "\0" not in str(one)}
    return sides


def _lines(file: Path) -> list[str]:
    from bs4 import UnicodeDammit  # It is slow to load, and `predict` imports this file.

    data = file.read_bytes()
    return (UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup or "").splitlines() if data else []
