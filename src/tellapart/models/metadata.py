"""What a model file says about itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tellapart.errors import ModelError
from tellapart.records.framing import Recipe
from tellapart.records.predictions import Status
from tellapart.records.runs import WeightsCredit
from tellapart.records.samples import Task
from tellapart.records.search import SearchSettings

FORMAT_VERSION = 2
STATUSES: tuple[Status, ...] = ("accepted", "unsure", "unfamiliar")
"""What the numbers in the `status` output mean."""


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
        return msgspec.convert({"task": task, "model": strings.get("model", "dinov2"), **fields}, Metadata)
    except msgspec.DecodeError as error:
        raise ModelError(
            f"The metadata in '{path}' is damaged ({error}): copy it afresh, or train again."
        ) from error
