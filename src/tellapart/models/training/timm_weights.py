"""What timm knows of a network, and its published weights."""

import difflib
import hashlib
from dataclasses import dataclass
from pathlib import Path

import timm

from tellapart.errors import SettingError
from tellapart.networks.layout import TIMM
from tellapart.networks.weights import hub_file, offline_file
from tellapart.records.runs import WeightsCredit
from tellapart.wording import clipped

_HUB_FILE = "model.safetensors"


@dataclass(frozen=True, kw_only=True)
class TimmInfo:
    name: str
    """In full, with the tag of its weights and no `timm/`: `resnet18.a1_in1k`."""
    repository: str
    licence: str
    side_px: int
    fixed_side: bool
    """It was built for that side. Many such networks can be rebuilt for another, but not all."""
    crop_fraction: float
    crop_mode: str
    interpolation: str
    mean: tuple[float, ...]
    deviation: tuple[float, ...]
    classifies_imagenet: bool


def describe(name: str) -> TimmInfo:
    """From timm's own list, so no other source can be named. `timm/` and the tag may be left out."""
    name = name.removeprefix(TIMM)
    published = timm.list_pretrained()
    if name not in published and name not in timm.list_models():
        untagged = sorted({known.partition(".")[0] for known in published})
        closest = difflib.get_close_matches(name[:100], published if "." in name else untagged, cutoff=0.5)
        raise SettingError(
            f"timm has no network called '{clipped(name)}': try {', '.join(closest or ['resnet18'])}, "
            "or another that `timm.list_pretrained()` lists."
        )
    config = timm.get_pretrained_cfg(name)
    if config is None or not config.hf_hub_id:
        raise SettingError(
            f"timm publishes no safetensors weights for {name}, and no other format is loaded: "
            "choose another network, such as resnet18."
        )
    return TimmInfo(
        name=f"{name.partition('.')[0]}.{config.tag}",
        repository=config.hf_hub_id,
        licence=(config.license or "not stated").replace("apache", "Apache"),
        side_px=config.input_size[-1],
        fixed_side=config.fixed_input_size,
        crop_fraction=config.crop_pct,
        crop_mode=config.crop_mode,
        interpolation=config.interpolation,
        mean=tuple(config.mean),
        deviation=tuple(config.std),
        classifies_imagenet="in1k" in str(config.tag)
        and config.num_classes - (config.label_offset or 0) == 1000,
    )


def offline_file_name(name: str) -> str:
    """What the weights are called in the folder that TELLAPART_WEIGHTS names."""
    return f"timm-{describe(name).name}.safetensors"


def weights_file(name: str, *, download: bool = False) -> Path:
    """From TELLAPART_WEIGHTS if that is set, and from the hub's cache otherwise or with `download`."""
    info = describe(name)
    fetch = f"tellapart fetch --model {TIMM}{info.name}"
    copy = None if download else offline_file(offline_file_name(name), fetch)
    return copy or hub_file(info.repository, _HUB_FILE, None, fetch)


def credit_for(info: TimmInfo, path: Path) -> WeightsCredit:
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    # The hub's cache names a folder after each revision. A copy is known by its hash alone.
    revision = path.parent.name if path.parent.parent.name == "snapshots" else "main"
    return WeightsCredit(
        name=TIMM + info.name,
        repository=info.repository,
        revision=revision,
        sha256=sha256,
        licence=info.licence,
    )
