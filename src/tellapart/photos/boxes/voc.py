"""Pascal VOC: an XML file for each picture."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from tellapart.photos.boxes.marking import Marking, frame_of, number
from tellapart.photos.boxes.pairing import Pictures
from tellapart.records.progress import Progress
from tellapart.records.samples import Box, Skipped, Split
from tellapart.records.search import BOX_COLUMNS
from tellapart.wording import counted

# A later list outranks an earlier one.
_LISTS: dict[str, Split] = {"test": "test", "trainval": "train", "val": "validation", "train": "train"}


def is_voc(file: Path) -> bool:
    return _parse(file) is not None


def read_voc(files: Sequence[Path], root: Path, progress: Progress) -> Marking:
    marking, pictures, parsed = Marking(root=root), Pictures(root, progress), {}
    for file in files:
        if (annotation := _parse(file)) is None:
            marking.skipped.append(Skipped(path=str(file), reason="it is damaged, or is not Pascal VOC"))
        else:
            parsed[file] = annotation
    pairs, others = pictures.paired(
        {file: one.findtext("filename", "").strip() for file, one in parsed.items()}
    )
    marking.skipped += others
    # The format counts pixels from 1 and includes the last. A 0 shows that these files count as we do.
    corners = [
        number(box.findtext(name))
        for annotation in parsed.values()
        for box in annotation.iterfind("object/bndbox")
        for name in BOX_COLUMNS[:2]
    ]
    first_pixel, sides_in = 0 if any(corner < 1 for corner in corners) else 1, cache(_sides)
    for place, file in pairs.items():
        sides = sides_in(file.parent.parent) or sides_in(root)
        marking.add_picture(place, split=sides.get(file.stem))
        for box in _boxes(parsed[file], file, first_pixel):
            marking.add_box(place, box)
    if unmarked := len(pictures.places) - len(pairs):
        marking.notes.append(f"Not used, for having no XML file: {counted(unmarked, 'picture')}.")
    return marking


def _boxes(annotation: ElementTree.Element, file: Path, first_pixel: int) -> list[Box]:
    frame = frame_of(annotation.findtext("size/width"), annotation.findtext("size/height"))
    boxes = []
    for position, marked in enumerate(annotation.iterfind("object"), 1):
        left, top, right, bottom = (number(marked.findtext(f"bndbox/{name}")) for name in BOX_COLUMNS)
        # A click without a drag is no box, though the format would read it as a pixel.
        shift = first_pixel if right > left and bottom > top else 0
        boxes.append(
            Box(
                label=marked.findtext("name", ""),
                box_xyxy=(left - shift, top - shift, right, bottom),
                ignored=marked.findtext("difficult", "").strip().lower() in ("1", "true"),
                frame=frame,
                origin=f"object {position} of '{file.name}'",
            )
        )
    return boxes


def _sides(root: Path) -> dict[str, Split]:
    lists = {root / "ImageSets" / "Main" / f"{name}.txt": side for name, side in _LISTS.items()}
    return {
        line.strip(): side
        for file, side in lists.items()
        if file.is_file()
        for line in file.read_text("utf-8-sig", "replace").splitlines()
    }


def _parse(file: Path) -> ElementTree.Element | None:
    try:
        annotation = ElementTree.parse(file).getroot()
    except (ElementTree.ParseError, ValueError, LookupError):  # The last two are for its encoding.
        return None
    return annotation if annotation.tag.lower() == "annotation" else None
