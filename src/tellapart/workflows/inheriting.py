"""What a run takes over from the project's run before it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tellapart.errors import SettingError
from tellapart.models.ladder import read_settings, rung_of
from tellapart.photos.names import name_key, quoted
from tellapart.project.attributes import check_keys
from tellapart.project.folder import Project
from tellapart.project.ledger import Setup, renaming
from tellapart.records.runs import Settings
from tellapart.records.samples import Sample, SourceOptions
from tellapart.wording import listed
from tellapart.workflows.settings import overridden

_NO_GROUPS = "none"
_BELONG_TO_A_RUNG = ("set", "fit", "size")
_SHAPE_THE_MODEL = ("model", "effort", *_BELONG_TO_A_RUNG, "region", "white_level", "accept_at", "catch")


def current_choices(project: Project | None) -> tuple[Settings, SourceOptions]:
    """Those of the project's current run, or those that the studio was started with, or the defaults."""
    number = project and project.current_number()
    if not project or not number:
        setup = (project and project.ledger.setup()) or Setup()
        return setup.settings, setup.options
    settings = project.database.run(number).settings
    now = renaming(settings.catch, project.ledger.renames_since(number))
    catch = {now[label]: recall for label, recall in settings.catch.items()}
    return replace(settings, catch=catch), project.database.source_options(number)


def settle(asked: Mapping[str, Any], before: Settings, *, keep_all: bool) -> tuple[Settings, list[str]]:
    """The settings for a new run, and notes on how they relate to the last.

    Groups are always kept: forgetting them once would put one group on both sides for good.
    """
    base = before if keep_all else Settings(group_by=before.group_by)
    model = asked.get("model") or base.model
    if model != base.model:
        base = replace(base, set={}, size=None, fit=rung_of(model, {}).fit)
    given = read_settings(model, {**base.set, **(asked.get("set") or {})})
    settings = replace(overridden(base, asked), set=given)
    notes = []
    if list(map(name_key, settings.group_by)) == [_NO_GROUPS]:
        settings = replace(settings, group_by=())
    elif settings.group_by and not asked["group_by"]:
        notes.append(
            f"Grouped by {quoted(settings.group_by)}, as before. To stop that, give --group-by none."
        )
    dropped = [
        f"--{name.replace('_', '-')}"
        for name in _SHAPE_THE_MODEL
        if asked.get(name) is None
        and getattr(settings, name) != getattr(before, name)
        and (model == before.model or name not in _BELONG_TO_A_RUNG)
    ]
    if dropped:
        notes.append(f"The run before had {listed(dropped)}, and this one does not.")
    return settings, notes


def check_groups(samples: Sequence[Sample], settings: Settings, *, asked: bool) -> None:
    try:
        check_keys(samples, settings.group_by)
    except SettingError as error:
        if asked:
            raise
        raise SettingError(
            f"{error} The project's last run was grouped by it: give another --group-by, or none."
        ) from None
