"""Several tags in one cell: `rust; miner`, `rust, miner`, `["rust", "miner"]` or `rust miner`."""

import re
from collections import Counter
from collections.abc import Collection

from tellapart.photos.names import name_key

_SEPARATORS = ";|\n,"  # A comma last: beside any of the others, it is part of a name.
_BRACKETED_ITEM = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]+))""")


def split_lists(cells: Collection[str], header: str) -> tuple[dict[str, tuple[str, ...]], tuple[str, ...]]:
    """Each distinct cell's tags, and notes. The whole column settles the separator."""
    plain = sorted(cell for cell in cells if not _is_bracketed(cell))
    separator = next((mark for mark in _SEPARATORS if any(mark in cell for cell in plain)), None)
    notes: tuple[str, ...] = ()
    if separator is None and (spaced := [cell for cell in plain if " " in cell]):
        if _spaces_separate(spaced, plain):
            separator = " "
            notes = (f"Spaces separate the tags under '{header}', as in '{spaced[0]}'.",)
        else:
            notes = (f"'{spaced[0]}' under '{header}' is read as one name. Put ';' between tags.",)

    lists = {cell: _tidy(cell.split(separator or ";")) for cell in plain}
    known = {name_key(tag) for tags in lists.values() for tag in tags}
    lists = {
        cell: tuple(part for tag in tags for part in _known_parts(tag, known)) for cell, tags in lists.items()
    }
    for cell in filter(_is_bracketed, cells):
        lists[cell] = _tidy(["".join(item) for item in _BRACKETED_ITEM.findall(cell[1:-1])])
    return lists, notes


def looks_like_lists(classes: Collection[str]) -> str | None:
    """A class whose name is other classes' names joined, if there is one."""
    known = set(map(name_key, classes))
    return next((name for name in sorted(classes) if len(_known_parts(name, known)) > 1), None)


def commas_are_in_names(cells: Collection[str]) -> bool:
    """Tags recur in other company. The parts of a name such as `tench, Tinca tinca` do not."""
    if any(_is_bracketed(cell) or set(cell) & set(_SEPARATORS) - {","} for cell in cells):
        return False
    lists = {tuple(map(name_key, _tidy(cell.split(",")))) for cell in cells}
    counts = Counter(part for parts in lists for part in set(parts))
    recurs = [any(counts[part] > 1 for part in parts) for parts in lists if len(parts) > 1]
    return sum(recurs) < len(recurs) / 2


def _known_parts(name: str, known: set[str]) -> tuple[str, ...]:
    parts = _tidy(re.split(f"[{_SEPARATORS}]", name))
    return parts if all(name_key(part) in known for part in parts) else (name,)


def _spaces_separate(spaced: list[str], cells: list[str]) -> bool:
    alone = set(cells)
    return any(
        "_" in cell or cell.replace(" ", "").isdigit() or alone.issuperset(cell.split()) for cell in spaced
    )


def _is_bracketed(cell: str) -> bool:
    return cell.startswith("[") and cell.endswith("]")


def _tidy(parts: list[str]) -> tuple[str, ...]:
    return tuple(part.strip() for part in parts if name_key(part))
