"""Keeping an archive's features, so that after a retrain only the new head runs over it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import msgspec
import numpy as np

from tellapart.networks.cache import SpareCache
from tellapart.photos.formats import why_unsupported
from tellapart.photos.reading import READER_VERSION, content_hash
from tellapart.photos.stamps import unchanged_key
from tellapart.records.arrays import Floats, Pixels
from tellapart.records.framing import Recipe
from tellapart.records.samples import PhotoHeader, Sample

_PROBE_SHAPE = (301, 401, 3)


@dataclass(frozen=True, kw_only=True)
class Seen:
    """One photo's way through a model file, so far."""

    header: PhotoHeader | None
    features: Floats
    """[1, width], or empty if the file names none."""
    answer: tuple[Floats, int] | None = None
    """The probabilities and the status, once the head has run."""


def probe() -> Pixels:
    """A fixed picture. Two networks that give it the same features, to the last bit, are the same."""
    levels = hashlib.shake_128(b"probe").digest(int(np.prod(_PROBE_SHAPE)))
    return np.frombuffer(levels, np.uint8).reshape(_PROBE_SHAPE)


class Reuse:
    """The cache is keyed by what the file's network does to the `probe`, and not by what its metadata says.

    So features never pass between networks that differ, nor between runtimes that round differently.
    """

    def __init__(self, recipe: Recipe, probed: Floats, cache: SpareCache) -> None:
        network = hashlib.sha256(msgspec.json.encode((READER_VERSION, recipe)) + probed.tobytes())
        self._prefix, self._cache = f"predicted:{network.hexdigest()[:16]}:", cache

    def see(self, sample: Sample, compute: Callable[[Sample], Seen]) -> Seen:
        if why_unsupported(sample.file.suffix):  # Or a video would be hashed only to be refused.
            return compute(sample)
        key = unchanged_key(sample)
        known = self._cache.get(key) if key else None
        content = known.decode() if known else content_hash(sample)
        if cached := self._cache.get(self._prefix + content):
            header, values = msgspec.msgpack.decode(cached, type=tuple[PhotoHeader, bytes])
            seen = Seen(header=header, features=np.frombuffer(values, "<f4")[None])
        else:
            seen = compute(sample)
            unchanged = unchanged_key(sample) == key if key else content_hash(sample) == content
            if not unchanged:
                return seen  # These may be another picture's features.
            entry = (seen.header, seen.features.astype("<f4").tobytes())
            self._cache.offer(self._prefix + content, msgspec.msgpack.encode(entry))
        if key and not known:
            self._cache.offer(key, content.encode())
        return seen
