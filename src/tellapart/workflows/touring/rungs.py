"""The runs that a tour needs: finding them in the log, and saying how long the others will take."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from loky import cpu_count

from tellapart.errors import SettingError, UnreadablePhotoError
from tellapart.models.ladder import DEFAULT_MODEL
from tellapart.models.plans import default_plan
from tellapart.models.recipes import MOST_PHOTOS_SURVEYED
from tellapart.models.training import require_torch
from tellapart.pages.tour.contents import Role
from tellapart.photos.reading import upright_size
from tellapart.project.database import Database
from tellapart.records.runs import AnyRun, Settings
from tellapart.records.samples import Sample
from tellapart.wording import counted, listed
from tellapart.workflows.comparing import settings_for
from tellapart.workflows.standings import rivals_of

MODELS: dict[Role, str] = {
    "colours": "colour-knn",
    "pixels": "pixel-knn",
    "linear": "pixel-linear",
    "scratch": "cnn",
    "pretrained": "mobilenet",
    "default": DEFAULT_MODEL,
}

# On one core of an ordinary laptop.
_SECONDS_A_PHOTO: dict[Role, float] = {"linear": 0.004, "pretrained": 0.015, "default": 0.06}
_SECONDS_A_RUNG, _SECONDS_A_READING, _SECONDS_A_MEGAPIXEL = 3, 0.002, 0.006
_SECONDS_A_PAIR, _SECONDS_A_PIXEL_TRAINED = 4e-7, 4e-7
_MOST_TRAINING_SECONDS = 240
_SHARE_LEARNED_FROM = 0.8
_PHOTOS_MEASURED = 8


@dataclass(frozen=True)
class Workload:
    """A set's size, from a few of its photos' headers."""

    photos: int
    megapixels: float
    largest_side_px: int

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> "Workload":
        sizes = []
        for sample in samples[:: math.ceil(len(samples) / _PHOTOS_MEASURED)]:
            with suppress(UnreadablePhotoError):
                sizes.append(upright_size(sample))
        pixels = sum(width * height for width, height in sizes) / max(len(sizes), 1)
        return cls(len(samples), pixels / 1e6, max(map(max, sizes), default=1))

    def epochs(self) -> tuple[int, int]:
        """The scratch network's usual number, and as many of those as a tour waits for."""
        usual = default_plan(MODELS["scratch"], None, self.photos, self.largest_side_px).epochs
        return usual, min(usual, math.ceil(_MOST_TRAINING_SECONDS / self._seconds_an_epoch()))

    def seconds(self, role: Role) -> float:
        reading = _SECONDS_A_READING + _SECONDS_A_MEGAPIXEL * self.megapixels
        work = self.photos * (reading + _SECONDS_A_PHOTO.get(role, 0))
        if role == "scratch":
            work += self.epochs()[1] * self._seconds_an_epoch()
        if role == "pixels":
            work += _SECONDS_A_PAIR * self.photos**2
        return float(_SECONDS_A_RUNG + work / cpu_count())

    def _seconds_an_epoch(self) -> float:
        side_px = default_plan(MODELS["scratch"], None, self.photos, self.largest_side_px).side_px
        return _SHARE_LEARNED_FROM * self.photos * side_px**2 * _SECONDS_A_PIXEL_TRAINED


def lacking(present: Collection[Role], photos: int) -> tuple[list[Role], list[str]]:
    """The roles to train, and why the tour goes without any others."""
    reasons: dict[Role, str] = {}
    try:
        if "scratch" not in present:
            require_torch("The network that learns from scratch")
    except SettingError as error:
        reasons["scratch"] = f"{error} Then make the tour again."
    if "default" not in present and photos > MOST_PHOTOS_SURVEYED:
        reasons["default"] = (
            f"With over {MOST_PHOTOS_SURVEYED:,} photos the default model is slow, so MobileNetV2 stands in "
            f"for it. To add it, run `tellapart compare` on the project with --model {DEFAULT_MODEL}."
        )
    return [role for role in MODELS if role not in (*present, *reasons)], list(reasons.values())


def runs_in_log(database: Database, own: AnyRun) -> dict[Role, AnyRun]:
    """For each role, `own` or else the newest run of that model with the same photos and folds."""
    alike = [run for run in rivals_of(own, database) if _split_by(run) == _split_by(own)]
    found = {
        role: next((run for run in (own, *alike) if _plays(run.settings, model)), None)
        for role, model in MODELS.items()
    }
    return {role: run for role, run in found.items() if run}


def rung_settings(role: Role, own: AnyRun, workload: Workload) -> Settings:
    usual, epochs = workload.epochs()
    return settings_for(MODELS[role], {"epochs": epochs} if role == "scratch" and epochs < usual else {}, own)


def forecast(roles: Collection[Role], workload: Workload) -> str:
    seconds = sum(map(workload.seconds, roles))
    wait = "under a minute" if seconds < 45 else f"about {counted(max(round(seconds / 60), 1), 'minute')}"
    models = listed([model for role, model in MODELS.items() if role in roles])
    return f"First training {models} on {counted(workload.photos, 'photo')}. That should take {wait}."


def _plays(settings: Settings, model: str) -> bool:
    """The chapters tell how the colour vote chose its settings, and of a last layer that gives logits."""
    if model == MODELS["colours"] and settings.set:
        return False
    return settings.model == model and settings.set.get("head") != "knn"


def _split_by(run: AnyRun) -> Settings:
    return Settings(seed=run.settings.seed, region=run.settings.region)
