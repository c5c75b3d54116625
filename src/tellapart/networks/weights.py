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
    )
}

_HUB_FILE = "model.safetensors"


def offline_file_name(name: str) -> str:
    """What the weights are called in the folder that TELLAPART_WEIGHTS names."""
    return f"{name}.safetensors"


def locate_weights(name: str) -> Path:
    """The checked file, from TELLAPART_WEIGHTS if that is set and from the hub's cache otherwise."""
    folder = os.environ.get("TELLAPART_WEIGHTS")
    if not folder:
        return download_weights(name)
    path = Path(folder).expanduser() / offline_file_name(name)
    if not path.is_file():
        raise WeightsError(
            f"TELLAPART_WEIGHTS names '{folder}', which has no {path.name}: "
            "run `tellapart fetch --to DIR` on a machine with a network, and copy DIR there."
        )
    return _checked(path, WEIGHTS[name])


def download_weights(name: str) -> Path:
    """The checked file in the hub's cache. The network is touched only if it is not there yet."""
    credit = WEIGHTS[name]
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(credit.repository, _HUB_FILE, revision=credit.revision)
    if isinstance(cached, str):
        return _checked(Path(cached), credit)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        # This fails at once with no network, where the download would retry for half a minute.
        url = hub.hf_hub_url(credit.repository, _HUB_FILE, revision=credit.revision)
        hub.get_hf_file_metadata(url, token=False)
        path = hub.hf_hub_download(credit.repository, _HUB_FILE, revision=credit.revision, token=False)
    except Exception as error:  # The client raises its own errors, its HTTP library's and the system's.
        raise WeightsError(
            f"Could not download {credit.repository} from huggingface.co ({type(error).__name__}): "
            "check the network and the free disk space, or run `tellapart fetch --to DIR` on a machine "
            "with a network, copy DIR here and set TELLAPART_WEIGHTS to it."
        ) from error
    return _checked(Path(path), credit)


def _checked(path: Path, credit: WeightsCredit) -> Path:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if digest != credit.sha256:
        raise WeightsError(
            f"'{path.resolve()}' is not the published {credit.repository}, as its SHA-256 differs: "
            "delete it and run `tellapart fetch` again."
        )
    return path
