"""Answering from cached features, so that after a retrain only the new head runs over an archive."""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
import numpy as np

from tellapart.networks.cache import SpareCache
from tellapart.networks.runtime import Session, open_session
from tellapart.photos.formats import why_unsupported
from tellapart.photos.reading import READER_VERSION, content_hash
from tellapart.photos.stamps import unchanged_key
from tellapart.records.arrays import Floats, Pixels
from tellapart.records.framing import Recipe
from tellapart.records.samples import PhotoHeader, Sample

_PROBE_SHAPE = (301, 401, 3)


@dataclass(frozen=True, kw_only=True)
class Outputs:
    probabilities: Floats
    status: int
    features: Floats | None = None
    header: PhotoHeader | None = None


def probe() -> Pixels:
    """A fixed picture. Two networks that give it the same features, to the last bit, are the same."""
    levels = hashlib.shake_128(b"probe").digest(int(np.prod(_PROBE_SHAPE)))
    return np.frombuffer(levels, np.uint8).reshape(_PROBE_SHAPE)


class Reuse:
    """The cache is keyed by what the file's network does to the `probe`, and not by what its metadata says.

    So features never pass between networks that differ, nor between runtimes that round differently.
    """

    def __init__(
        self, model_file: Callable[[], bytes], recipe: Recipe, probed: Floats, cache: SpareCache
    ) -> None:
        self._model_file, self._shape, self._cache = model_file, probed.shape, cache
        network = hashlib.sha256(msgspec.json.encode((READER_VERSION, recipe)) + probed.tobytes())
        self._prefix = f"predicted:{network.hexdigest()[:16]}:"
        self._head: Session | None = None
        self._lock = threading.Lock()

    def outputs(self, sample: Sample, compute: Callable[[Sample], Outputs]) -> Outputs:
        if why_unsupported(sample.file.suffix):  # Or a video would be hashed only to be refused.
            return compute(sample)
        key = unchanged_key(sample)
        known = self._cache.get(key) if key else None
        content = known.decode() if known else content_hash(sample)
        if cached := self._cache.get(self._prefix + content):
            outputs = self._from_cache(cached)
        else:
            outputs = compute(sample)
            if unchanged_key(sample) != key if key else content_hash(sample) != content:
                return outputs  # It changed while it was read, so these may be another picture's features.
            entry = (outputs.header, np.asarray(outputs.features, "<f4").tobytes())
            self._cache.offer(self._prefix + content, msgspec.msgpack.encode(entry))
        if key and not known:
            self._cache.offer(key, content.encode())
        return outputs

    def _from_cache(self, cached: bytes) -> Outputs:
        header, values = msgspec.msgpack.decode(cached, type=tuple[PhotoHeader, bytes])
        features = np.frombuffer(values, "<f4").reshape(self._shape)
        probabilities, status = self._open_head().run(["probabilities", "status"], {"features": features})
        return Outputs(probabilities=probabilities, status=int(status), header=header)

    def _open_head(self) -> Session:
        with self._lock:
            if self._head is None:
                from tellapart.networks.graph import FLOAT, cut  # It imports onnx, which is slow to load.

                entry = {"features": (FLOAT, self._shape)}
                self._head = open_session(cut(self._model_file(), entry, ["probabilities", "status"]))
            return self._head
