"""Matching annotation files, one for each picture, to their pictures."""

from collections import defaultdict
from pathlib import Path, PurePosixPath

from tellapart.photos.locating import Place
from tellapart.photos.names import name_key
from tellapart.photos.walking import walk
from tellapart.records.progress import Progress


class Pictures:
    """The pictures under a folder, by their names without the extension."""

    def __init__(self, root: Path, progress: Progress) -> None:
        self.places = [Place(root.joinpath(*found.parts)) for found in walk(root, progress).files]
        self._by_stem = defaultdict(list)
        for place in self.places:
            self._by_stem[name_key(place.file.stem)].append(place)

    def of(self, annotation: Path, *other_names: str) -> Place | None:
        """The namesake that shares most folders with it, as `train/images/` does with `train/labels/`.

        Its own name comes first: the one inside it goes stale when files are renamed.
        """
        stems = [annotation.stem, *(PurePosixPath(name.replace("\\", "/")).stem for name in other_names)]
        folders = set(annotation.parts[:-1])

        def nearness(place: Place) -> tuple[int, bool]:
            own = place.file.parts[:-1]
            return len(folders.intersection(own)), any(name.lower().endswith("images") for name in own[-2:])

        namesakes = next(filter(None, (self._by_stem.get(name_key(stem)) for stem in stems)), [])
        return max(namesakes, key=nearness, default=None)
