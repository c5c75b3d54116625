"""A project's labelled photos: those of its source, and those that people labelled in the studio."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tellapart.errors import DataError, ProjectError
from tellapart.networks.cache import Cache
from tellapart.photos.names import natural_key
from tellapart.photos.sources import find_photos, open_source
from tellapart.photos.walking import is_project
from tellapart.project.folder import Project
from tellapart.project.ledger import Arrival, Label, Ledger, Setup, renamed, renaming
from tellapart.project.lottery import fair_sample
from tellapart.records.progress import Progress
from tellapart.records.samples import PhotoSet, Sample, Skipped, SourceOptions, Task
from tellapart.records.text import printable
from tellapart.workflows.examining import identify


@dataclass(frozen=True)
class Listed:
    """The photos of one folder or source."""

    samples: tuple[Sample, ...] = ()
    hashes: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    """Files that could not even be hashed."""


@dataclass(frozen=True, kw_only=True)
class Holdings:
    """Where a project's photos are now."""

    source: PhotoSet | None
    in_source: Listed
    in_folders: Mapping[Path, Listed]
    """By each batch's root."""

    @cached_property
    def outside_source(self) -> dict[str, Sample]:
        """One file for each picture. The source's label outranks a batch's."""
        files: dict[str, Sample] = {}
        for listed in self.in_folders.values():
            for sample, content in zip(listed.samples, listed.hashes, strict=True):
                files.setdefault(content, sample)
        return {content: files[content] for content in files if content not in self.source_contents}

    @cached_property
    def source_contents(self) -> frozenset[str]:
        return frozenset(self.in_source.hashes)


def setup_of(project: Project) -> Setup:
    """A project from before the studio knows its source only as it was typed, and its root."""
    if setup := project.ledger.setup():
        return setup
    if not (number := project.database.last_number()):
        return Setup()
    run = project.database.run(number)
    typed, root = Path(run.source), project.database.root(number)
    source = next(filter(os.path.isfile, (root / typed.name, typed)), root)
    return Setup(source=source, options=project.database.source_options(number), task=run.task)


def is_itself(project: Project, source: Path) -> bool:
    """As in `train DIR --out DIR`, where the project stands for its last source and its batches."""
    return is_project(source) and source.samefile(project.folder)


def source_of(project: Project, source: Path) -> Path | None:
    """None for a project that has only batches."""
    return setup_of(project).source if is_itself(project, source) else source


def keep_source(project: Project, source: Path | None, options: SourceOptions, task: Task) -> None:
    """A run names its source only as it was typed, which the studio could not find again."""
    project.ledger.put_setup(replace(setup_of(project), source=source, options=options, task=task))
    project.database.commit()


def open_for(project: Project, source: Path | None, options: SourceOptions, progress: Progress) -> PhotoSet:
    """`open_source`, with the studio's names for its classes and the photos that were labelled there."""
    ledger, photo_set = project.ledger, open_source(source, options, progress) if source else None
    if photo_set and (photo_set.has_boxes or not (ledger.batches() or ledger.renames())):
        return photo_set
    with Cache() as cache:
        holdings = find_holdings(photo_set, [batch.root for batch in ledger.batches()], cache, progress)
    return labelled_set(holdings, ledger, setup_of(project).task)


def find_holdings(source: PhotoSet | None, roots: list[Path], cache: Cache, progress: Progress) -> Holdings:
    def hashed(samples: list[Sample]) -> Listed:
        pairs = list(zip(samples, identify(samples, cache, progress), strict=True))
        return Listed(
            tuple(sample for sample, content in pairs if isinstance(content, str)),
            tuple(content for _, content in pairs if isinstance(content, str)),
            tuple(Skipped(path=s.path, reason=why.reason) for s, why in pairs if not isinstance(why, str)),
        )

    in_folders = dict.fromkeys(roots, Listed())
    for root in in_folders:
        with suppress(DataError):  # The folder has gone, so its photos are missing.
            in_folders[root] = hashed(find_photos([root], progress))
    in_source = hashed(list(source.samples) if source else [])
    return Holdings(source=source, in_source=in_source, in_folders=in_folders)


def labelled_set(holdings: Holdings, ledger: Ledger, task: Task) -> PhotoSet:
    """What there is to learn from. A model's own answers are no part of it."""
    if not holdings.source and not ledger.batches():
        raise ProjectError("This project has no photos yet: add some with `tellapart studio DIR --photos`.")
    source = holdings.source or PhotoSet(root=ledger.batches()[0].root, task=task, names=(), samples=())
    labels, arrivals, files = ledger.labels(), ledger.arrivals(), holdings.outside_source
    fair = fair_contents(holdings, arrivals, labels)
    now, samples, missing = renaming(source.names, ledger.renames()), [], []

    # Copying a photo into a class folder does not make it a fair one to score on.
    picked = {a.content for a in arrivals if a.side == "train" and a.content in labels} - fair
    for sample, content in zip(holdings.in_source.samples, holdings.in_source.hashes, strict=True):
        samples.append(replace(sample, labels=renamed(sample.labels, now), scores=content not in picked))
    for content, arrival in {arrival.content: arrival for arrival in arrivals}.items():
        given = labels[content].labels if content in labels else None
        if (
            given is None
            or content in holdings.source_contents
            or (source.task == "classes" and len(given) != 1)
        ):
            continue
        if content not in files:
            missing.append(Skipped(path=arrival.locator, reason="it has gone missing"))
        elif content in fair or arrival.side == "train":
            locator = _locator(files[content], source.root)
            samples.append(replace(files[content], locator=locator, labels=given, scores=content in fair))
    if not samples:
        raise DataError("No photo has a label yet: label a few of each class in the studio.")

    names = {*now.values(), *(label for sample in samples for label in sample.labels)}
    return replace(
        source,
        names=tuple(sorted(names, key=natural_key)),
        samples=tuple(samples),
        skipped=(*source.skipped, *holdings.in_source.skipped, *missing),
    )


def fair_contents(holdings: Holdings, arrivals: Iterable[Arrival], labels: Mapping[str, Label]) -> set[str]:
    """The batches' pictures that may be scored on."""
    in_source = holdings.source_contents
    return fair_sample(arrivals, labels.keys() | in_source, holdings.outside_source.keys() | in_source)


def _locator(sample: Sample, root: Path) -> str:
    try:
        place = os.path.relpath(sample.file, root)
    except ValueError:  # On another drive.
        place = str(sample.file)
    return printable(place.replace(os.sep, "/")) + ("" if sample.row is None else f"#{sample.row}")
