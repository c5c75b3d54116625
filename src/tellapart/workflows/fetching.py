"""`fetch`: getting the weights ahead of time."""

import shutil
from pathlib import Path

from tellapart.models.recipes import recipe_for
from tellapart.networks.weights import DEFAULT_WEIGHTS, download_weights, locate_weights, offline_file_name
from tellapart.records.runs import Effort, Settings
from tellapart.storage import replacing
from tellapart.workflows.settings import PathLike, check_settings


def fetch(to: PathLike | None = None, *, effort: Effort | None = None) -> list[Path]:
    """Download the weights that `effort` needs, or all of them, and return where they are.

    With `to`, they are also copied into that folder. TELLAPART_WEIGHTS can then name it on a
    machine with no network.
    """
    needed = list(DEFAULT_WEIGHTS)
    if effort:
        check_settings(settings := Settings(effort=effort))
        needed = [view.network for view in recipe_for(settings).views]
    paths = []
    for name in needed:
        path = download_weights(name) if to else locate_weights(name)
        if to is not None:
            copy = Path(to) / offline_file_name(name)
            with replacing(copy) as draft:
                shutil.copyfile(path, draft)
            path = copy
        paths.append(path)
    return paths
