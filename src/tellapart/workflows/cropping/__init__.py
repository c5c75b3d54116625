"""`crops`: whether a different framing changes a model's answer."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tellapart.errors import DataError, SettingError
from tellapart.explaining.crop_steps import crop_photo
from tellapart.explaining.crops import check_crop, open_photo
from tellapart.models.inputs import InMemory, each_photo
from tellapart.models.model import Model
from tellapart.models.naming import column_of
from tellapart.pages.answers import whole_photo_notes
from tellapart.pages.crops import render_photo_crops
from tellapart.photos.arrays import is_array_file
from tellapart.photos.reading import content_hash
from tellapart.photos.tables import TABLE_SUFFIXES
from tellapart.photos.walking import is_project
from tellapart.records.crops import DEFAULT_CROP_SIZE, DEFAULT_FOCUS_X, SIZES, PhotoCrops, SetCrops
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import Settings
from tellapart.records.samples import Sample
from tellapart.storage import write_whole
from tellapart.workflows.loading import as_model
from tellapart.workflows.outputs import check_output
from tellapart.workflows.settings import Names, PathLike, check_settings, names, source_options

_PHOTOS = 100


def crops(
    model: PathLike | Model,
    source: PathLike | InMemory,
    *,
    truth: str | None = None,
    focus_x: float | None = None,
    crop_size: float | None = None,
    sample: int | str | None = None,
    photos: int | str | None = None,
    seed: int = 0,
    html: PathLike | None = None,
    group_by: Names | None = None,
    root: PathLike | None = None,
    label_column: str | None = None,
    path_column: Names | None = None,
    tag_column: Names | None = None,
    announce: Callable[[str], None] = lambda sentence: None,
    progress: Progress = no_progress,
) -> PhotoCrops | SetCrops:
    """Run the crop experiment on one photo, or on a labelled set. `html` is a page to write.

    `truth`, `focus_x` (60) and `crop_size` (40) are for one photo. Of a set, a class-balanced `sample`
    (100, or "all") is tried, and `announce` is first told how much work that is. `photos` is another name
    for `sample`.
    """
    sample = photos if sample is None else sample
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    if path and not os.path.lexists(path):
        raise DataError(f"There is no photo, folder or table '{path}': check the path.")
    if html:
        check_output(Path(html), *filter(None, [path]), page=True)
    for_a_photo = {"truth": truth, "focus_x": focus_x, "crop_size": crop_size}
    table = {"root": root, "label_column": label_column, "path_column": path_column, "tag_column": tag_column}
    result: PhotoCrops | SetCrops
    if path and (path.is_dir() or path.suffix.lower() in TABLE_SUFFIXES or is_array_file(path)):
        from tellapart.workflows.cropping.sets import crop_set  # One photo needs none of its statistics.

        _refuse(for_a_photo, f"is for one photo, and '{path}' is a labelled set")
        count, options = _count(sample), source_options(root, label_column, path_column, tag_column)
        check_settings(Settings(seed=seed))
        result, page = crop_set(
            as_model(model), path, options, names(group_by), count, seed, announce, progress
        )
    else:
        _refuse(
            table | {"sample": sample, "group_by": group_by}, "is for a labelled set, and this is one photo"
        )
        focus_x = DEFAULT_FOCUS_X if focus_x is None else focus_x
        crop_size = DEFAULT_CROP_SIZE if crop_size is None else crop_size
        check_crop(focus_x, crop_size)
        result, page = _crop_one(as_model(model), source, truth, float(focus_x), float(crop_size), progress)
    if html:
        write_whole(Path(html), page().encode())
    return result


def _crop_one(
    model: Model,
    source: PathLike | InMemory,
    truth: str | None,
    focus_x: float,
    crop_size: float,
    progress: Progress,
) -> tuple[PhotoCrops, Callable[[], str]]:
    column = None if truth is None else column_of(truth, model.classes, "--truth")
    given = list(islice(each_photo(source, progress), 2))
    if len(given) != 1:
        raise DataError(
            "`crops` takes one photo, or the path of a labelled set: call it once for each photo."
        )
    photo = open_photo(given[0], model.metadata, min(crop_size, *SIZES))
    path = given[0].path if isinstance(given[0], Sample) else None
    result = crop_photo(
        model, photo, focus_x=focus_x, crop_size=crop_size, truth=column, path=path, progress=progress
    )
    notes = (*_if_known(model, given[0], progress), *result.notes, *whole_photo_notes(model.metadata))
    result = replace(result, notes=notes)
    return result, lambda: render_photo_crops(result, photo.image)


def _if_known(model: Model, photo: Sample | InMemory, progress: Progress) -> tuple[str, ...]:
    """A note for a photo that the model's project has sealed, or learned from."""
    if not (isinstance(photo, Sample) and is_project(model.path.parent)):
        return ()
    from tellapart.workflows.behind import SEALED_WARNING, training_behind

    behind, content = training_behind(model, progress), content_hash(photo)
    if behind and behind.are_sealed([photo], [content])[0]:
        return (SEALED_WARNING,)
    if behind and any(stored.content == content for stored in behind.training):
        return ("The model learned from this photo, so it is surer of it than it would be of a new one.",)
    return ()


def _refuse(options: Mapping[str, object], why: str) -> None:
    for name, value in options.items():
        if value is not None:
            raise SettingError(f"--{name.replace('_', '-')} {why}: leave it out.")


def _count(photos: int | str | None) -> int:
    if photos == "all":
        return sys.maxsize
    text = str(_PHOTOS if photos is None else photos)
    if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise SettingError(f"--sample is '{photos}': give a whole number from 1, or all.")
    return int(text)
