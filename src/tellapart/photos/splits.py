"""The names that people give to the sides of a split."""

import re

from tellapart.photos.names import name_key
from tellapart.records.samples import Split

_SIDES: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "validate": "validation",
    "validation": "validation",
    "dev": "validation",
    "test": "test",
    "testing": "test",
}
_NAME = re.compile(rf"(?:seg[ _-])?({'|'.join(_SIDES)})(?:[ _-]?(?:set|data|images|imgs|photos|\d+))?")


def split_named(name: str) -> Split | None:
    """`train`, `Training Set`, `val2017` and `test_images` are sides; `test tube` is not."""
    match = _NAME.fullmatch(name_key(name))
    return _SIDES[match[1]] if match else None
