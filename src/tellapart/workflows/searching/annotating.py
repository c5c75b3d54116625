"""Writing each searched picture with its boxes, and its score map, into a folder of their own."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from tellapart.errors import SettingError
from tellapart.photos.names import name_key
from tellapart.photos.walking import SEARCH_MARKER
from tellapart.records.samples import Sample
from tellapart.searching.drawing import annotated, score_map
from tellapart.searching.searcher import Searcher, Sweep, found_in
from tellapart.storage import explaining_failure, replacing

_LONGEST_STEM = 50


class Annotator:
    def __init__(self, folder: Path, sources: Sequence[Sample | Image.Image]) -> None:
        """Only a folder that an earlier search made may hold anything, so that no photo is replaced."""
        files = (source.file for source in sources if isinstance(source, Sample))
        with explaining_failure(folder):
            is_foreign = folder.exists() and not (folder / SEARCH_MARKER).exists() and any(folder.iterdir())
            if is_foreign or folder.resolve() in {file.resolve().parent for file in files}:
                raise SettingError(f"'{folder}' holds other files: give --annotate a new or empty folder.")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / SEARCH_MARKER).touch()
        self._folder, self._stems, taken = folder, {}, set()
        for number, source in enumerate(sources, 1):
            stem = source.file.stem[:_LONGEST_STEM] if isinstance(source, Sample) else str(number)
            while name_key(stem) in taken:
                stem += f"-{number}"
            taken.add(name_key(stem))
            self._stems[id(source)] = stem

    def write(
        self, source: Sample | Image.Image, picture: Image.Image, sweep: Sweep, searcher: Searcher
    ) -> None:
        found = found_in(sweep.objects.passing(searcher.thresholds), searcher.classes)
        drawings = {"boxes": annotated(picture, found, searcher.classes), "scores": score_map(picture, sweep)}
        for kind, drawing in drawings.items():
            with replacing(self._folder / f"{self._stems[id(source)]}-{kind}.jpg") as draft:
                drawing.save(draft, "JPEG", quality=90, subsampling=0)
