"""The options that `search` and `evaluate` share."""

import re
from typing import Annotated

from typer import Option

from tellapart.errors import SettingError

Window = Annotated[
    list[str] | None,
    Option(
        metavar="PX",
        help="A window's side in pixels, or WIDTHxHEIGHT. Can be repeated. [default: the model's sizes]",
    ),
]
Stride = Annotated[
    int | None,
    Option(metavar="PX", help="Pixels from one window to the next. [default: a third of a window]"),
]
Exact = Annotated[bool, Option("--exact", help="Classify every window's crop by itself. Far slower.")]

_SHAPE = re.compile(r"(-?\d{1,9})(?:[x×](-?\d{1,9}))?", re.IGNORECASE)


def windows_given(texts: list[str] | None) -> list[tuple[int, int]]:
    shapes = []
    for part in (part for text in texts or () for part in text.replace(",", " ").split() or [text]):
        if not (match := _SHAPE.fullmatch(part)):
            raise SettingError(
                f"--window is '{part}': give pixels, such as 64, or 64x48 for width and height."
            )
        shapes.append((int(match[1]), int(match[2] or match[1])))
    return shapes
