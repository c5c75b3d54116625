"""File names as text that can be stored and printed."""

import re

_STRAY_BYTES = re.compile(r"[\udc80-\udcff]+")


def printable(name: str) -> str:
    """A file name need not be valid Unicode, but whatever is stored or printed must be."""
    if name.isascii():
        return name
    # Under an ASCII locale even a UTF-8 name arrives as stray bytes.
    name = _STRAY_BYTES.sub(
        lambda run: run[0].encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace"), name
    )
    return name.encode("utf-8", "backslashreplace").decode()
