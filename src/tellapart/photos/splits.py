"""The names that people give to the sides of a split."""

import re
from collections.abc import Sequence

from tellapart.photos.names import name_key
from tellapart.records.samples import Sample, Split

_SIDES: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "validate": "validation",
    "validation": "validation",
    "dev": "validation",
    "eval": "validation",
    "evaluation": "validation",
    "test": "test",
    "testing": "test",
}
_PATTERN = r"(?:seg[ _-])?({})(?:[ _-]?(?:set|data|images|imgs|photos|\d+))?"
_NAME = re.compile(_PATTERN.format("|".join(_SIDES)))
_TO_PREDICT = re.compile(_PATTERN.format("pred|predict|predictions?"))


def split_named(name: str) -> Split | None:
    """`train`, `Training Set`, `val2017` and `test_images` are sides; `test tube` is not."""
    match = _NAME.fullmatch(name_key(name))
    return _SIDES[match[1]] if match else None


def is_to_predict(name: str) -> bool:
    return _TO_PREDICT.fullmatch(name_key(name)) is not None


def sides_in_paths(samples: Sequence[Sample]) -> list[Split | None] | None:
    """Each photo's side, as in `train/1.jpg` or `cat/test/1.jpg`. None unless there is `train` and another.

    Photos that are all under `test/` have no sides, and a folder named for a photo's class is no side.
    """
    keys = [(sample.locator.rpartition("/")[0], sample.labels) for sample in samples]
    levels = zip(*(folder.split("/") for folder, _ in set(keys)), strict=False)
    shared = next((depth for depth, names in enumerate(levels) if len(set(names)) > 1), 0)
    sides = {key: _side_among(key[0].split("/")[shared:], key[1]) for key in set(keys)}
    found = set(sides.values()) - {None}
    return [sides[key] for key in keys] if "train" in found and len(found) > 1 else None


def _side_among(folders: list[str], labels: Sequence[str]) -> Split | None:
    named = [name_key(folder) for folder in folders if split_named(folder)]
    for label in map(name_key, labels if named else ()):
        if label in named:
            named.remove(label)
    return split_named(named[0]) if named else None
