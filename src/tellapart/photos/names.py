"""When two spellings are one name, and the order that people expect names in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from tellapart.records.text import printable
from tellapart.wording import listed

# Control codes, zero-width space, word joiner and byte-order mark. Joiners that shape a script stay.
_INVISIBLE = dict.fromkeys((*range(9), *range(14, 28), 0x7F, 0x200B, 0x2060, 0xFEFF))
_DIGITS = re.compile(r"(\d{1,100})")
_NAMES_SHOWN = 8


def clean_name(name: str) -> str:
    """The name as it is shown: composed accents, single spaces, none at the ends."""
    return " ".join(unicodedata.normalize("NFC", printable(name).translate(_INVISIBLE)).split())


def name_key(name: str) -> str:
    """Equal for spellings that differ only in letter case, spaces or Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", clean_name(name)).casefold())


def shared_name_notes(names: Iterable[str]) -> list[str]:
    """For a source that numbers its classes and names each number."""
    shared = [name for name, uses in Counter(map(clean_name, names)).items() if name and uses > 1]
    if not shared:
        return []
    return [f"Classes with different numbers but one name are read as one class: {quoted(shared)}."]


def natural_key(name: str) -> tuple[tuple[str | int, ...], str]:
    """Sorts 1, 2, 10, whatever the letter case. No two names tie."""
    parts = _DIGITS.split(name_key(name))
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts)), name


def quoted(names: Sequence[str]) -> str:
    """Names for a message: 'a', 'b' and 'c'."""
    shown = [f"'{printable(name)}'" for name in names[:_NAMES_SHOWN]]
    if len(names) > _NAMES_SHOWN:
        shown.append(f"{len(names) - _NAMES_SHOWN:,} more")
    return listed(shown)
