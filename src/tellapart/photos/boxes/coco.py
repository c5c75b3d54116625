"""COCO's JSON: a box is its left, top, width and height."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from tellapart.errors import DataError
from tellapart.photos.boxes.marking import Marking, frame_of
from tellapart.photos.locating import Located, locate
from tellapart.photos.names import shared_name_notes
from tellapart.photos.splits import split_named
from tellapart.records.progress import Progress
from tellapart.records.samples import Box, Skipped


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int | str
    id: int | str | None = None
    bbox: list[float] | None = None
    iscrowd: bool | None = None
    score: object = None


class _Coco(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def coco_among(files: Sequence[Path]) -> list[Path]:
    """Those with scores are a search's output, and count only if there are no others."""
    marked: list[Path] = []
    found: list[Path] = []
    for file in files:
        with suppress(DataError):
            (found if any(one.score is not None for one in _decode(file).annotations) else marked).append(
                file
            )
    return marked or found


def read_coco(files: Sequence[Path], root: Path, given_root: Path | None, progress: Progress) -> Marking:
    """Of several files, each is a side if its name says so, as `instances_train.json` does."""
    marking = Marking(root=given_root or root)
    for file in files:
        coco = _decode(file)
        located = _locate(coco, file, given_root, progress)
        marking.notes += located.notes
        split = split_named(_side_word(file)) if len(files) > 1 else None
        images = {str(image.id): image for image in coco.images}
        _names_by_id(file, "images", ((image.id, image.file_name) for image in coco.images))
        labels = _names_by_id(file, "categories", ((one.id, one.name) for one in coco.categories))
        used = {str(annotation.category_id) for annotation in coco.annotations}
        marking.notes += shared_name_notes(name for key, name in labels.items() if key in used)
        for image in coco.images:
            if place := located.places.get(image.file_name):
                marking.add_picture(place, split=split)
            else:
                marking.skipped.append(Skipped(path=image.file_name, reason="there is no such file"))
        for position, annotation in enumerate(coco.annotations, 1):
            origin = f"annotation {position if annotation.id is None else annotation.id} of '{file.name}'"
            if (own := images.get(str(annotation.image_id))) is None:
                marking.skipped.append(Skipped(path=str(file), reason=f"{origin} is on no listed image"))
            elif place := located.places.get(own.file_name):
                marking.add_box(place, _box(annotation, own, labels, origin))
    return marking


def _names_by_id(file: Path, kind: str, listed: Iterable[tuple[int | str, str]]) -> dict[str, str]:
    """Files that were joined often use an id twice, which would give boxes the wrong picture or label."""
    names: dict[str, str] = {}
    for key, name in listed:
        if (first := names.setdefault(str(key), name)) != name:
            raise DataError(
                f"In '{file}', the {kind} '{first}' and '{name}' both have the id {key}. Give each its own."
            )
    return names


def _box(annotation: _Annotation, image: _Image, labels: dict[str, str], origin: str) -> Box:
    bbox = annotation.bbox or []
    left, top, width, height = bbox if len(bbox) == 4 else [float("nan")] * 4
    return Box(
        label=labels.get(str(annotation.category_id), ""),
        box_xyxy=(left, top, left + width, top + height),
        ignored=bool(annotation.iscrowd),
        frame=frame_of(image.width, image.height),
        origin=origin,
    )


def _locate(coco: _Coco, file: Path, root: Path | None, progress: Progress) -> Located:
    """The file is often in `annotations/`, beside the folder of pictures."""
    names = {image.file_name: position for position, image in enumerate(coco.images, 1)}
    root = root or _folder_of_side(file, next(iter(names), ""))
    located = locate(names, file, labels=None, root=root, typed_here=False, progress=progress)
    if located.places or root or not file.absolute().parent.name.lower().startswith(("annot", "label")):
        return located
    return locate(
        names, file, labels=None, root=file.absolute().parents[1], typed_here=False, progress=progress
    )


def _side_word(file: Path) -> str:
    """Such as `val2017`, or empty."""
    return next(filter(split_named, re.split(r"[_ .-]", file.stem)), "")


def _folder_of_side(file: Path, picture: str) -> Path | None:
    """The sides' folders may hold pictures of the same names."""
    word, homes = _side_word(file), (file.parent, file.absolute().parent.parent)
    folders = (home / between / word for home in homes for between in ("", "images")) if word else ()
    return next((folder for folder in folders if os.path.isfile(folder / picture)), None)  # noqa: PTH113 (long names)


def _decode(file: Path) -> _Coco:
    try:
        return msgspec.json.decode(file.read_bytes().removeprefix(b"\xef\xbb\xbf"), type=_Coco, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DataError(
            f"'{file}' is not a COCO file ({error}): it needs 'images', 'annotations' and 'categories'."
        ) from None
