"""What a picture's Exif says. Junk there never costs the picture."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from PIL import Image
from PIL.ExifTags import IFD, Base

_TURNS: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_PLACEHOLDERS = {"", "unknown", "none", "n/a", "default", "picasa"}


@dataclass(frozen=True, kw_only=True)
class Origin:
    camera: str | None = None
    author: str | None = None
    taken_at: datetime | None = None


def turn_upright(image: Image.Image) -> Image.Transpose | None:
    """Ask after loading: TIFF and HEIC turn themselves then, and drop the tag."""
    # `ImageOps.exif_transpose` also writes the Exif out again, which fails on junk in any other tag.
    with suppress(Exception):
        return _TURNS.get(image.getexif().get(Base.Orientation))
    return None


def origin_of(image: Image.Image) -> Origin:
    tags: dict[int, object] = {}
    with suppress(Exception):
        exif = image.getexif()
        for tag in (Base.Make, Base.Model, Base.Artist, Base.XPAuthor, Base.DateTimeOriginal):
            tags[tag] = exif.get(tag)
        tags.update(exif.get_ifd(IFD.Exif))

    make, model, serial = (_text(tags.get(tag)) for tag in (Base.Make, Base.Model, Base.BodySerialNumber))
    if model.casefold().startswith(make.casefold()):
        make = ""
    authors = (
        _text(tags.get(Base.Artist)),
        _text(tags.get(Base.XPAuthor), "utf-16-le"),
        _text(tags.get(Base.CameraOwnerName)),
        _text(image.info.get("Author")),
    )
    return Origin(
        camera=" ".join(filter(None, (make, model, serial))) or None,
        author=next(filter(None, authors), None),
        taken_at=_time(_text(tags.get(Base.DateTimeOriginal))),
    )


def _text(value: object, encoding: str = "utf-8") -> str:
    if isinstance(value, bytes):
        value = value.decode(encoding, "replace")
    if not isinstance(value, str):
        return ""
    text = " ".join(value.partition("\0")[0].split())
    return "" if text.strip("-0 ").casefold() in _PLACEHOLDERS or not text.isprintable() else text


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(
            text[:19].replace("-", ":").replace("/", ":").replace("T", " "), "%Y:%m:%d %H:%M:%S"
        )
    return None
