"""The names of a foreign classifier's outputs, as the user gives them."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from tellapart.errors import SettingError
from tellapart.models.imagenet import imagenet_labels
from tellapart.photos.names import clean_name, name_key, quoted
from tellapart.workflows.settings import PathLike

_LARGEST_FILE_BYTES = 10_000_000
_FORMS = "a UTF-8 file with one label a line, a JSON list, labels with commas between them, or `imagenet`"


def label_file(labels: PathLike | Sequence[str]) -> Path | None:
    # Unlike Path's, this `isfile` answers for a list of labels too long to be a path.
    is_file = isinstance(labels, str | os.PathLike) and os.path.isfile(labels)  # noqa: PTH113
    return Path(os.fspath(labels)) if is_file else None  # type: ignore[arg-type]


def read_labels(labels: PathLike | Sequence[str], *, tags: bool) -> tuple[str, ...]:
    """In the order of the outputs. Only a tag can be alone, so one unknown word is a mistyped path."""
    if file := label_file(labels):
        names = _read_file(file)
    elif not isinstance(labels, str | os.PathLike):
        names = [str(label) for label in labels]
    elif (text := os.fspath(labels)) == "imagenet":
        names = list(imagenet_labels().values())
    elif "," in text or (tags and Path(text).stem == text):
        names = text.split(",")
    else:
        raise SettingError(f"There is no file '{text}': give --labels {_FORMS}.")
    names = [clean_name(name) for name in names]
    if "" in names:
        raise SettingError(f"Label {names.index('') + 1} is empty: give every output a name.")
    uses = Counter(map(name_key, names))
    if repeated := list(dict.fromkeys(name for name in names if uses[name_key(name)] > 1)):
        raise SettingError(
            f"--labels has {quoted(repeated)} more than once, whatever the letter case: give every output "
            "a name of its own. For ImageNet's classes, give --labels imagenet."
        )
    return tuple(names)


def _read_file(file: Path) -> list[str]:
    try:
        if file.stat().st_size > _LARGEST_FILE_BYTES:
            raise ValueError("it is over 10 MB")
        text = file.read_text(encoding="utf-8-sig").rstrip()
        return msgspec.json.decode(text, type=list[str]) if _is_json(file, text) else text.split("\n")
    except (ValueError, msgspec.DecodeError) as error:
        raise SettingError(f"'{file}' is not a list of labels ({error}): give {_FORMS}.") from error


def _is_json(file: Path, text: str) -> bool:
    return file.suffix.lower() == ".json" or (text.startswith(("[", "{")) and text.endswith(("]", "}")))
