"""A project of the tour's own, for photos that have none, or none that a tour can follow."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import msgspec
import numpy as np

from tellapart.errors import DataError
from tellapart.models.labels import check_two_classes
from tellapart.models.recipes import MOST_PHOTOS_SURVEYED
from tellapart.networks.cache import Cache, cache_folder
from tellapart.photos.walking import is_project
from tellapart.project.folder import open_project
from tellapart.records.experiments import Device
from tellapart.records.progress import Progress
from tellapart.records.runs import Settings
from tellapart.records.samples import PhotoSet, Sample, SourceOptions
from tellapart.storage import write_whole
from tellapart.wording import source_name
from tellapart.workflows.collecting import keep_source
from tellapart.workflows.examining import identify
from tellapart.workflows.inheriting import check_groups
from tellapart.workflows.touring import rungs
from tellapart.workflows.workbench import Workbench

MOST_PHOTOS = 12_000
_FEWEST_OF_A_CLASS = 10
_MARKER = ".tour"


@dataclass(frozen=True, kw_only=True)
class Material:
    """Labelled photos, and how to learn from them."""

    photo_set: PhotoSet
    source: Path
    name: str
    options: SourceOptions
    settings: Settings

    @property
    def chosen_classes(self) -> tuple[str, ...]:
        """However they were ordered and spelt. Empty if all are taken."""
        return self.photo_set.names if self.options.classes else ()

    @property
    def identity(self) -> str:
        return _digest(ascii((self.source.resolve(), replace(self.options, classes=self.chosen_classes))))


def check_classes(task: str, name: object) -> None:
    if task != "classes":
        raise DataError(
            f"A tour follows photos that have one class each, and '{name}' has tags: give class folders, "
            "or a table with --label-column."
        )


def within_limit(photo_set: PhotoSet) -> tuple[PhotoSet, list[str]]:
    """A random part of a very large set, with its classes in proportion."""
    total, rng = len(photo_set.samples), np.random.default_rng(0)
    if total <= MOST_PHOTOS:
        return photo_set, []
    by_class: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for row, sample in enumerate(photo_set.samples):
        by_class[sample.labels].append(row)
    chosen = [
        row
        for rows in by_class.values()
        for row in rng.permutation(rows)[
            : max(math.floor(len(rows) * MOST_PHOTOS / total), _FEWEST_OF_A_CLASS)
        ]
    ]
    note = f"To be quick, every model here learned from a random {len(chosen):,} of the {total:,} photos."
    return replace(photo_set, samples=tuple(photo_set.samples[row] for row in sorted(chosen))), [note]


def place_for(material: Material, page: Path) -> Path:
    """Beside the page, unless that is among the photos. A folder that we did not make is passed over."""
    parent = page.parent
    if any(parent.resolve().is_relative_to(place.resolve()) for place in _photo_folders(material)):
        parent = cache_folder() / "tours"
    source = material.source.resolve()
    name = source_name(str(source.parent / source.stem))
    stem = re.sub(r"\W+", "-", "-".join([name, *material.chosen_classes]))[:60].strip("-") or "photos"
    places = (parent / f"{stem}-tour-project{f'-{number}' * (number > 1)}" for number in count(1))
    return next(place for place in places if not place.exists() or _mark_of(place)[0] == material.identity)


def make_project(
    material: Material, folder: Path, announce: Callable[[str], None], device: Device, progress: Progress
) -> list[str]:
    """Trains its first model, unless it has learned from these very photos. Returns what was trained."""
    photo_set, settings = material.photo_set, material.settings
    check_two_classes(photo_set.task, photo_set.names)
    check_groups(photo_set.samples, settings, asked=True)
    with Cache() as cache:
        state = _state(photo_set.samples, settings, cache, progress)
        if _mark_of(folder)[1] == state:
            return []
        workload = rungs.Workload.of(photo_set.samples)
        announce(rungs.forecast(rungs.lacking((), workload.photos)[0], workload))
        if workload.photos > MOST_PHOTOS_SURVEYED:
            settings = replace(settings, model=rungs.MODELS["pretrained"], fit="pad")
        with open_project(folder, progress, create=True) as project:
            _mark(folder, material.identity, "")  # If this is stopped, the next tour takes the folder up.
            bench = Workbench(project, cache, progress, device)
            prepared = bench.prepare(photo_set, settings)
            recorded = bench.learn(prepared, settings).ordinary(
                bench.next_number(), material.name, material.options
            )
            bench.publish(prepared, recorded)
            if not is_project(material.source):
                keep_source(project, material.source, material.options, photo_set.task)
    _mark(folder, material.identity, state)
    return [settings.model]


def _photo_folders(material: Material) -> set[Path]:
    """A table's root may be a whole drive, so there only the folders that hold photos count."""
    if material.source.is_dir() and material.source.resolve() == material.photo_set.root.resolve():
        return {material.source}
    return {sample.file.parent for sample in material.photo_set.samples if sample.row is None}


def _mark(folder: Path, identity: str, state: str) -> None:
    write_whole(folder / _MARKER, f"{identity} {state}".encode())


def _mark_of(folder: Path) -> tuple[str, str]:
    """Whose project it is, and the state of the photos that it last learned from."""
    try:
        identity, _, state = (folder / _MARKER).read_text("ascii", "replace").partition(" ")
    except OSError:
        return "", ""
    return identity, state


def _state(samples: tuple[Sample, ...], settings: Settings, cache: Cache, progress: Progress) -> str:
    contents = (
        content if isinstance(content, str) else None for content in identify(samples, cache, progress)
    )
    listing = [
        (s.locator, s.labels, s.split, dict(s.columns), c) for s, c in zip(samples, contents, strict=True)
    ]
    return _digest(msgspec.json.encode((listing, settings)).decode())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
