"""Sets whose labels are folder names: `cat/1.jpg`, or `train/cat/1.jpg`."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tellapart.photos.gathering import Gathered
from tellapart.photos.names import clean_name, name_key, quoted
from tellapart.photos.splits import is_to_predict, split_named
from tellapart.photos.walking import Found, Listing
from tellapart.records.samples import Sample, Skipped, Split
from tellapart.records.text import printable

_LOOSE = "it is not in a class folder"


@dataclass(frozen=True)
class _Inside:
    """What a top folder holds, if it is taken as a side."""

    depth: int
    """The place of the class's name in a photo's path."""
    classes: set[str]
    """As keys."""


def read_class_folders(root: Path, listing: Listing) -> Gathered:
    """May have no samples."""
    gathered = Gathered(root=root)
    inner = _inner_folders(listing)
    if _is_split(inner):
        _add_sides(gathered, listing, inner)
    else:
        for found in listing.files:
            _add(gathered, found, depth=0, split=None)
        _note_empty_classes(gathered, [parts for parts in listing.folders if len(parts) == 1], listing)
        _note_doubtful_classes(gathered, inner)
    return gathered


def _inner_folders(listing: Listing) -> dict[str, _Inside]:
    """For each top folder that holds photos."""
    folders = defaultdict(list)
    for parts in sorted({found.parts[:-1] for found in listing.files if found.problem is None} - {()}):
        folders[parts[0]].append(parts)
    known = _training_classes({name: _inside(paths, set()) for name, paths in folders.items()})
    return {name: _inside(paths, known) for name, paths in folders.items()}


def _inside(folders: list[tuple[str, ...]], known: set[str]) -> _Inside:
    """Looks through a lone wrapper, as in `train/images/cat/`. One of the `known` classes is no wrapper."""
    depth = 1
    while True:
        folders = [parts for parts in folders if len(parts) > depth]
        names = {name_key(parts[depth]) for parts in folders}
        below = {name_key(parts[depth + 1]) for parts in folders if len(parts) > depth + 1}
        if len(names) != 1 or not below or (names <= known and not below & known):
            return _Inside(depth, names)
        depth += 1


def _training_classes(inner: dict[str, _Inside]) -> set[str]:
    return set().union(*(inside.classes for name, inside in inner.items() if split_named(name) == "train"))


def _is_split(inner: dict[str, _Inside]) -> bool:
    sides = {name: side for name in inner if (side := split_named(name))}
    if sides and all(name in sides or is_to_predict(name) for name in inner):
        # `test1/` beside `test2/`, with photos directly inside, are two classes.
        has_classes = any(inside.classes for inside in inner.values())
        return has_classes or len(set(sides.values())) > 1 or len(sides) == 1
    # Beside `bus/` and `car/`, `train/` is a vehicle. It takes a second side to say otherwise.
    known = _training_classes(inner)
    others = [inner[name].classes for name, side in sides.items() if side != "train"]
    return any(len(known) > 1 or classes & known for classes in others)


def _add_sides(gathered: Gathered, listing: Listing, inner: dict[str, _Inside]) -> None:
    sides = {name: side for name in inner if (side := split_named(name))}
    known = _training_classes(inner)
    # Competitions ship their test photos loose, or in one folder such as `test/unknown/`.
    unlabelled = [
        name
        for name, inside in inner.items()
        if sides.get(name) == "test" or is_to_predict(name)
        if known and len(inside.classes) <= 1 and not inside.classes & known
    ]
    for name in unlabelled:
        lone = quoted(list(inner[name].classes))
        cause = f"holds only {lone}, which is not a training class" if lone else "has no class folders"
        gathered.notes.append(f"'{name}' {cause}, so its photos have no labels and are not used.")
    for found in listing.files:
        top = found.parts[0] if len(found.parts) > 1 else ""
        if top in unlabelled:
            continue
        if top in sides:
            _add(gathered, found, depth=inner[top].depth, split=sides[top])
        else:
            _skip(gathered, found, f"it is outside {quoted(list(sides))}")
    places = {(name, inner[name].depth + 1) for name in sides.keys() - unlabelled}
    _note_empty_classes(
        gathered, [parts for parts in listing.folders if parts and (parts[0], len(parts)) in places], listing
    )


def _add(gathered: Gathered, found: Found, *, depth: int, split: Split | None) -> None:
    """`depth` is the place of the class's name in the path."""
    if found.problem is not None or len(found.parts) < depth + 2:
        _skip(gathered, found, _LOOSE)
    elif not clean_name(found.parts[depth]):
        _skip(gathered, found, "its class folder's name is blank")
    else:
        locator = "/".join(found.parts)
        gathered.samples.append(
            Sample(
                locator=printable(locator),
                file=gathered.root / locator,
                labels=(found.parts[depth],),
                split=split,
            )
        )


def _skip(gathered: Gathered, found: Found, reason: str) -> None:
    path = printable(str(gathered.root.joinpath(*found.parts)))
    gathered.skipped.append(Skipped(path=path, reason=found.problem or reason))


def _note_empty_classes(gathered: Gathered, folders: list[tuple[str, ...]], listing: Listing) -> None:
    filled = {
        found.parts[:depth]
        for depth in set(map(len, folders))
        for found in listing.files
        if found.problem is None
    }
    if empty := ["/".join(parts) for parts in folders if parts not in filled]:
        verb = "holds no photos and is" if len(empty) == 1 else "hold no photos and are"
        gathered.notes.append(f"{quoted(empty)} {verb} left out.")


def _note_doubtful_classes(gathered: Gathered, inner: dict[str, _Inside]) -> None:
    for name, inside in inner.items():
        holds_sides = len(inner) > 1 and all(map(split_named, inside.classes))
        if len(inside.classes) > 1 and not holds_sides and (len(inner) == 1 or split_named(name)):
            gathered.notes.append(
                f"'{printable(name)}' is read as one class. If the folders inside it are the classes, "
                f"give '{printable(str(gathered.root / name))}' instead."
            )
