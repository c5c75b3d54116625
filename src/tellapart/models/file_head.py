"""Running a model file's head alone, on features that were computed before."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tellapart.learning.blocks import chunks
from tellapart.models.voting import NEIGHBOURS, read_search
from tellapart.networks.extractor import FEATURES
from tellapart.networks.graph import INT64, cut
from tellapart.networks.runtime import open_session
from tellapart.records.arrays import FeatureRows, Floats, Ints

_OUTPUTS = ["logits", "probabilities", "status"]
_PHOTOS_PER_SEARCH, _PHOTOS_PER_COPY = 4096, 256


@dataclass(frozen=True, kw_only=True)
class Outputs:
    logits: Floats
    probabilities: Floats
    """Both are [photos, classes]."""
    statuses: Ints


class FileHead:
    """Enters the file at `features`. Nearest neighbours alone are found outside it, many photos at once."""

    def __init__(self, model_file: bytes, *, holds_examples: bool) -> None:
        self._search = read_search(model_file) if holds_examples else None
        inputs = {"features": FEATURES}
        if self._search:
            self._points = open_session(cut(model_file, inputs, [self._search.points]))
            inputs[NEIGHBOURS] = (INT64, [1, "k"])
        self._session = open_session(cut(model_file, inputs, _OUTPUTS))

    def run(self, features: FeatureRows) -> Outputs:
        """There must be at least one row."""
        size = _PHOTOS_PER_SEARCH if self._search else _PHOTOS_PER_COPY
        parts = [self._run(features.subset(chunk)) for chunk in chunks(len(features), size)]
        logits, probabilities, statuses = map(np.concatenate, zip(*parts, strict=True))
        return Outputs(logits=logits[:, 0], probabilities=probabilities, statuses=statuses)

    def _run(self, features: FeatureRows) -> list[NDArray[Any]]:
        feeds = [{"features": row[None].astype(np.float32)} for row in features.copy()]
        if self._search:
            points = np.concatenate([self._points.run(None, feed)[0] for feed in feeds])
            for feed, neighbours in zip(feeds, self._search.neighbours(points), strict=True):
                feed[NEIGHBOURS] = neighbours[None].astype(np.int64)
        outputs = [self._session.run(_OUTPUTS, feed) for feed in feeds]
        return [np.array(column) for column in zip(*outputs, strict=True)]
