"""From what a label table calls a photo to its file."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from tellapart.errors import DataError
from tellapart.photos.arrays import is_array_file
from tellapart.photos.names import name_key, quoted
from tellapart.photos.walking import walk
from tellapart.records.progress import Progress

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_ARRAY_ROW = re.compile(r"(.+)#(\d+)")
_LEVELS_UP = 3
_REPORT_EVERY = 1000

Parts = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Place:
    file: Path
    row: int | None = None


@dataclass(kw_only=True)
class Located:
    root: Path
    places: dict[str, Place]
    """By the name in the table. A name that matches nothing is left out."""
    reasons: dict[str, str] = field(default_factory=dict)
    """Why a name that does match a file is left out."""
    notes: list[str] = field(default_factory=list)


def locate(
    names: dict[str, int],
    table: Path,
    *,
    labels: Mapping[str, object] | None,
    root: Path | None,
    typed_here: bool,
    progress: Progress,
) -> Located:
    """`names` gives each name's first row. `typed_here`: they were relative to a working directory.

    `labels`, as keys, tell class folders from folders of namesakes. Without them, any lone match counts.
    """
    home = root or table.parent
    located = _exactly(names, home, progress)
    elsewhere = [] if root else [Path(), *table.absolute().parents[1 : 1 + _LEVELS_UP]]
    # Bare names are likelier to be in a folder beside the table than to be namesakes further off.
    look_elsewhere_first = typed_here or any("/" in _with_slashes(name) for name in names)

    if look_elsewhere_first and (better := _better_root(names, elsewhere, located, typed_here, progress)):
        return better
    if len(located.places) < len(names) and not (typed_here and located.places):
        _search(names, labels, table, located, progress)
    if not look_elsewhere_first and (better := _better_root(names, elsewhere[:1], located, False, progress)):
        return better
    return located


def _better_root(
    names: Collection[str], roots: list[Path], located: Located, wins_ties: bool, progress: Progress
) -> Located | None:
    if len(located.places) > len(names) / 2 and not wins_ties:
        return None
    for root in roots:
        other = _exactly(names, root, progress)
        relative = any(not _ABSOLUTE.match(_with_slashes(name)) for name in other.places)
        if relative and len(other.places) > len(names) / 2 and len(other.places) >= len(located.places):
            if root.resolve() != located.root.resolve():
                other.notes.append(
                    f"The table's paths are read from '{root.resolve()}'. --root changes that."
                )
            return other
        if wins_ties and len(located.places) > len(names) / 2:
            break  # Only the working directory outranks the table's own folder.
    return None


def _exactly(names: Collection[str], root: Path, progress: Progress) -> Located:
    places = {}
    for done, name in enumerate(names):
        if done % _REPORT_EVERY == 0:
            progress("Finding photos", done, len(names))
        file = root / _with_slashes(name)
        if os.path.isfile(file):  # noqa: PTH113 (`Path.is_file` raises on a name that is too long)
            places[name] = Place(file)
        elif (match := _ARRAY_ROW.fullmatch(str(file))) and is_array_file(Path(match[1])):
            places[name] = Place(Path(match[1]), int(match[2]))
    progress("Finding photos", len(names), len(names))
    return Located(root=root, places=places)


def _search(
    names: dict[str, int],
    labels: Mapping[str, object] | None,
    table: Path,
    located: Located,
    progress: Progress,
) -> None:
    """Match the rest by how their paths end, in any letter case, with or without an extension."""
    index = _Index(located.root, progress)
    missing = {name: _keys(name) for name in names if name not in located.places}
    matches = {name: index.ending_in(keys) for name, keys in missing.items()}
    missing = {name: keys for name, keys in missing.items() if not matches[name]}

    # A table from another computer: all of its paths start with a folder that is not here. One
    # prefix must serve the table, or a missing `cat/1.jpg` would be matched to some other `1.jpg`.
    starts = {name: keys[:cut] for name, keys in missing.items() if (cut := index.foreign_part(keys))}
    for start, count in Counter(starts.values()).most_common(1):
        moved = [name for name in starts if starts[name] == start]
        if count > len(names) - len(missing) or _ABSOLUTE.match(_with_slashes(moved[0])):
            matches |= {name: index.at(missing[name][len(start) :]) for name in moved}
            example = located.root.joinpath(*matches[moved[0]][0])
            located.notes.append(f"'{moved[0]}' is read as '{example}', and paths like it in the same way.")

    prefixes: dict[str, Parts] = dict.fromkeys(located.places, ())
    for name, found in matches.items():
        files = [located.root.joinpath(*parts) for parts in found]
        if len(files) > 1 and len({file.resolve() for file in files}) > 1:
            raise DataError(
                f"'{name}' in row {names[name]} of '{table}' matches {quoted(list(map(str, files)))}. "
                "Write its whole path, give --root, or repeat --path-column to join a folder and a name."
            )
        if files:
            located.places[name] = Place(files[0])
            prefixes[name] = found[0][: -len(_keys(name))]

    strays = {} if labels is None else _strays(prefixes, labels, index.photos_under)
    for name, home in strays.items():
        located.reasons[name] = (
            f"it is not in '{located.root.joinpath(*home)}' with the others; "
            f"if '{located.places.pop(name).file}' is meant, write its whole path"
        )


def _strays(
    prefixes: dict[str, Parts], labels: Mapping[str, object], photos_under: Counter[Parts]
) -> dict[str, Parts]:
    """The names that match only outside the folder that serves most of the table, each with that folder.

    Such a match is a missing photo's namesake: its mask, or a test photo with the same id.
    `prefixes` are the folders that had to be put before each name.
    """
    strays = {}
    for depth in range(1, max(map(len, prefixes.values()), default=0) + 1):
        served = Counter(prefix[:depth] for prefix in prefixes.values())
        ((home, count),) = served.most_common(1)
        at_home = {name: prefix for name, prefix in prefixes.items() if prefix[:depth] == home}
        is_class_folder = bool(home) and len({labels.get(name) for name in at_home}) == 1
        if count <= len(prefixes) / 2 or (is_class_folder and len(set(labels.values())) > 1):
            break
        for name in prefixes.keys() - at_home.keys():
            folder = prefixes[name][:depth]
            # A second batch or side is no accident: the table names most of its photos.
            is_listed = served[folder] > max(1, photos_under[folder] / 2)
            is_own_class = bool(folder) and labels.get(name) == (name_key(folder[-1]),)
            if folder and not (is_listed or is_own_class):
                strays[name] = home
        prefixes = at_home
    return strays


class _Index:
    """The photos under a folder, by their names with and without the extension."""

    def __init__(self, root: Path, progress: Progress) -> None:
        self._files: dict[str, list[tuple[Parts, Parts]]] = defaultdict(list)
        self.photos_under: Counter[Parts] = Counter()
        for found in walk(root, progress).files:
            if not found.parts:
                continue
            self.photos_under.update(found.parts[:depth] for depth in range(1, len(found.parts)))
            *folders, name = map(name_key, found.parts)
            stem = name.rpartition(".")[0] or name
            for key in {name, stem}:
                self._files[key].append((tuple(folders), found.parts))
            if stem.isdigit():
                self._files[_without_zeros(stem)].append((tuple(folders), found.parts))

    def ending_in(self, keys: Parts) -> list[Parts]:
        wanted = keys[:-1]
        files = [
            (folders, parts)
            for folders, parts in self._named(keys)
            if not wanted or folders[-len(wanted) :] == wanted
        ]
        # A whole path that differs only in letter case or Unicode form is as good as an exact one.
        whole = [parts for folders, parts in files if folders == wanted and name_key(parts[-1]) == keys[-1]]
        return whole or [parts for _, parts in files]

    def at(self, keys: Parts) -> list[Parts]:
        return [parts for folders, parts in self._named(keys) if folders == keys[:-1]]

    def foreign_part(self, keys: Parts) -> int:
        """How many leading folders must go for the rest to be a path under the root; 0 if none is."""
        return next((cut for cut in range(1, len(keys)) if self.at(keys[cut:])), 0)

    def _named(self, keys: Parts) -> list[tuple[Parts, Parts]]:
        name = keys[-1] if keys else ""
        return self._files.get(name) or (self._files.get(_without_zeros(name), []) if name.isdigit() else [])


def _without_zeros(digits: str) -> str:
    """A spreadsheet turns the id 000123 into 123. The slash keeps this key apart from real names."""
    return "/" + digits.lstrip("0")


def unnamed(files: Collection[Parts], names: Collection[str]) -> list[Parts]:
    """The files whose paths end in none of the names, with or without an extension."""
    named = set(map(_keys, names))

    def is_named(parts: Parts) -> bool:
        *folders, name = map(name_key, parts)
        lasts = name, name.rpartition(".")[0]
        return any((*folders[cut:], last) in named for cut in range(len(parts)) for last in lasts)

    return [parts for parts in files if not is_named(parts)]


def _with_slashes(name: str) -> str:
    if name.startswith("file://"):
        name = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(name.removeprefix("file://")))
    # Explorer's "Copy as path" adds the quotation marks.
    name = name.strip('"').replace("\\", "/")
    return os.path.expanduser(name) if name.startswith("~/") else name  # noqa: PTH111 (text in, text out)


def _keys(name: str) -> Parts:
    return tuple(name_key(part) for part in _with_slashes(name).split("/") if part not in ("", "."))
