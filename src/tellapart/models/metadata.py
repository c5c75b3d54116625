"""What a model file says about itself."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tellapart.errors import ModelError
from tellapart.networks import layout
from tellapart.records.framing import Framing, Recipe
from tellapart.records.predictions import Status
from tellapart.records.runs import WeightsCredit
from tellapart.records.samples import Task
from tellapart.records.search import SearchSettings, is_no_target

FORMAT_VERSION = 3
STATUSES: tuple[Status, ...] = ("accepted", "unsure", "unfamiliar")
"""What the numbers in the `status` output mean."""
# Far beyond anything that tellapart writes.
_MOST_VIEWS, _MOST_WINDOWS, _LARGEST_SIDE_PX, _LEAST_SHARE, _LARGEST_WINDOW = 16, 100, 4096, 1e-9, 1e7


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """The graph applies these itself."""

    accept_at: float
    unfamiliar_beyond: float | None
    """None for a model that never answers `unfamiliar`."""
    leans: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Metadata:
    task: Task
    classes: tuple[str, ...]
    framing: Recipe
    thresholds: Thresholds
    weights: tuple[WeightsCredit, ...]
    model: str = "dinov2"
    """A rung of the ladder, a ready-made name such as `imagenet/mobilenetv2`, or `adopted`."""
    holds_examples: bool = False
    """A nearest-neighbour model has its training photos in it, as small pictures or as features."""
    search: SearchSettings | None = None
    """One that learned from boxes has the task `search` in its file. To `predict`, it gives classes."""

    def to_strings(self) -> dict[str, str]:
        fields = {"format_version": FORMAT_VERSION, **vars(self), "statuses": STATUSES}
        if self.search is None:
            del fields["search"]
        elif self.search.from_boxes:
            fields["task"] = "search"
        return {
            name: v if isinstance(v, str) else msgspec.json.encode(v).decode() for name, v in fields.items()
        }


def read_metadata(strings: Mapping[str, str], path: Path) -> Metadata:
    if "format_version" not in strings or "task" not in strings:
        raise ModelError(
            f"'{path}' is an ONNX file that tellapart did not write: give a model from `tellapart train`, "
            "or record how to use this one with `tellapart adopt`."
        )
    try:
        if msgspec.json.decode(strings["format_version"], type=int) > FORMAT_VERSION:
            raise ModelError(f"'{path}' was written by a newer tellapart: upgrade tellapart to use it.")
        fields = {
            name: msgspec.json.decode(strings[name])
            for name in ("classes", "framing", "thresholds", "weights", "holds_examples", "search")
            if name in strings
        }
        task = "classes" if strings["task"] == "search" else strings["task"]
        metadata = msgspec.convert(
            {"task": task, "model": strings.get("model", "dinov2"), **fields}, Metadata
        )
    except (msgspec.DecodeError, RecursionError) as error:
        raise _damaged(path, str(error)) from error
    if absurd := next((name for name, is_sound in _checks(metadata) if not is_sound), None):
        raise _damaged(path, f"its {absurd} cannot be right")
    return metadata


def _damaged(path: Path, why: str) -> ModelError:
    return ModelError(f"The metadata in '{path}' is damaged ({why}): copy it afresh, or train again.")


def _checks(metadata: Metadata) -> Iterator[tuple[str, bool]]:
    classes, recipe, search = metadata.classes, metadata.framing, metadata.search
    yield "classes", 0 < len(classes) == len(set(classes)) and all(map(str.strip, classes))
    yield "framing", 0 < len(recipe.views) <= _MOST_VIEWS and all(_frames(v.framing) for v in recipe.views)
    yield "framing", layout.is_known(recipe)
    yield "white level", recipe.white_level is None or recipe.white_level > 0
    yield "thresholds", 0 <= metadata.thresholds.accept_at <= 1
    if search:
        targets = {label for label in classes if not is_no_target(label)}
        sides = [side for window in search.windows for side in window]
        yield "windows", 0 < len(search.windows) <= _MOST_WINDOWS
        yield "windows", all(_LEAST_SHARE <= side <= _LARGEST_WINDOW for side in sides)
        for saved in (search.thresholds, search.exact_thresholds):
            # Otherwise a class that was renamed by hand would silently lose its own.
            yield "thresholds", not saved or targets <= saved.keys() or saved.keys() <= targets
            yield "thresholds", all(0 <= threshold <= 1 for threshold in saved.values())


def _frames(framing: Framing) -> bool:
    left, top, right, bottom = framing.region
    return (
        0 < framing.side_px <= _LARGEST_SIDE_PX
        and all(0 <= edge <= 1 for edge in framing.region)
        and min(right - left, bottom - top) >= _LEAST_SHARE
    )
