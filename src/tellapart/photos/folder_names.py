"""Labels as names of folders that every system allows, and that no two labels share."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from tellapart.photos.names import clean_name, name_key

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|\.$')  # A leading dot would hide it.
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
_MOST_BYTES = 120


def folder_names(labels: Sequence[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """By label. Names differ by more than letter case, from each other and from the `reserved` ones."""
    taken, names = set(map(name_key, reserved)), {}
    # A label that needs no change has the first claim to its own name.
    for label in sorted(labels, key=lambda label: _allowed(label) != label):
        name = _allowed(label)
        numbered = (name if number == 1 else f"{name} ({number})" for number in count(1))
        names[label] = next(free for free in numbered if name_key(free) not in taken)
        taken.add(name_key(names[label]))
    return {label: names[label] for label in labels}


def _allowed(label: str) -> str:
    short = clean_name(label).encode()[:_MOST_BYTES].decode(errors="ignore").strip()
    name = _FORBIDDEN.sub("_", short) or "_"
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name
