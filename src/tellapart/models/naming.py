"""Finding the class that a user means."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from tellapart.errors import DataError, SettingError
from tellapart.models.imagenet import spellings_of
from tellapart.photos.names import name_key, quoted


def column_of(label: str, classes: Sequence[str], option: str) -> int:
    """Where `label` stands among `classes`, whatever its letter case. `option` is how the user gave it."""
    if label in classes:
        return classes.index(label)
    if spelt := spellings_of(classes).get(name_key(label)):
        return classes.index(spelt)
    closest = closest_names(label, classes) or classes
    raise SettingError(f"{option} names '{label}', which is not among the labels: try {quoted(closest)}.")


def spelt_as(labels: Sequence[str], spellings: Mapping[str, str], classes: Sequence[str]) -> dict[str, str]:
    """The class for each of a set's `labels` that has one. `spellings` has the classes by `name_key`."""
    spelt = {label: spellings[name_key(label)] for label in labels if name_key(label) in spellings}
    if not spelt:
        raise DataError(
            f"The model knows none of the labels {quoted(labels)}: name them as it does, {quoted(classes)}."
        )
    return spelt


def closest_names(label: str, classes: Sequence[str]) -> list[str]:
    """Those that contain it, as 'golden retriever' does 'retriever', and then those spelt much like it."""
    wanted, names = name_key(label), {name_key(name): name for name in classes}
    containing = [
        key
        for key in sorted(names, key=len)
        if wanted and (wanted in key or get_close_matches(wanted, key.split(), cutoff=0.8))
    ]
    return [names[key] for key in dict.fromkeys([*containing, *get_close_matches(wanted, names, cutoff=0.5)])]
