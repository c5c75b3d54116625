"""Reading a project's folders, and giving new photos a batch and a side."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from tellapart.auditing.copies import find_copies
from tellapart.errors import DataError, ProjectError, SettingError, TellapartError
from tellapart.models.recipes import survey_recipe
from tellapart.photos.names import name_key
from tellapart.photos.sources import find_photos, open_source
from tellapart.project.attributes import check_keys
from tellapart.project.database import Database
from tellapart.project.folder import Project
from tellapart.project.ledger import Arrival, Batch, Setup, known_sides
from tellapart.project.sides import assign_sides
from tellapart.records.examined import Examined
from tellapart.records.progress import Progress
from tellapart.records.runs import Settings
from tellapart.records.samples import PhotoSet, Side, Skipped, SourceOptions, Task
from tellapart.wording import counted
from tellapart.workflows.collecting import Holdings, find_holdings, setup_of
from tellapart.workflows.inheriting import current_choices, settle
from tellapart.workflows.region import region_fractions
from tellapart.workflows.remembering import sides_copied
from tellapart.workflows.settings import check_settings
from tellapart.workflows.studio.catalogue import Catalogue, catalogue_of
from tellapart.workflows.workbench import Workbench


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """What the studio was started with."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    tags: bool = False

    def settled(self, before: Settings) -> Settings:
        settings, _ = settle({"group_by": (), **self.settings}, before, keep_all=True)
        check_settings(settings)
        return settings

    def check_task(self, task: Task) -> None:
        if self.tags and task != "tags":
            raise SettingError(
                "--tags is for photos with no class yet, and these have one each. Leave it out, or start a "
                "new project with --tags and --unlabelled."
            )


@dataclass(frozen=True)
class Offer:
    """Photos to add."""

    path: Path
    labelled: bool
    """Whether to look for labels in it. A project has one labelled source at most."""


def take_stock(bench: Workbench, wishes: Wishes, offer: Offer | None, before: Catalogue | None) -> Catalogue:
    """Commits any new batches. `before` is given back if nothing has changed."""
    project, progress = bench.project, bench.progress
    setup, source, notices = _source(project, offer, progress)
    settings = wishes.settled(current_choices(project)[0])
    task = task_of(project, source, wishes)
    if before is None:  # Later, `train` may give an open studio's project another source.
        wishes.check_task(task)
    setup = replace(setup, settings=settings, task=task)

    offered = offer.path if offer and not _is_source(offer, setup) else None
    if offered:
        find_photos([offered], progress)  # Unlike a folder that has gone, a wrong one is an error.
    roots = [*(batch.root for batch in project.ledger.batches()), *([offered] if offered else [])]
    holdings = find_holdings(source, roots, bench.cache, progress)
    listed = [holdings.in_source, *holdings.in_folders.values()]
    samples = [sample for part in listed for sample in part.samples]
    check_keys(samples, settings.group_by)
    recipe = survey_recipe(settings, region_fractions(settings.region, samples), photos=0)
    same = before and (before.holdings, before.examined.recipe, before.task) == (holdings, recipe, task)
    if before and same and not offered and before.sides == known_sides(project.database):
        return before

    hashes = [content for part in listed for content in part.hashes]
    examined, unreadable = bench.surveyor(recipe).examine(samples, hashes)
    _admit(project, holdings, examined, unreadable, offered, settings, progress)
    _remember_sealed(project, examined)
    project.ledger.put_setup(setup)
    project.database.commit()
    progress("Arranging the photos", 0, None)
    return catalogue_of(project, holdings, examined, task, (*notices, *_skipped_notice(holdings, unreadable)))


def task_of(project: Project, source: PhotoSet | None, wishes: Wishes) -> Task:
    if source:
        return source.task
    setup = setup_of(project)
    begun = setup.source or project.ledger.labels() or project.database.last_number()
    return "tags" if wishes.tags and not begun else setup.task


def _source(
    project: Project, offer: Offer | None, progress: Progress
) -> tuple[Setup, PhotoSet | None, list[str]]:
    setup, source, notices = setup_of(project), None, []
    if setup.source:
        try:
            source = open_source(setup.source, setup.options, progress)
        except TellapartError as error:
            notices = [f"{error} If the labelled photos have moved, add them again from their new place."]
    if offer and offer.labelled and not (source and _is_source(offer, setup)):
        offered = _labelled(project, offer.path, setup, progress)
        if offered and source:
            raise ProjectError(
                f"This project's labelled photos are in '{setup.source}'. To use '{offer.path}' instead, run "
                "`tellapart train` on it. To sort it as a batch and ignore its labels, give --unlabelled."
            )
        if offered:
            setup, source, notices = replace(setup, source=offer.path, options=offered[1]), offered[0], []
    if source and source.has_boxes:
        raise ProjectError("The studio labels whole photos, and this project's source has boxes.")
    return setup, source, notices


def _is_source(offer: Offer, setup: Setup) -> bool:
    return offer.labelled and setup.source is not None and setup.source.resolve() == offer.path


