"""Telling which format a file or folder of boxes is in."""

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from tellapart.errors import DataError
from tellapart.photos.boxes import coco, tables, voc, yolo
from tellapart.photos.boxes.marking import Marking
from tellapart.photos.formats import has_photo_suffix
from tellapart.photos.gathering import Gathered
from tellapart.photos.label_tables import open_table, read_label_table
from tellapart.photos.names import natural_key
from tellapart.photos.splits import split_named
from tellapart.photos.tables import Table
from tellapart.photos.walking import is_project
from tellapart.records.progress import Progress
from tellapart.records.samples import SourceOptions

BOX_SUFFIXES = (".json", ".xml", ".yaml", ".yml")
_FILES_TRIED = 50
_DEPTH = 4


def read_any_table(table: Table, options: SourceOptions, progress: Progress) -> Gathered:
    """As boxes if it has their columns, unless the options ask for whole photos."""
    if options.tag_columns or not tables.has_boxes(table):
        return read_label_table(table, options, progress)
    if options.boxes is not False:
        return tables.read_box_tables([table], None, options, progress).gathered(table.path)
    gathered = read_label_table(table, options, progress)
    gathered.notes.append(
        f"The boxes in '{table.path}' are not used: each row labels a whole photo. To learn to search for "
        "them, give `tellapart train` --boxes."
    )
    return gathered


def read_box_file(file: Path, options: SourceOptions, progress: Progress) -> Gathered:
    """One with a suffix in `BOX_SUFFIXES`."""
    if file.suffix.lower() == ".json":
        return coco.read_coco([file], file.parent, options.root, progress).gathered(file)
    if file.suffix.lower() == ".xml":
        raise DataError(f"'{file}' describes one picture: give the folder that holds the XML files.")
    config = yolo.read_config(file)
    named = file.parent / str(config.get("path") or "")
    root = options.root or (named if named.is_dir() else file.parent)
    return yolo.read_yolo(_files_under(root)[".txt"], root, config, progress).gathered(file)


def read_box_folder(folder: Path, options: SourceOptions, progress: Progress) -> Gathered | None:
    """None if it holds no boxes."""
    marking = _read_folder(folder, options, progress)
    return marking.gathered(folder) if marking else None


def _read_folder(folder: Path, options: SourceOptions, progress: Progress) -> Marking | None:
    files = _files_under(folder)
    # The folder of annotations may be given, with the pictures beside it.
    root = options.root or (folder if files["photos"] else folder.absolute().parent)
    if found := coco.coco_among(files[".json"][:_FILES_TRIED]):
        return coco.read_coco(found, root, options.root, progress)
    if _any(voc.is_voc, files[".xml"]):
        return voc.read_voc(files[".xml"], root, progress)
    if _any(yolo.is_yolo, files[".txt"]):
        configs = (_config(file) for file in files[".yaml"] + files[".yml"])
        return yolo.read_yolo(files[".txt"], root, next(filter(None, configs), {}), progress)
    # Only the top and its sides: a table further down is likelier to be the output of a search.
    near = [file for file in files[".csv"] if file.parent == folder or split_named(file.parent.name)]
    listed = [table for file in near[:_FILES_TRIED] if (table := _box_table(file, options))]
    if len({table.path.parent for table in listed}) < len(listed):
        raise DataError(f"'{folder}' holds several tables of boxes, such as '{listed[0].path}': give one.")
    return tables.read_box_tables(listed, folder, options, progress) if listed else None


def _any(is_kind: Callable[[Path], bool], files: list[Path]) -> bool:
    return any(map(is_kind, islice(files, 0, None, len(files) // _FILES_TRIED + 1)))


def _config(file: Path) -> dict[str, object] | None:
    with suppress(DataError):
        return yolo.read_config(file)
    return None


def _box_table(file: Path, options: SourceOptions) -> Table | None:
    with suppress(DataError):
        if tables.has_boxes(table := open_table(file, options)):
            return table
    return None


def _files_under(root: Path) -> defaultdict[str, list[Path]]:
    """By suffix, in natural order. Lists of class names are with `.txt`, and pictures are `photos`."""
    files = defaultdict(list)
    for place, folders, names in os.walk(root, followlinks=True):
        here = Path(place)
        deeper = len(here.parts) - len(root.parts) < _DEPTH and not is_project(here)
        folders[:] = sorted(name for name in folders if deeper and not name.startswith((".", "__")))
        for name in sorted(names, key=natural_key):
            kind = "photos" if has_photo_suffix(name) else Path(name).suffix.lower()
            if not name.startswith(".") and (kind == "photos" or (here / name).is_file()):
                files[".txt" if name.lower() in yolo.NAME_LISTS else kind].append(here / name)
    return files
