"""From samples to features and facts, computing only what the cache lacks."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

import msgspec
import numpy as np

from tellapart.errors import UnreadablePhotoError
from tellapart.learning.blocks import chunks
from tellapart.models.inputs import InMemory, decode_for, pixels_of
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import EXTRACTOR_VERSION, Extractor
from tellapart.networks.feature_matrix import empty_matrix
from tellapart.networks.runtime import in_streams
from tellapart.photos import facts
from tellapart.photos.reading import READER_VERSION, Decoded, content_hash
from tellapart.photos.stamps import unchanged_key
from tellapart.records.arrays import FeatureRows, Floats, Pixels
from tellapart.records.examined import Examined
from tellapart.records.progress import Progress
from tellapart.records.samples import PhotoFacts, Sample, Skipped

_MOST_PHOTOS_A_TASK, _MOST_BYTES_WAITING = 8, 2**20
_FEWEST_TASKS = 400  # So that no core waits long for another's last task.


class Examiner:
    """Examines photos with one extractor, through one open cache."""

    def __init__(
        self, extractor: Extractor, cache: Cache, progress: Progress, ray: str | None = None
    ) -> None:
        """With `ray`, an address, new photos are read on that cluster."""
        self._extractor, self._cache, self._progress, self._ray = extractor, cache, progress, ray
        self._recipe = recipe = extractor.recipe
        reading = (READER_VERSION, recipe.white_level, recipe.decode_side_px)
        self._features_key = _key_prefix("features", reading, EXTRACTOR_VERSION, recipe, extractor.identity)
        self._facts_key = _key_prefix("facts", reading, facts.FACTS_VERSION)
        self._thumbnail_key = _key_prefix("thumbnail", reading, facts.FACTS_VERSION)

    def examine(
        self, samples: Sequence[Sample], hashes: Sequence[str | UnreadablePhotoError] | None = None
    ) -> tuple[Examined, list[Skipped]]:
        """The readable samples, in order, and why each of the others was skipped.

        Give `hashes` if `identify` has run already.
        """
        hashes = self.identify(samples) if hashes is None else hashes
        first: dict[str, Sample] = {}
        for sample, content in zip(samples, hashes, strict=True):
            if isinstance(content, str):
                first.setdefault(content, sample)
        row_of = {content: row for row, content in enumerate(first)}
        matrix = empty_matrix(len(row_of), self._extractor.width, self._extractor.dtype)
        described = self._describe_all(first, row_of, matrix)

        kept, skipped = [], []
        for sample, content in zip(samples, hashes, strict=True):
            outcome = described[content] if isinstance(content, str) else content
            if isinstance(outcome, PhotoFacts):
                kept.append((sample, str(content), outcome))
            else:
                skipped.append(Skipped(path=sample.path, reason=outcome.reason))
        examined = Examined(
            samples=tuple(sample for sample, _, _ in kept),
            hashes=tuple(content for _, content, _ in kept),
            facts=tuple(photo_facts for _, _, photo_facts in kept),
            features=FeatureRows(matrix, np.array([row_of[content] for _, content, _ in kept], int)),
            recipe=self._recipe,
        )
        return examined, skipped

    def features_of(self, samples: Sequence[Sample], hashes: Sequence[str]) -> FeatureRows:
        """For photos that were examined before, with another network. One that has gone is an error."""
        sample_of = dict(zip(hashes, samples, strict=True))
        row_of = {content: row for row, content in enumerate(sample_of)}
        matrix = empty_matrix(len(row_of), self._extractor.width, self._extractor.dtype)
        new = sorted(self._fill(matrix, row_of, sample_of), key=row_of.__getitem__)

        def compute(content: str) -> None:
            pixels = np.asarray(self._decode(sample_of[content], content).image)
            matrix[row_of[content]] = self._compute_features(pixels, content)

        if new:
            self._extractor.start()
        for done, _ in enumerate(in_streams(compute, new), 1):
            self._progress("Reading new photos", done, len(new))
        self._extractor.release()
        return FeatureRows(matrix, np.array([row_of[content] for content in hashes], int))

    def features(self, photos: Sequence[Sample | InMemory]) -> Floats:
        """[photos, features], for pictures in memory too. One that cannot be read is an error."""

        def one(photo: Sample | InMemory) -> Floats:
            if isinstance(photo, Sample):
                content = content_hash(photo)
            else:
                photo = pixels_of(photo, self._recipe)
                content = hashlib.sha256(str(photo.shape).encode() + photo.tobytes()).hexdigest()
            if cached := self._cache.get(self._features_key + content):
                return np.frombuffer(cached, self._extractor.dtype)
            return self._compute_features(pixels_of(photo, self._recipe), content)

        return np.array(list(in_streams(one, photos)), np.float32).reshape(-1, self._extractor.width)

    def identify(self, samples: Sequence[Sample]) -> list[str | UnreadablePhotoError]:
        return identify(samples, self._cache, self._progress)

    def thumbnail(self, sample: Sample, content: str) -> bytes | None:
        """A small JPEG, from the cache or read afresh. None if the photo has gone."""
        if cached := self._cache.get(self._thumbnail_key + content):
            return cached
        try:
            return facts.thumbnail(self._decode(sample, content).image)
        except UnreadablePhotoError:
            return None

    def _decode(self, sample: Sample, content: str) -> Decoded:
        # Otherwise one picture's features would be cached under another's hash.
        if content_hash(sample) != content:
            raise UnreadablePhotoError(sample.path, "it changed while it was being read")
        return decode_for(sample, self._recipe)

    def _compute_features(self, pixels: Pixels, content: str) -> Floats:
        features = self._extractor.features(pixels)
        self._cache.put(self._features_key + content, features.astype(self._extractor.dtype).tobytes())
        return features

    def _describe_all(
        self, samples: dict[str, Sample], row_of: dict[str, int], matrix: Floats
    ) -> dict[str, PhotoFacts | UnreadablePhotoError]:
        """Facts by content hash. Fills `matrix` with the features."""
        lacking_features = self._fill(matrix, row_of, samples)
        described: dict[str, PhotoFacts | UnreadablePhotoError] = {
            content: msgspec.msgpack.decode(value, type=PhotoFacts)
            for content, value in self._cached(self._facts_key, row_of)
        }

        def compute(contents: list[str]) -> dict[str, PhotoFacts | UnreadablePhotoError]:
            """Small photos wait for each other, since the network empties the processor's caches."""
            outcomes, waiting = {}, dict[str, Pixels]()
            for content in contents:
                outcomes[content], pixels = self._describe(samples[content], content)
                if pixels is not None and content in lacking_features:
                    waiting[content] = pixels
                if content == contents[-1] or sum(p.size for p in waiting.values()) > _MOST_BYTES_WAITING:
                    while waiting:
                        ready, pixels = waiting.popitem()
                        matrix[row_of[ready]] = self._compute_features(pixels, ready)
                del pixels  # Or a large photo would stay while the next is decoded.
            return outcomes

        new = [content for content in row_of if content in lacking_features or content not in described]
        if lacking_features:
            self._extractor.start()  # Any download then happens here, where Ctrl-C reaches it.
        size = min(1 + len(new) // _FEWEST_TASKS, _MOST_PHOTOS_A_TASK)
        with closing(in_streams(compute, (new[chunk] for chunk in chunks(len(new), size)))) as tasks:
            for done, (content, outcome) in enumerate((pair for task in tasks for pair in task.items()), 1):
                described[content] = outcome
                self._progress("Reading new photos", done, len(new))
        self._extractor.release()
        return described

    def _describe(
        self, sample: Sample, content: str
    ) -> tuple[PhotoFacts | UnreadablePhotoError, Pixels | None]:
        try:
            photo = self._decode(sample, content)
        except UnreadablePhotoError as error:
            # A new one, without the frames that hold pixels.
            return UnreadablePhotoError(error.path, error.reason), None
        photo_facts = facts.describe(photo.image, photo.header)
        self._cache.put(self._thumbnail_key + content, facts.thumbnail(photo.image))
        self._cache.put(self._facts_key + content, msgspec.msgpack.encode(photo_facts))
        return photo_facts, np.asarray(photo.image)

    def _fill(self, matrix: Floats, row_of: dict[str, int], samples: dict[str, Sample]) -> set[str]:
        """From the cache, which a cluster first completes. Returns the contents that are still lacking."""
        lacking = self._fill_from_cache(matrix, row_of)
        if not (self._ray and lacking):
            return lacking
        from tellapart.workflows.cluster.examining import read_on_cluster

        new = {content: row for content, row in row_of.items() if content in lacking}
        with closing(read_on_cluster(self._ray, self._extractor, [samples[c] for c in new])) as readings:
            for done, reading in enumerate(readings, 1):
                if reading:
                    self._cache.put(self._features_key + reading.content, reading.features)
                    self._cache.put(self._thumbnail_key + reading.content, reading.thumbnail)
                    self._cache.put(self._facts_key + reading.content, msgspec.msgpack.encode(reading.facts))
                self._progress("Reading new photos on Ray", done, len(new))
        return self._fill_from_cache(matrix, new)

    def _fill_from_cache(self, matrix: Floats, row_of: dict[str, int]) -> set[str]:
        """Returns the contents that it lacks."""
        lacking = set(row_of)
        for content, value in self._cached(self._features_key, row_of):
            matrix[row_of[content]] = np.frombuffer(value, self._extractor.dtype)
            lacking.remove(content)
        return lacking

    def _cached(self, prefix: str, contents: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        for key, value in self._cache.get_many([prefix + content for content in contents]):
            yield key.removeprefix(prefix), value


def identify(samples: Sequence[Sample], cache: Cache, progress: Progress) -> list[str | UnreadablePhotoError]:
    """Each sample's content hash. An unchanged file is not read again."""
    keys = [unchanged_key(sample) for sample in samples]
    known = dict(cache.get_many([key for key in keys if key]))
    hashes: list[str | UnreadablePhotoError] = []
    for sample, key in zip(samples, keys, strict=True):
        try:
            content = known[key].decode() if key in known else content_hash(sample)
        except UnreadablePhotoError as error:
            hashes.append(error.with_traceback(None))
        else:
            hashes.append(content)
            if key and key not in known:
                cache.put(key, content.encode())
        progress("Checking files", len(hashes), len(samples))
    return hashes


def _key_prefix(kind: str, *depends_on: object) -> str:
    return f"{kind}:{hashlib.sha256(msgspec.json.encode(depends_on)).hexdigest()[:16]}:"