def _labelled(
    project: Project, path: Path, setup: Setup, progress: Progress
) -> tuple[PhotoSet, SourceOptions] | None:
    """None for a folder of unlabelled photos, or one whose subfolders are not the project's classes."""
    if not path.is_dir():
        return open_source(path, setup.options, progress), setup.options
    known = list(project.ledger.classes().values())
    if number := project.database.last_number():
        known += [*project.database.run(number).classes, *(old for old, _, _ in project.ledger.renames())]
    with suppress(DataError):
        found = open_source(path, SourceOptions(), progress)
        first = not (known or project.ledger.batches())
        fits = first or set(map(name_key, known)) & set(map(name_key, found.names))
        if fits and (len(found.names) > 1 or found.task == "tags"):
            return found, SourceOptions()
    return None


def _admit(
    project: Project,
    holdings: Holdings,
    examined: Examined,
    unreadable: list[Skipped],
    offered: Path | None,
    settings: Settings,
    progress: Progress,
) -> None:
    """Photos that are new to a folder form a batch, so that no draw that has begun gains members."""
    batches, arrivals, readable = project.ledger.batches(), project.ledger.arrivals(), set(examined.hashes)
    if offered:
        here = readable & set(holdings.in_folders[offered].hashes)
        if not here:
            raise DataError(f"None of the files in '{offered}' can be read as a photo: give another folder.")
        moved = {arrival.batch for arrival in arrivals if arrival.content in here}
        batches = [
            replace(b, root=offered) if b.number in moved and not b.root.exists() else b for b in batches
        ]
    known = {arrival.content for arrival in arrivals} | holdings.source_contents
    reasons = {skipped.path: skipped for skipped in unreadable}
    new: list[tuple[Batch, dict[str, str]]] = []
    for root, listed in sorted(holdings.in_folders.items(), key=lambda item: item[0] != offered):
        numbers = {batch.number for batch in batches if batch.root == root}
        # A folder that the user asks to sort is listed whole, even where its pictures are known.
        old = {a.content for a in arrivals if a.batch in numbers} if root == offered else known
        pairs = zip(listed.samples, listed.hashes, strict=True)
        if members := {
            content: s.locator for s, content in pairs if content in readable and content not in old
        }:
            told = {skipped.path for batch in batches for skipped in batch.skipped}
            lost = (*listed.skipped, *filter(None, (reasons.get(s.path) for s in listed.samples)))
            batch = Batch(
                number=len(batches) + len(new) + 1,
                root=root,
                added_at=datetime.now(UTC).replace(microsecond=0),
                skipped=tuple(skipped for skipped in lost if skipped.path not in told),
            )
            new.append((batch, members))
            known = known | members.keys()
    arriving = {content for _, members in new for content in members}
    sides = _sides(examined, project.database, arriving, settings, progress)
    for batch in batches:
        project.ledger.put_batch(batch)
    for batch, members in new:
        project.ledger.put_batch(batch, (Arrival(batch.number, c, at, sides[c]) for c, at in members.items()))


def _sides(
    examined: Examined, database: Database, arriving: set[str], settings: Settings, progress: Progress
) -> dict[str, Side]:
    """Copies and groups stay together. One that is tied to both sides is kept from training."""
    sides = known_sides(database)
    if not (new := arriving - sides.keys()):
        return sides
    progress("Finding copies and groups", 0, None)
    photos = examined.subset(np.array([content in sides or content in new for content in examined.hashes]))
    if vanished := {content: sides[content] for content in sides.keys() - set(photos.hashes)}:
        # Saving a photo again changes its bytes, and must not change its side.
        arrived = photos.subset(np.array([content in new for content in photos.hashes]))
        copied = zip(arrived.hashes, sides_copied(arrived, vanished, database), strict=True)
        sides |= {content: side for content, side in copied if side}
    unlabelled = np.zeros((len(photos), 0), bool)
    remembered = [sides.get(content) for content in photos.hashes]
    drawn = assign_sides(photos, unlabelled, (), find_copies(photos), remembered, settings)
    pairs = zip(photos.hashes, drawn.train.tolist(), strict=True)
    return {**{content: "train" if trains else "test" for content, trains in pairs}, **sides}


def _remember_sealed(project: Project, examined: Examined) -> None:
    """So that `explain` and `evaluate` know a copy of one, though no run has met it."""
    sides = project.ledger.sides()
    sealed = np.array([sides.get(content) == "test" for content in examined.hashes], bool)
    project.database.add_likenesses(examined.subset(sealed))


def _skipped_notice(holdings: Holdings, unreadable: list[Skipped]) -> list[str]:
    skipped = [
        *(holdings.source.skipped if holdings.source else ()),
        *holdings.in_source.skipped,
        *unreadable,
    ]
    skipped += [file for listed in holdings.in_folders.values() for file in listed.skipped]
    if not skipped:
        return []
    example = "" if len(skipped) == 1 else "such as "
    return [f"Skipped {counted(len(skipped), 'file')}, {example}'{skipped[0].path}': {skipped[0].reason}."]
