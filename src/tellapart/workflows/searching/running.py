"""`search`: the objects in some pictures."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from tellapart.errors import SettingError
from tellapart.models.inputs import Photos, each_photo
from tellapart.models.model import Model
from tellapart.records.progress import Progress, no_progress
from tellapart.records.search import Search
from tellapart.searching.searcher import Searcher
from tellapart.searching.windows import Asked
from tellapart.workflows.loading import as_model
from tellapart.workflows.searching.hunting import Hunt
from tellapart.workflows.settings import PathLike

Windows: TypeAlias = int | tuple[int, int] | Sequence[int | tuple[int, int]]


def search(
    model: PathLike | Model,
    pictures: Photos,
    *,
    window: Windows | None = None,
    stride: int | None = None,
    exact: bool = False,
    threshold: float | None = None,
    raw: bool = False,
    dry_run: bool = False,
    annotate: PathLike | None = None,
    progress: Progress = no_progress,
) -> Search:
    """Find and count objects in paths, folders, Pillow images or RGB arrays: one of them, or many.

    `window` is a side in pixels, a (width, height), or a list of those. The other options are those
    of `tellapart search`. A file that cannot be read is in `skipped`.
    """
    loaded = as_model(model)
    hunt = plan_search(
        loaded, pictures, asked_for(window, stride), exact=exact, threshold=threshold, progress=progress
    )
    return hunt.planned() if dry_run else hunt.run(raw=raw, annotate=annotate)


def plan_search(
    model: Model, pictures: Photos, asked: Asked, *, exact: bool, threshold: float | None, progress: Progress
) -> Hunt:
    searcher = Searcher(lambda: model.file, model.metadata, exact=exact, threshold=threshold)
    hunt = Hunt(searcher, asked, model.metadata.framing.white_level, progress)
    hunt.add(each_photo(pictures, progress))
    return hunt


def asked_for(window: Windows | None, stride: int | None) -> Asked:
    is_one = not isinstance(window, Iterable) or (isinstance(window, tuple) and len(window) == 2)
    listed: Any = [] if window is None else [window] if is_one else window
    try:
        pairs = [one if isinstance(one, Iterable) else (one, one) for one in listed]
        windows = tuple((operator.index(width), operator.index(height)) for width, height in pairs)
        stride = None if stride is None else operator.index(stride)
    except (TypeError, ValueError):
        raise SettingError(
            f"The window is {window!r} and the stride {stride!r}: give whole numbers of pixels."
        ) from None
    return Asked(windows=windows, stride=stride)
