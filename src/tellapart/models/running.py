"""Taking photos through a model file, by the shortcuts that pay for their number."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from tellapart.errors import UnreadablePhotoError
from tellapart.models.answering import prediction_from
from tellapart.models.inputs import InMemory, decode_for, pixels_of
from tellapart.models.metadata import Metadata
from tellapart.models.reusing import Reuse, Seen, probe
from tellapart.networks import layout
from tellapart.networks.cache import SpareCache
from tellapart.networks.runtime import Session, in_streams
from tellapart.records.arrays import FeatureRows
from tellapart.records.experiments import Device
from tellapart.records.predictions import Prediction
from tellapart.records.samples import Sample

if TYPE_CHECKING:
    from tellapart.models.file_head import FileHead

Mapper: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

_FEWEST_FOR_SHORTCUTS = 16  # For fewer, cutting the file takes longer than it saves.
_PHOTOS_PER_SEARCH = 512


class Runner:
    """The file runs whole, except that features may be cached, and neighbours are found many at a time."""

    def __init__(
        self,
        session: Session,
        model_file: Callable[[], bytes],
        metadata: Metadata,
        device: Device,
        count: int,
        cache: SpareCache | None,
    ) -> None:
        """`count` is the number of photos to come, or 0 if that is not known."""
        self._session, self._model_file, self._metadata = session, model_file, metadata
        self._outputs = [output.name for output in session.get_outputs()]
        many, recipe = count >= _FEWEST_FOR_SHORTCUTS and "features" in self._outputs, metadata.framing
        self._batch, self._reuse = 1, None
        if many and metadata.holds_examples:
            from tellapart.networks.extractor import Extractor  # It imports onnx, which is slow to load.

            self._session = Extractor(recipe, model_file(), device=device).start()
            self._outputs, self._batch = ["features"], _PHOTOS_PER_SEARCH
        # A network that trains is new after every retrain, and bare pixels are as quick to read again.
        frozen = layout.is_frozen(recipe) and recipe.views[0].network not in (layout.PIXELS, layout.COLOURS)
        if many and frozen and cache:
            self._reuse = Reuse(recipe, self._run(probe()).features, cache)

    def predictions(
        self, photos: Iterable[Sample | InMemory], top: int, exif: bool, mapper: Mapper = in_streams
    ) -> Generator[Prediction, None, None]:
        """In order. With `map` as the `mapper`, the work stays on the caller's thread."""
        seen = mapper(self._see, photos)
        try:
            while batch := list(islice(seen, self._batch)):
                waiting = [s.features for _, s in batch if isinstance(s, Seen) and s.answer is None]
                late = self._late_answers(waiting)
                for path, outcome in batch:
                    yield self._prediction(path, outcome, late, top, exif)
        finally:
            if isinstance(seen, Generator):
                seen.close()  # Its threads must have stopped before the cache is closed.

    @cached_property
    def _head(self) -> "FileHead":
        from tellapart.models.file_head import FileHead  # As above.

        return FileHead(self._model_file(), holds_examples=self._metadata.holds_examples)

    def _see(self, photo: Sample | InMemory) -> tuple[str | None, Seen | str]:
        """Its path, and what was seen or why it is unreadable."""
        if not isinstance(photo, Sample):
            return None, self._run(photo)
        try:
            return photo.path, self._reuse.see(photo, self._run) if self._reuse else self._run(photo)
        except UnreadablePhotoError as error:
            return photo.path, error.reason

    def _run(self, photo: Sample | InMemory) -> Seen:
        decoded = decode_for(photo, self._metadata.framing) if isinstance(photo, Sample) else None
        pixels = np.asarray(decoded.image) if decoded else pixels_of(photo, self._metadata.framing)
        header = decoded.header if decoded else None
        del decoded  # Its pixels have been copied.
        outputs = dict(zip(self._outputs, self._session.run(self._outputs, {"image": pixels}), strict=True))
        answer = (outputs["probabilities"], int(outputs["status"])) if "status" in outputs else None
        return Seen(header=header, features=outputs.get("features", np.empty(0)), answer=answer)

    def _late_answers(self, features: list[Any]) -> Iterator[tuple[Any, int]]:
        if not features:
            return iter(())
        outputs = self._head.run(FeatureRows.of(np.concatenate(features)))
        return zip(outputs.probabilities, outputs.statuses.tolist(), strict=True)

    def _prediction(
        self, path: str | None, seen: Seen | str, late: Iterator[tuple[Any, int]], top: int, exif: bool
    ) -> Prediction:
        if isinstance(seen, str):
            return Prediction.unreadable(path, seen)
        probabilities, status = seen.answer or next(late)
        prediction = prediction_from(probabilities, status, self._metadata, path=path, top=top)
        if exif and seen.header:
            return replace(prediction, taken_at=seen.header.taken_at, camera=seen.header.camera)
        return prediction
