"""The two ways in: a labelled set in any of its forms, and photos to predict."""

from collections.abc import Sequence
from pathlib import Path

from tellapart.errors import DataError
from tellapart.photos.folders import read_class_folders
from tellapart.photos.names import printable
from tellapart.photos.walking import walk
from tellapart.records.progress import Progress
from tellapart.records.samples import PhotoSet, Sample, SourceOptions


def open_source(source: Path, options: SourceOptions, progress: Progress) -> PhotoSet:
    """List a labelled set, always in the same order. No picture is decoded."""
    if not source.is_dir():
        raise DataError(f"There is no folder '{source}'. Check the path.")
    gathered = read_class_folders(source, walk(source, progress))
    if not gathered.samples:
        raise DataError(
            f"'{source}' has no class folders with photos: put each class in a folder of its own."
        )
    return gathered.photo_set()


def find_photos(paths: Sequence[Path], progress: Progress) -> list[Sample]:
    """The photos in these files and folders, in the order given."""
    samples = []
    for path in paths:
        if path.is_dir():
            locators = ["/".join(found.parts) for found in walk(path, progress).files]
            if not locators:
                raise DataError(f"'{path}' holds no photos.")
            samples += [Sample(locator=printable(locator), file=path / locator) for locator in locators]
        elif path.exists():
            samples.append(Sample(locator=printable(path.name), file=path))
        else:
            raise DataError(f"There is no file or folder '{path}'. Check the path.")
    return samples
