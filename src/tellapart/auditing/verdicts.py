"""What one cell of a decisions table means."""

from difflib import get_close_matches
from typing import Literal, TypeAlias

from tellapart.errors import DataError
from tellapart.photos.names import clean_name, name_key, quoted
from tellapart.records.samples import PhotoSet

Verdict: TypeAlias = Literal["keep", "exclude"] | tuple[str, ...]
"""An action, or the labels to use."""

NO_TAGS = "no tags"

_ACTIONS: dict[str, Verdict] = {"keep": "keep", "exclude": "exclude"}
_SPELT_OUT = {f"{word} photo": action for word, action in _ACTIONS.items()}
_LABEL_PREFIX = "label:"


class VerdictReader:
    def __init__(self, photo_set: PhotoSet, *, holds_labels: bool) -> None:
        """In a column that `holds_labels`, a class named 'keep' or 'exclude' is plainly the class."""
        self._task, self._holds_labels = photo_set.task, holds_labels
        self._names = {name_key(name): name for name in photo_set.names}

    def read(self, cell: str) -> Verdict:
        key = name_key(cell)
        if key in self._names:
            if key in _ACTIONS and not self._holds_labels:
                raise DataError(
                    f"'{cell}' is also a label in this set. Write '{key} photo' to {key} the photo, "
                    f"or '{_LABEL_PREFIX} {cell}' to give it that label."
                )
            return (self._names[key],)
        if action := (_ACTIONS | _SPELT_OUT).get(key):
            return action
        if key.startswith(_LABEL_PREFIX):
            cell = cell[len(_LABEL_PREFIX) :].strip()
        return self._tags(cell) if self._task == "tags" else (self._label(cell),)

    def _tags(self, cell: str) -> tuple[str, ...]:
        if name_key(cell) in self._names:
            return (self._label(cell),)
        if name_key(cell) == NO_TAGS:
            return ()
        parts = cell.split(";" if ";" in cell else ",")
        given = set(map(self._label, [part.strip() for part in parts if part.strip()] or [cell]))
        return tuple(name for name in self._names.values() if name in given)

    def _label(self, text: str) -> str:
        if name := self._names.get(name_key(text)):
            return name
        noun = "tag" if self._task == "tags" else "class"
        words = {word: word for word in _ACTIONS} | self._names
        if close := [words[key] for key in get_close_matches(name_key(text), words)]:
            raise DataError(f"There is no {noun} '{clean_name(text)}'. The closest: {quoted(close)}.")
        actions = f"keep, exclude, {NO_TAGS}" if self._task == "tags" else "keep, exclude"
        known = quoted(list(self._names.values()))
        raise DataError(f"There is no {noun} '{clean_name(text)}'. Write {actions} or one of {known}.")
