"""Drawing the report's heatmaps, or finding them in the cache."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import onnx
from PIL import Image

from tellapart.errors import UnreadablePhotoError
from tellapart.explaining.heatmaps import heatmap_from
from tellapart.explaining.occlusion import Occluder
from tellapart.explaining.overlays import pictures_of
from tellapart.explaining.tracing import Tracer, open_tracer
from tellapart.learning.ridge import Linear
from tellapart.models.inputs import pixels_of
from tellapart.models.metadata import Metadata, read_metadata
from tellapart.models.spotting import Spotter
from tellapart.networks.cache import Cache
from tellapart.networks.layout import COLOURS, PIXELS
from tellapart.networks.runtime import in_streams
from tellapart.pages.report_maps import Mapped, Pick, pick_photos
from tellapart.photos.reading import READER_VERSION, content_hash
from tellapart.project.layout import MODEL
from tellapart.project.stored import StoredRun, StoredSample
from tellapart.records.arrays import Floats, Ints
from tellapart.records.runs import Answers, AnyRun
from tellapart.workflows.held_out import FoldHeads

_MAPS_VERSION = 1
"""Part of the cache's key: raise it whenever a map would come out or be drawn differently."""

_SIDE_PX = 288
_REFIT_EACH_UP_TO_PHOTOS = 1000
_OCCLUDED_UP_TO_PX = 96


def report_maps(
    stored: StoredRun,
    model_file: bytes,
    answers: Answers,
    positions: Ints,
    cache: Cache,
    heads: FoldHeads | None,
) -> list[tuple[Pick, Mapped]] | None:
    """`positions` place the answers among the run's samples. None where maps would take too long."""
    run, picks = stored.run, pick_photos(stored.run, answers)
    samples = {pick: stored.samples[positions[pick.row]] for pick in picks}

    def key(pick: Pick) -> str:
        content, versions = samples[pick].content, f"{_MAPS_VERSION}.{READER_VERSION}"
        return f"heatmap:{versions}:{stored.model_sha256}:{content}:{pick.column}"

    cached = dict(cache.get_many(list(map(key, picks))))
    maps = {p: msgspec.msgpack.decode(cached[key(p)], type=Mapped) for p in picks if key(p) in cached}
    if new := [pick for pick in picks if pick not in maps]:
        weights = _held_out_weights({pick: samples[pick] for pick in new}, heads) if heads else {}
        mapper = _cheap_mapper(model_file)  # After the refits, so that their memory is free again.
        if mapper is None:
            return None
        drawn = in_streams(lambda pick: _draw(mapper, run, samples[pick], pick, weights.get(pick)), new)
        for pick, mapped in zip(new, drawn, strict=True):
            if mapped:
                maps[pick] = mapped
                if heads:  # Without them, a map is a stand-in that the next run can better.
                    cache.put(key(pick), msgspec.msgpack.encode(mapped))
    return [(pick, maps[pick]) for pick in picks if pick in maps]


def _cheap_mapper(model_file: bytes) -> Tracer | Occluder | None:
    """Occlusion takes fifty predictions a map, which only a small model makes quickly."""
    metadata = _metadata_in(model_file)
    if metadata.holds_examples:
        return None
    if tracer := open_tracer(model_file, metadata):
        return tracer
    view = metadata.framing.views[0]
    small = view.network in (PIXELS, COLOURS) or view.framing.side_px <= _OCCLUDED_UP_TO_PX
    return Occluder(model_file, metadata) if small else None


def _metadata_in(model_file: bytes) -> Metadata:
    entries = onnx.load_model_from_string(model_file).metadata_props
    return read_metadata({entry.key: entry.value for entry in entries}, Path(MODEL))


def _held_out_weights(samples: dict[Pick, StoredSample], heads: FoldHeads) -> dict[Pick, Floats]:
    """The final head has learned these photos and mostly gets them right, so it cannot show the mistakes.

    Each is mapped with the head that scored it. In a large set, one head without all their groups is close.
    """
    if heads.fit.held_out_by != "groups":
        return {}
    development, contents = heads.development, heads.training.hashes
    row_of = {pick: contents.index(stored.content) for pick, stored in samples.items()}
    groups = np.unique(development.groups[list(row_of.values())]).tolist()
    batches: Sequence[Sequence[int]] = [[group] for group in groups]
    if len(contents) > _REFIT_EACH_UP_TO_PHOTOS:
        batches = [groups]
    weights: dict[Pick, Floats] = {}
    for batch in batches:
        held_out = development.sparable(np.isin(development.groups, batch))
        scorer = heads.fit.learner.teach(development, held_out).scorer
        for pick, row in row_of.items():
            if held_out[row] and isinstance(scorer, Linear):
                weights[pick] = scorer.weights[:, pick.column]
            elif held_out[row] and isinstance(scorer, Spotter):
                weights[pick] = scorer.slope(development.features.subset(np.array([row])), pick.column)
    return weights


def _draw(
    mapper: Tracer | Occluder, run: AnyRun, stored: StoredSample, pick: Pick, weights: Floats | None
) -> Mapped | None:
    """None if the photo has gone or changed."""
    try:
        if content_hash(stored.sample) != stored.content:
            return None
        pixels = pixels_of(stored.sample, run.recipe)
    except UnreadablePhotoError:
        return None
    held_out = run.held_out_by == "one_fold" and run.inherited_from is None
    if isinstance(mapper, Tracer):
        traced = mapper.trace(pixels, pick.column, weights)
        held_out |= weights is not None
    else:
        traced = mapper.trace(pixels, pick.column)
    heatmap = heatmap_from(traced, run.classes[pick.column], mapper.method)
    return Mapped(
        method=mapper.method,
        pictures=pictures_of(Image.fromarray(pixels), heatmap, _SIDE_PX),
        held_out=held_out,
    )
