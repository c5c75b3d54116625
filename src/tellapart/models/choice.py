"""From a run's settings to what will compute its features, and what will learn from them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from tellapart.errors import SettingError
from tellapart.models.head import Head
from tellapart.models.ladder import DEFAULT_MODEL, Rung, rung_of
from tellapart.models.learners.learner import Learner
from tellapart.models.learners.linear import SoftmaxLearner
from tellapart.models.learners.neighbours import NeighbourLearner, check_examples_fit
from tellapart.models.learners.network import NetworkLearner
from tellapart.models.learners.ridge import RidgeLearner
from tellapart.models.plans import default_plan
from tellapart.models.recipes import recipe_for, single_view
from tellapart.models.training import require_torch
from tellapart.networks import layout
from tellapart.networks.extractor import Extractor
from tellapart.networks.runtime import check_device, check_device_name
from tellapart.records.examined import Examined
from tellapart.records.experiments import Device
from tellapart.records.framing import Recipe
from tellapart.records.progress import Progress
from tellapart.records.runs import Settings

if TYPE_CHECKING:
    from tellapart.models.training.timm_networks import TimmInfo

_MOST_PIXEL_BYTES = 8e9


@dataclass(frozen=True)
class Choice:
    extractor: Extractor
    learner: Learner


def needs_torch(settings: Settings) -> bool:
    return settings.model.startswith(layout.TIMM) or _rung(settings).method == "network"


def check_can_run(settings: Settings, device: Device) -> None:
    """Before any slow work."""
    check_device_name(device)
    if needs_torch(settings):
        require_torch("This model")
    if settings.model.startswith(layout.TIMM):
        _timm_info(settings.model)
    if _rung(settings).method == "network":
        from tellapart.models.training.devices import choose_device

        choose_device(device)
    check_device(features_device(settings, device))


def features_device(settings: Settings, device: Device) -> Device:
    """Where a network trains, `device` is PyTorch's, and ONNX Runtime may have no such one."""
    return "auto" if _rung(settings).method == "network" and device != "cpu" else device


def choose_model(
    settings: Settings,
    photos: Examined,
    device: Device,
    progress: Progress,
    trained: Head | None = None,
    recipe: Recipe | None = None,
) -> Choice:
    """`photos` are the training photos, as they were surveyed. `recipe` replaces the default model's."""
    rung, region = _rung(settings), photos.recipe.views[0].framing.region
    given: dict[str, Any] = settings.set
    learner: Learner = RidgeLearner()
    side_px = settings.size or rung.side_px
    if rung.method == "knn":
        learner = NeighbourLearner(k=given.get("k"), metric=given.get("metric"), progress=progress)
    elif rung.method == "softmax":
        learner = SoftmaxLearner(penalty=given.get("penalty"))
    elif rung.method == "network":
        learner = replace(_network_learner(settings, photos, device, progress), trained=trained)
        side_px = learner.plan.side_px

    if settings.model == DEFAULT_MODEL:
        recipe = recipe or recipe_for(settings, region)
    else:
        recipe = single_view(rung.network, side_px or _timm_info(settings.model).side_px, settings, region)
    if rung.network == layout.PIXELS:
        _check_pixels_fit(rung, recipe.views[0].framing.side_px, len(photos))
    return Choice(frozen_extractor(recipe, features_device(settings, device)), learner)


def frozen_extractor(recipe: Recipe, device: Device = "auto") -> Extractor:
    view = recipe.views[0]
    if not view.network.startswith(layout.TIMM):
        return Extractor(recipe, device=device)
    require_torch(view.network)
    from tellapart.models.training.timm_networks import frozen_network

    network = frozen_network(view.network.removeprefix(layout.TIMM), view.framing.side_px)
    return Extractor(recipe, network=network, device=device)


def _rung(settings: Settings) -> Rung:
    return rung_of(settings.model, settings.set)


def _timm_info(model: str) -> "TimmInfo":
    from tellapart.models.training.timm_networks import describe

    return describe(model.removeprefix(layout.TIMM))


def _network_learner(
    settings: Settings, photos: Examined, device: Device, progress: Progress
) -> NetworkLearner:
    largest_px = max(max(header.width_px, header.height_px) for header in photos.headers)
    info = _timm_info(settings.model) if settings.model.startswith(layout.TIMM) else None
    side_px = settings.size or (info.side_px if info and info.fixed_side else None)
    plan = default_plan(settings.model, side_px, len(photos), largest_px)
    keys = [key for key in _rung(settings).allowed if key in vars(plan)]
    changes: dict[str, Any] = {key: settings.set[key] for key in keys if key in settings.set}
    plan = replace(plan, **changes)
    return NetworkLearner(
        plan=plan,
        settings={key: getattr(plan, key) for key in keys},
        seed=settings.seed,
        device=device,
        progress=progress,
    )


def _check_pixels_fit(rung: Rung, side_px: int, photos: int) -> None:
    needed = photos * side_px**2 * 3
    if rung.method == "knn":
        check_examples_fit(needed)
    if needed > _MOST_PIXEL_BYTES:
        raise SettingError(
            f"{photos:,} photos at {side_px} pixels take {needed / 1e9:.1f} GB of memory, and the limit is "
            f"{_MOST_PIXEL_BYTES / 1e9:g}: give a smaller --size, or use a frozen network."
        )
