"""The names of ImageNet's 1,000 classes."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tellapart.photos.names import name_key

PREFIX = "imagenet/"
"""How the name of a ready-made classifier starts."""


@cache
def imagenet_labels() -> dict[str, str]:
    """By WordNet id, such as n01440764, in the order of a classifier's outputs."""
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines if not line.startswith("#"))


def spellings_of(classes: Sequence[str]) -> dict[str, str]:
    """The class that each `name_key` stands for. ImageNet's classes also go by their WordNet ids."""
    labels = imagenet_labels()
    ids = labels if set(labels.values()) <= set(classes) else {}
    return ids | {name_key(label): label for label in classes}
