"""Pretrained weights: pinned, checked, and downloaded at most once."""

import hashlib
import logging
import os
from pathlib import Path

from tellapart.errors import WeightsError
from tellapart.records.runs import WeightsCredit

WEIGHTS = {
    credit.name: credit
    for credit in (
        WeightsCredit(
            name="dinov2-small",
            repository="facebook/dinov2-small",
            revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
            sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
            licence="Apache-2.0",
        ),
        WeightsCredit(
            name="dinov2-base",
            repository="facebook/dinov2-base",
            revision="f9e44c814b77203eaa57a6bdbbd535f21ede1415",
            sha256="d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
            licence="Apache-2.0",
        ),
        WeightsCredit(
            name="convnext-tiny",
            repository="timm/convnext_tiny.fb_in22k",
            revision="342f2588bb2ea79d793d0712c9be16ec6ae0149a",
            sha256="2b40f8d53b566a8c08c0c75f93ff5ac6fa33bd213afb27ee40766af7ffe5943b",
            licence="Apache-2.0",
        ),
        WeightsCredit(
            name="mobilenetv2",
            repository="timm/mobilenetv2_100.ra_in1k",
            revision="5afa12513b048c79b9147a5d210e9bdc50035481",
            sha256="55ea4fb3a96010b933710ebf44fc965b070d5cd054d3f35e44f2d1320b4a714e",
            licence="Apache-2.0",
        ),
        WeightsCredit(
            name="squeezenet1.1",
            repository="onnxmodelzoo/squeezenet1.1-7",
            revision="main",  # The hash alone pins this file.
            sha256="1eeff551a67ae8d565ca33b572fc4b66e3ef357b0eb2863bb9ff47a918cc4088",
            licence="Apache-2.0",
        ),
    )
}

DEFAULT_WEIGHTS = ("dinov2-small", "convnext-tiny", "dinov2-base")
"""What `tellapart fetch` gets when no model is named."""

_HUB_FILES = {"squeezenet1.1": "squeezenet1.1-7.onnx"}
_FETCHED_AS = {"mobilenetv2": "mobilenet", "squeezenet1.1": "imagenet/squeezenet1.1"}


def offline_file_name(name: str) -> str:
    """What the weights are called in the folder that TELLAPART_WEIGHTS names."""
    return name + Path(_name_on_hub(name)).suffix


def locate_weights(name: str) -> Path:
    """The checked file, from TELLAPART_WEIGHTS if that is set and from the hub's cache otherwise."""
    path = offline_file(offline_file_name(name), _fetch_command(name))
    return _checked(path, WEIGHTS[name]) if path else download_weights(name)


def download_weights(name: str) -> Path:
    """The checked file in the hub's cache."""
    credit = WEIGHTS[name]
    return _checked(
        hub_file(credit.repository, _name_on_hub(name), credit.revision, _fetch_command(name)), credit
    )


def offline_file(file_name: str, fetch_command: str) -> Path | None:
    """In the folder that TELLAPART_WEIGHTS names, or None if that is not set."""
    folder = os.environ.get("TELLAPART_WEIGHTS")
    if not folder:
        return None
    path = Path(folder).expanduser() / file_name
    if not path.is_file():
        raise WeightsError(
            f"TELLAPART_WEIGHTS names '{folder}', which has no {path.name}: "
            f"run `{fetch_command} --to DIR` on a machine with a network, and copy DIR there."
        )
    return path


def hub_file(repository: str, file: str, revision: str | None, fetch_command: str) -> Path:
    """In the hub's cache, unchecked. The network is touched only if it is not there yet."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub.constants import HF_HUB_CACHE

    # Where the hub's documented layout puts a commit's file. Its client is slow to import.
    pinned = Path(HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots", revision or "", file)
    if revision and pinned.is_file():
        return pinned
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(repository, file, revision=revision)
    if isinstance(cached, str):
        return Path(cached)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        # This fails at once with no network, where the download would retry for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, file, revision=revision), token=False)
        return Path(hub.hf_hub_download(repository, file, revision=revision, token=False))
    except Exception as error:  # The client raises its own errors, its HTTP library's and the system's.
        raise WeightsError(
            f"Could not download {repository} from huggingface.co ({type(error).__name__}): "
            f"check the network and the free disk space, or run `{fetch_command} --to DIR` on a "
            "machine with a network, copy DIR here and set TELLAPART_WEIGHTS to it."
        ) from error


def _name_on_hub(name: str) -> str:
    return _HUB_FILES.get(name, "model.safetensors")


def _fetch_command(name: str) -> str:
    return f"tellapart fetch --model {_FETCHED_AS[name]}" if name in _FETCHED_AS else "tellapart fetch"


def _checked(path: Path, credit: WeightsCredit) -> Path:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if digest != credit.sha256:
        raise WeightsError(
            f"'{path.resolve()}' is not the published {credit.repository}, as its SHA-256 differs: "
            f"delete it and run `{_fetch_command(credit.name)}` again."
        )
    return path
