"""Checking what the user asked for, before any slow work."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, get_args

import numpy as np

from tellapart.errors import SettingError
from tellapart.models.ladder import rung_of
from tellapart.models.naming import column_of
from tellapart.photos.levels import check_white_level
from tellapart.records.framing import Fit
from tellapart.records.runs import Effort, Settings
from tellapart.records.samples import SourceOptions

PathLike: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = str | Sequence[str]
Record = TypeVar("Record", Settings, SourceOptions)

_LARGEST_SIZE = 1036


def names(given: Names | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def source_options(
    root: PathLike | None, label_column: str | None, path_column: Names | None, tag_column: Names | None
) -> SourceOptions:
    return SourceOptions(
        root=None if root is None else Path(root),
        label_column=label_column,
        path_columns=names(path_column),
        tag_columns=names(tag_column),
    )


def overridden(record: Record, changes: Mapping[str, Any]) -> Record:
    """`record`, with those of the changes that were given."""
    plain = {name: v.item() if isinstance(v, np.generic) else v for name, v in changes.items()}
    return replace(record, **{name: value for name, value in plain.items() if value not in (None, ())})


def check_settings(settings: Settings) -> None:
    for option, value, choices in (("--effort", settings.effort, Effort), ("--fit", settings.fit, Fit)):
        if value not in get_args(choices):
            raise SettingError(f"{option} is '{value}': give one of {', '.join(get_args(choices))}.")
    smallest = rung_of(settings.model, settings.set).smallest_side_px
    if settings.size is not None and not smallest <= settings.size <= _LARGEST_SIZE:
        raise SettingError(f"--size is {settings.size}: give {smallest} to {_LARGEST_SIZE} pixels.")
    if not 0 <= settings.test_fraction <= 0.5:
        raise SettingError(
            f"--test-fraction is {settings.test_fraction:g}: give 0 to 0.5, such as 0.2 for a fifth."
        )
    if not 0 <= settings.accept_at <= 1:
        raise SettingError(
            f"--accept-at is {settings.accept_at:g}: give a probability from 0 to 1, such as 0.9."
        )
    if not 0 <= settings.seed < 2**32:
        raise SettingError(f"--seed is {settings.seed}: give a whole number from 0 to {2**32 - 1}.")
    for label, recall in settings.catch.items():
        if not 0 < recall <= 1:
            raise SettingError(f"--catch asks for a recall of {recall:g}: give up to 1, as in {label}=0.95.")
    if settings.region is not None and not _is_region(settings.region):
        raise SettingError(
            "--region is left,top,right,bottom, with left under right and top under bottom: "
            "give fractions such as 0.25,0,0.75,1, or pixels such as 100,50,400,300."
        )
    check_white_level(settings.white_level)


def catch_columns(catch: Mapping[str, float], classes: Sequence[str]) -> dict[int, float]:
    return {column_of(label, classes, "--catch"): recall for label, recall in catch.items()}


def _is_region(edges: Sequence[float]) -> bool:
    return len(edges) == 4 and 0 <= edges[0] < edges[2] < 1e9 and 0 <= edges[1] < edges[3] < 1e9
