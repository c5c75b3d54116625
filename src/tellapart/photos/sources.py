"""The two ways in: a labelled set in any of its forms, and photos to predict."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tellapart.errors import DataError, SettingError
from tellapart.photos.arrays import count_rows, is_array_file, read_array_set
from tellapart.photos.boxes.finding import BOX_SUFFIXES, read_any_table, read_box_file, read_box_folder
from tellapart.photos.cifar import batches_in, read_batches
from tellapart.photos.folders import read_class_folders
from tellapart.photos.formats import SIGNATURE_BYTES, format_of, has_photo_suffix
from tellapart.photos.gathering import Gathered
from tellapart.photos.label_tables import open_table
from tellapart.photos.metadata import read_metadata
from tellapart.photos.tables import TABLE_SUFFIXES
from tellapart.photos.walking import Listing, files_under, is_project, reporting, walk
from tellapart.records.progress import Progress
from tellapart.records.samples import PhotoSet, Sample, SourceOptions
from tellapart.records.text import printable

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")
_TOOLS_FOLDER = re.compile(r"JPEGImages|images|obj_\w+_data")


def open_source(source: Path, options: SourceOptions, progress: Progress) -> PhotoSet:
    """List a labelled set, always in the same order. No picture is decoded."""
    if options.label_column is not None and options.tag_columns:
        raise SettingError("Give --label-column for classes or --tag-column for tags, not both.")
    with _explained(source):
        if options.root is not None and not options.root.is_dir():
            raise DataError(f"There is no folder '{options.root}'. Give --root the folder of the photos.")
        if not source.exists():
            raise DataError(f"There is no folder or file '{source}': check the path.")
        read = _read_folder if source.is_dir() else _read_file
        gathered = read(source, options, progress)
    gathered.infer_sides()
    if options.classes:
        gathered.keep(options.classes)
    return gathered.photo_set()


def find_photos(paths: Sequence[Path], progress: Progress) -> list[Sample]:
    """The photos in these files and folders, in the order given, without labels.

    RAW files, videos and broken links are among them, so that each gets its reason when it is read.
    """
    return list(reporting((sample for path in paths for sample in photos_at(path)), progress))


def photos_at(path: Path, avoided: Path | None = None) -> Iterator[Sample]:
    """The same for one file or folder, one by one, and without going into the folder `avoided`."""
    with _explained(path):
        if path.is_dir():
            yield from _photos_under(path, avoided)
        elif is_array_file(path) and _holds_rows(path):
            yield from _rows_of(path)
        elif os.path.lexists(path):
            yield Sample(locator=printable(path.name), file=path)
        else:
            raise DataError(f"There is no file or folder '{path}': check the path.")


def _read_file(file: Path, options: SourceOptions, progress: Progress) -> Gathered:
    if is_array_file(file):
        return _without_table(read_array_set(file), options)
    if has_photo_suffix(file.name):
        raise DataError(f"'{file}' is one photo: give a folder of class folders, or a label table.")
    if file.suffix.lower() in _ARCHIVE_SUFFIXES:
        raise DataError(f"'{file}' is an archive: unpack it, and give the folder.")
    if file.suffix.lower() in BOX_SUFFIXES:
        return read_box_file(file, options, progress)
    if file.suffix and file.suffix.lower() not in TABLE_SUFFIXES:
        raise DataError(
            f"'{file}' is not a labelled set: give class folders, a CSV or Excel table, or an .npz file."
        )
    return read_any_table(open_table(file, options), options, progress)


def _read_folder(folder: Path, options: SourceOptions, progress: Progress) -> Gathered:
    if is_project(folder):
        raise DataError(f"'{folder}' is a tellapart project: give the folder of photos instead.")
    if gathered := read_metadata(folder, options, progress):
        return gathered
    if batches := batches_in(folder):
        return _without_table(read_batches(folder, batches), options)
    listing = walk(folder, progress)
    gathered = read_class_folders(folder, listing)
    classes = {label for sample in gathered.samples for label in sample.labels}
    if not _outrank_boxes(classes, options) and (boxes := read_box_folder(folder, options, progress)):
        return boxes
    if not gathered.samples:
        raise DataError(_why_no_classes(folder, listing))
    if len(classes) == 1 and (table := _table_beside(folder)):
        gathered.notes.append(f"If the labels are in '{table}', give that file instead.")
    return _without_table(gathered, options)


def _outrank_boxes(classes: set[str], options: SourceOptions) -> bool:
    """Some sets keep boxes beside their class folders. A labelling tool's own folders are no classes."""
    if len(classes) < 2 or options.boxes:
        return False
    return options.boxes is False or not any(map(_TOOLS_FOLDER.fullmatch, classes))


def _without_table(gathered: Gathered, options: SourceOptions) -> Gathered:
    if options != SourceOptions(classes=options.classes, boxes=options.boxes):
        raise SettingError(
            "--root, --label-column, --path-column and --tag-column are for label tables. "
            "Give the table itself, or leave them out."
        )
    return gathered


def _why_no_classes(folder: Path, listing: Listing) -> str:
    photos = sum(found.problem is None for found in listing.files)
    if table := _table_beside(folder):
        return f"'{folder}' has no class folders with photos: if the labels are in '{table}', give that file."
    if photos:
        count = "1 photo" if photos == 1 else f"{photos:,} photos"
        return f"'{folder}' has {count} but no class folders: put each class in a folder of its own."
    if listing.files:
        first = listing.files[0]
        return f"'{folder}' holds no photos that can be read ('{'/'.join(first.parts)}': {first.problem})."
    if any(folder.glob("**/data_batch_1")):
        return f"'{folder}' holds CIFAR-10 as pickles, which are not safe to load: get the binary version."
    return f"'{folder}' holds no photos: give a folder that has a folder of photos for each class."


def _table_beside(folder: Path) -> Path | None:
    suffixes = (TABLE_SUFFIXES - {".txt"}) | {".npz"}
    tables = [file for file in folder.glob("[!.~]*") if file.suffix.lower() in suffixes]
    return min(
        tables, key=lambda file: (not file.name.startswith(("train", "label")), file.name), default=None
    )


def _photos_under(folder: Path, avoided: Path | None) -> Iterator[Sample]:
    if is_project(folder):
        raise DataError(f"'{folder}' is a tellapart project: give photos, or a folder of them.")
    if batches := batches_in(folder):
        yield from (sample for batch in batches for sample in _rows_of(batch))
        return
    locator = None
    for found in files_under(folder, avoided):
        locator = "/".join(found.parts)
        yield Sample(locator=printable(locator), file=folder / locator)
    if locator is None:
        raise DataError(f"'{folder}' holds no photos: give photos, or a folder of them.")


def _holds_rows(file: Path) -> bool:
    """A photo may have been saved as `.bin`."""
    with file.open("rb") as stream:
        return format_of(stream.read(SIGNATURE_BYTES)) is None


def _rows_of(file: Path) -> Iterator[Sample]:
    name = printable(file.name)
    return (Sample(locator=f"{name}#{row}", file=file, row=row) for row in range(count_rows(file)))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"Cannot read '{error.filename or path}': {str(error.strerror).lower()}.") from error
