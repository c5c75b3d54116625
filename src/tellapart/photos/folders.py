"""Sets whose labels are folder names: `cat/1.jpg`, or `train/cat/1.jpg`."""

from collections import defaultdict
from pathlib import Path

from tellapart.photos.gathering import Gathered
from tellapart.photos.names import clean_name, name_key, quoted
from tellapart.photos.splits import split_named
from tellapart.photos.walking import Found, Listing
from tellapart.records.samples import Sample, Skipped, Split
from tellapart.records.text import printable

_LOOSE = "it is not in a class folder"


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


def _inner_folders(listing: Listing) -> dict[str, set[str]]:
    """For each top folder that holds photos, the keys of its own folders that do."""
    inner: dict[str, set[str]] = defaultdict(set)
    for parts in {found.parts[:-1][:2] for found in listing.files if found.problem is None} - {()}:
        inner[parts[0]].update(name_key(name) for name in parts[1:])
    return dict(sorted(inner.items()))


def _is_split(inner: dict[str, set[str]]) -> bool:
    sides = {name: side for name in inner if (side := split_named(name))}
    if len(sides) == len(inner):
        # `test1/` beside `test2/`, with photos directly inside, are two classes.
        return any(inner.values()) or len(set(sides.values())) > 1 or len(sides) == 1
    # Beside `bus/` and `car/`, `train/` is a vehicle. It takes a second side to say otherwise.
    trains_on_classes = any(side == "train" and len(inner[name]) > 1 for name, side in sides.items())
    return trains_on_classes and len(set(sides.values())) > 1


def _add_sides(gathered: Gathered, listing: Listing, inner: dict[str, set[str]]) -> None:
    sides = {name: side for name in inner if (side := split_named(name))}
    known = set().union(*(inner[name] for name, side in sides.items() if side == "train"))
    # Competitions ship their test photos loose, or in one folder such as `test/unknown/`.
    unlabelled = [
        name
        for name, side in sides.items()
        if side == "test" and known and len(inner[name]) <= 1 and not inner[name] & known
    ]
    for name in unlabelled:
        gathered.notes.append(
            f"'{name}' has no class folders, so its photos have no labels and are not used."
        )
    for found in listing.files:
        top = found.parts[0] if len(found.parts) > 1 else ""
        if top in unlabelled:
            continue
        if top in sides:
            _add(gathered, found, depth=1, split=sides[top])
        else:
            _skip(gathered, found, f"it is outside {quoted(list(sides))}")
    labelled = sides.keys() - unlabelled
    _note_empty_classes(
        gathered, [parts for parts in listing.folders if len(parts) == 2 and parts[0] in labelled], listing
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
    if not folders:
        return
    depth = len(folders[0])
    filled = {found.parts[:depth] for found in listing.files if found.problem is None}
    if empty := ["/".join(parts) for parts in folders if parts not in filled]:
        verb = "holds no photos and is" if len(empty) == 1 else "hold no photos and are"
        gathered.notes.append(f"{quoted(empty)} {verb} left out.")


def _note_doubtful_classes(gathered: Gathered, inner: dict[str, set[str]]) -> None:
    for name, folders in inner.items():
        if len(folders) > 1 and (len(inner) == 1 or split_named(name)):
            gathered.notes.append(
                f"'{printable(name)}' is read as one class. If the folders inside it are the classes, "
                f"give '{printable(str(gathered.root / name))}' instead."
            )
