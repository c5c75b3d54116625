"""Reading new photos for `train` on a Ray cluster."""

from collections.abc import Generator, Sequence

import msgspec
import numpy as np

from tellapart.errors import UnreadablePhotoError
from tellapart.models.inputs import decode_for
from tellapart.networks.extractor import FEATURES, Extractor
from tellapart.networks.runtime import open_session
from tellapart.photos import facts
from tellapart.photos.reading import content_hash
from tellapart.records.framing import Recipe
from tellapart.records.samples import PhotoFacts, Sample
from tellapart.workflows.cluster.spreading import Work, open_cluster


class Reading(msgspec.Struct):
    """All that the cache keeps of a photo, with the hash of the content that the worker found."""

    content: str
    features: bytes
    facts: PhotoFacts
    thumbnail: bytes


def read_on_cluster(
    address: str, extractor: Extractor, samples: Sequence[Sample]
) -> Generator[Reading | None, None, None]:
    """In order. None for a photo that cannot be read, here or there."""

    def readable(sample: Sample) -> bool:
        try:
            decode_for(sample, extractor.recipe)
        except UnreadablePhotoError:
            return False
        return True

    network = extractor.network().serialise({"features": FEATURES}, {})
    settings = msgspec.json.encode((extractor.recipe, extractor.dtype))
    with open_cluster(address, prepare_worker, network, settings) as cluster:
        for result in cluster.map(samples, readable):
            yield None if result is None else msgspec.msgpack.decode(result, type=Reading)


def prepare_worker(network: bytes, settings: bytes) -> Work:
    session = open_session(network)
    recipe, dtype = msgspec.json.decode(settings, type=tuple[Recipe, str])

    def work(sample: Sample) -> bytes | None:
        try:
            content, photo = content_hash(sample), decode_for(sample, recipe)
        except UnreadablePhotoError:
            return None
        features = session.run(["features"], {"image": np.asarray(photo.image)})[0][0]
        described = facts.describe(photo.image, photo.header), facts.thumbnail(photo.image)
        return msgspec.msgpack.encode(Reading(content, features.astype(dtype).tobytes(), *described))

    return lambda samples: list(map(work, samples))
