"""Matching annotation files, one for each picture, to their pictures."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from tellapart.photos.locating import Place
from tellapart.photos.names import name_key
from tellapart.photos.walking import walk
from tellapart.records.progress import Progress
from tellapart.records.samples import Skipped

_USUAL_FOLDERS = ("labels", "annotations")


class Pictures:
    """The pictures under a folder, by their names without the extension."""

    def __init__(self, root: Path, progress: Progress) -> None:
        self.places = [Place(root.joinpath(*found.parts)) for found in walk(root, progress).files]
        self._by_stem = defaultdict(list)
        for place in self.places:
            self._by_stem[name_key(place.file.stem)].append(place)

    def paired(self, annotations: Mapping[Path, str]) -> tuple[dict[Place, Path], list[Skipped]]:
        """Each picture's one file, and the other files. Each comes with the picture's name in it, if any."""
        rivals, skipped = defaultdict(list), []
        for file, name_inside in annotations.items():
            if place := self.of(file, name_inside):
                rivals[place].append(file)
            else:
                skipped.append(Skipped(path=str(file), reason="no picture has its name"))
        pairs = {
            place: max(files, key=lambda file: _nearness(file, place)) for place, files in rivals.items()
        }
        skipped += [
            Skipped(path=str(file), reason=f"its picture's boxes are read from '{pairs[place]}'")
            for place, files in rivals.items()
            for file in files
            if file != pairs[place]
        ]
        return pairs, skipped

    def of(self, annotation: Path, name_inside: str = "") -> Place | None:
        """Its own name comes first: the one inside it goes stale when files are renamed."""
        stems = [annotation.stem, PurePosixPath(name_inside.replace("\\", "/")).stem]
        namesakes = next(filter(None, (self._by_stem.get(name_key(stem)) for stem in stems)), [])
        return max(namesakes, key=lambda place: _nearness(annotation, place), default=None)


def _nearness(annotation: Path, place: Place) -> tuple[int, ...]:
    """A pair shares most folders, as `train/labels/` and `train/images/` do, and has the usual names."""
    ours, theirs = annotation.parts[:-1], place.file.parts[:-1]
    return (
        name_key(annotation.stem) == name_key(place.file.stem),
        len(set(ours) & set(theirs)),
        any(name.lower().endswith("images") for name in theirs[-2:]),
        any(name.lower() in _USUAL_FOLDERS for name in ours[-2:]),
        -len(set(ours) ^ set(theirs)),
    )
