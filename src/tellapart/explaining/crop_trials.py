"""Running a model file on every variant of a photo."""

import hashlib
import threading

import numpy as np

from tellapart.explaining.crop_scores import Outcome, outcome_of
from tellapart.explaining.crops import frame_types, open_photo
from tellapart.explaining.perturbing import Varying
from tellapart.models.file_head import FileHead
from tellapart.models.metadata import Metadata
from tellapart.networks.graph import cut
from tellapart.networks.runtime import open_session
from tellapart.records.arrays import FeatureRows, Floats
from tellapart.records.examined import truth_of
from tellapart.records.samples import Sample


class Trying:
    """Threads can share it."""

    def __init__(self, model_file: bytes, metadata: Metadata, varying: Varying, seed: int) -> None:
        self._metadata, self._varying, self._seed = metadata, varying, seed
        self._network = open_session(cut(model_file, frame_types(metadata), ["features"]))
        self._head = FileHead(model_file, holds_examples=metadata.holds_examples)
        self._lock = threading.Lock()

    def outcome(self, sample: Sample) -> Outcome:
        photo = open_photo(sample, self._metadata)
        # Seeded by the photo, so that its covered part does not depend on which others were drawn.
        random = np.random.default_rng([self._seed, *sample.locator.encode()])
        features: dict[bytes, Floats] = {}
        keys = []
        for frames in self._varying.frames(photo, random):
            keys.append(
                key := hashlib.sha256(b"".join(frame.tobytes() for frame in frames.values())).digest()
            )
            if key not in features:  # In a square or upright photo, many crops are the same one.
                features[key] = self._network.run(None, frames)[0][0]
        with self._lock:  # A search for nearest neighbours takes every core itself.
            outputs = self._head.run(FeatureRows.of(np.array([features[key] for key in keys])))
        truth = truth_of([sample], self._metadata.classes)[0]
        return outcome_of(photo, sample.path, outputs.probabilities, outputs.statuses, truth)
