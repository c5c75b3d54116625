"""`audit`: what is wrong with a labelled set."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from tellapart.auditing.decisions import write_decisions
from tellapart.errors import DataError
from tellapart.models import fitting
from tellapart.models.labels import check_scorable
from tellapart.models.recipes import box_recipe, recipe_for
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.pages.album import Thumbnail
from tellapart.pages.audit import render_audit
from tellapart.photos.sources import open_source
from tellapart.project.folder import open_project
from tellapart.records.examined import Examined
from tellapart.records.findings import Audit
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import Effort, Settings
from tellapart.records.text import printable
from tellapart.storage import write_whole
from tellapart.workflows.collecting import open_for, source_of
from tellapart.workflows.examining import Examiner
from tellapart.workflows.inheriting import check_groups, current_choices, settle
from tellapart.workflows.outputs import check_output
from tellapart.workflows.preparing import Prepared, prepare
from tellapart.workflows.region import region_fractions
from tellapart.workflows.settings import Names, PathLike, check_settings, names, overridden, source_options


def audit(
    source: PathLike,
    *,
    html: PathLike | None = None,
    decisions: PathLike | None = None,
    project: PathLike | None = None,
    effort: Effort | None = None,
    group_by: Names | None = None,
    white_level: float | None = None,
    root: PathLike | None = None,
    label_column: str | None = None,
    path_column: Names | None = None,
    tag_column: Names | None = None,
    progress: Progress = no_progress,
) -> Audit:
    """Look for copies, wrong labels, stray photos and shortcuts. Nothing is deleted or relabelled.

    `html` and `decisions` are files to write. With `project`, its corrections and settings apply,
    and its sealed photos are spared as the source's own test photos always are.
    """
    for output, is_page in ((html, True), (decisions, False)):
        if output:
            check_output(Path(output), Path(source), page=is_page)
    with ExitStack() as stack:
        opened = stack.enter_context(open_project(Path(project), progress)) if project else None
        database, (before, options) = opened.database if opened else None, current_choices(opened)
        asked = {
            "effort": effort,
            "group_by": names(group_by),
            "white_level": white_level,
            "test_fraction": 0,
        }
        settings, _ = settle(asked, before, keep_all=True)
        check_settings(settings)
        options = overridden(options, vars(source_options(root, label_column, path_column, tag_column)))
        options = replace(options, boxes=bool(options.boxes))
        photo_set = (
            open_for(opened, source_of(opened, Path(source)), options, progress)
            if opened
            else open_source(Path(source), options, progress)
        )
        check_groups(photo_set.samples, settings, asked=bool(group_by))
        default = box_recipe if photo_set.has_boxes else recipe_for
        extractor = Extractor(default(settings, region_fractions(settings.region, photo_set.samples)))
        examiner = Examiner(extractor, stack.enter_context(Cache()), progress)
        prepared = prepare(photo_set, examiner, settings, database, None, progress, look_alikes=False)

        progress("Auditing", 0, None)
        fit = _fit(prepared, settings)
        findings, found = prepared.findings(fit), len(photo_set.samples) + len(photo_set.skipped)
        table = (
            printable(str(write_decisions(Path(decisions), findings, photo_set.root))) if decisions else None
        )
        if html:
            thumbnail = _thumbnails(prepared.split.photos, examiner)
            page = render_audit(printable(str(source)), found, findings, thumbnail, table)
            write_whole(Path(html), page.encode())

    return Audit(
        source=printable(str(source)),
        photos=found,
        findings=findings,
        skipped=prepared.skipped,
        notes=_notes(prepared, fit),
        decisions=table,
    )


def _fit(prepared: Prepared, settings: Settings) -> fitting.Fit | None:
    """None for a set that is too small to train on, which can still be checked for the rest."""
    with suppress(DataError):
        check_scorable(prepared.development)
        return fitting.fit(prepared.development, accept_at=settings.accept_at, catch={}, seed=settings.seed)
    return None


def _thumbnails(photos: Examined, examiner: Examiner) -> Thumbnail:
    by_path = {s.path: (s, content) for s, content in zip(photos.samples, photos.hashes, strict=True)}
    return lambda path: examiner.thumbnail(*by_path[path]) if path in by_path else None


def _notes(prepared: Prepared, fit: fitting.Fit | None) -> tuple[str, ...]:
    notes = list(prepared.notes)
    if sealed := int(prepared.split.sides.sealed.sum()):
        notes.append(f"Test photos ({sealed:,}) are checked only for being readable and for leaks.")
    if fit is None:
        notes.append("Labels were not checked: that needs two classes, each with photos from two groups.")
    return tuple(notes)
