"""From what a decisions table calls a photo to its samples."""

import re
from collections import defaultdict
from functools import cached_property

from tellapart.errors import DataError
from tellapart.photos.names import name_key, quoted
from tellapart.photos.splits import split_named
from tellapart.records.samples import PhotoSet, Sample

_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:/|file:")

_Parts = tuple[str, ...]


class SampleFinder:
    """Looks only at the set's own list, so the folder may have moved since the table was written."""

    def __init__(self, photo_set: PhotoSet) -> None:
        self._root_name = name_key(photo_set.root.resolve().name)
        self._by_locator: dict[str, list[Sample]] = defaultdict(list)
        for sample in photo_set.samples:
            self._by_locator[sample.locator].append(sample)

    def named(self, name: str) -> list[Sample]:
        """The samples of one file: several if a label table lists it under several classes."""
        if name in self._by_locator:
            return self._by_locator[name]
        path = name.strip('"').replace("\\", "/")
        if not (parts := _parts(path)):
            raise DataError("It names no photo.")
        found = [path] if path in self._by_locator else self._like(parts, bool(_ABSOLUTE.match(path)))
        if not found:
            namesakes = [locator for _, locator in self._by_name.get(parts[-1], ())]
            hint = f" The closest: {quoted(namesakes)}." if namesakes else ""
            raise DataError(f"The set has no photo '{name}'.{hint}")
        if len(found) > 1:
            raise DataError(f"'{name}' could be {quoted(found)}. Write its whole path.")
        return self._by_locator[found[0]]

    def _like(self, parts: _Parts, absolute: bool) -> list[str]:
        namesakes = self._by_name.get(parts[-1], [])
        for cut in range(len(parts)):
            whole = [locator for own, locator in namesakes if own == parts[cut:]]
            if whole and (cut == 0 or self._may_be_the_root(parts[cut - 1], absolute)):
                return whole
        return [locator for own, locator in namesakes if own[-len(parts) :] == parts]

    def _may_be_the_root(self, folder: str, absolute: bool) -> bool:
        # The root may have been renamed, but `test/cat/1.jpg` is not the `cat/1.jpg` under `train`.
        return folder == self._root_name or (absolute and split_named(folder) is None)

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[_Parts, str]]]:
        by_name = defaultdict(list)
        for locator in self._by_locator:
            parts = _parts(locator)
            by_name[parts[-1]].append((parts, locator))
        return by_name


def _parts(path: str) -> _Parts:
    return tuple(name_key(part) for part in path.split("/") if part not in ("", "."))
