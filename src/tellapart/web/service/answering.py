"""From uploads to answers, by the same reader and the same functions as the commands."""

import threading
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TypeVar

import numpy as np
from PIL import Image
from starlette.requests import Request

from tellapart.errors import SettingError, UnreadablePhotoError
from tellapart.explaining.heatmaps import Explainer
from tellapart.explaining.overlays import overlay
from tellapart.models.model import Model
from tellapart.models.naming import column_of
from tellapart.pages.data_urls import jpeg_url
from tellapart.photos.encoding import encoded
from tellapart.records.predictions import Prediction
from tellapart.records.progress import no_progress
from tellapart.records.samples import Skipped
from tellapart.searching.searcher import Searcher
from tellapart.searching.windows import Asked
from tellapart.web.service import answers
from tellapart.web.service.streams import Streams
from tellapart.web.service.uploads import Upload
from tellapart.workflows.searching.hunting import Hunt

Result = TypeVar("Result")

_PASSES_AT_MOST = 2_000
_WINDOWS_AT_MOST = 1_000_000


class Answerer:
    def __init__(self, model: Model, limits: answers.Limits) -> None:
        self._model, self._streams = model, Streams(limits.megapixels)
        self._explainer: Explainer | None = None
        self._building = threading.Lock()
        metadata = model.metadata
        # Opening one takes longer than many a search, and clients tend to ask for the same.
        self._searcher = lru_cache(1)(partial(Searcher, lambda: model.file, metadata))
        self.described = answers.Described(
            model=metadata.model,
            sha256=model.sha256,
            task=metadata.task,
            classes=metadata.classes,
            thresholds=metadata.thresholds,
            framing=metadata.framing,
            weights=metadata.weights,
            limits=limits,
        )

    async def predict(self, request: Request, uploads: Sequence[Upload], top: int) -> answers.Predicted:
        def work(upload: Upload) -> Prediction:
            return self._model.answer(np.asarray(self._read(upload)), top=top, path=upload.name)

        results = await self._streams.map(work, uploads, request)
        _read_and_skipped(results)
        predictions = [
            Prediction.unreadable(r.path, r.reason) if isinstance(r, Skipped) else r for r in results
        ]
        return answers.Predicted(
            task=self._model.task,
            classes=self._model.classes,
            counts=Counter(prediction.status for prediction in predictions),
            predictions=predictions,
        )

    async def explain(
        self, request: Request, uploads: Sequence[Upload], label: str | None, drawn: bool
    ) -> answers.Explained:
        def work(upload: Upload) -> answers.ExplainedPhoto:
            if label is not None:
                column_of(label, self._model.classes, "The parameter 'label'")  # Not --class.
            image = self._read(upload)
            heatmap, prediction = self._explaining().explain(np.asarray(image), label, path=upload.name)
            picture = jpeg_url(encoded(overlay(image, heatmap), "JPEG", quality=85)) if drawn else None
            return answers.ExplainedPhoto(prediction=prediction, heatmap=heatmap, overlay=picture)

        photos, skipped = _read_and_skipped(await self._streams.map(work, uploads, request))
        return answers.Explained(photos=photos, skipped=skipped)

    async def search(
        self, request: Request, uploads: Sequence[Upload], asked: Asked, exact: bool, threshold: float | None
    ) -> answers.Searched:
        def work(upload: Upload) -> answers.SearchedPicture:
            return self._search(upload, self._searcher(exact=exact, threshold=threshold), asked)

        # A search uses every core by itself, and holds the picture at full size.
        results = await self._streams.map(work, uploads, request, large=True)
        pictures, skipped = _read_and_skipped(results)
        return answers.Searched(pictures=pictures, skipped=skipped)

    def _search(self, upload: Upload, searcher: Searcher, asked: Asked) -> answers.SearchedPicture:
        hunt, image = Hunt(searcher, asked, None, no_progress), self._read(upload, whole=True)
        hunt.add([image])
        (plan,) = hunt.planned().pictures
        passes = searcher.scanner.passes(image.size, plan.grids)
        if plan.windows > _WINDOWS_AT_MOST or passes > _PASSES_AT_MOST:
            raise SettingError(
                f"'{upload.name}' would take {plan.windows:,} windows and {passes:,} passes of the network, "
                f"and this service allows {_WINDOWS_AT_MOST:,} and {_PASSES_AT_MOST:,}: give a larger window "
                "or stride, or use `tellapart search`."
            )
        search = hunt.run()
        (picture,) = search.pictures
        return answers.SearchedPicture(
            path=upload.name,
            width_px=picture.width_px,
            height_px=picture.height_px,
            windows=picture.windows,
            counts=picture.counts,
            found=picture.found,
            notes=search.notes,
        )

    def _read(self, upload: Upload, *, whole: bool = False) -> Image.Image:
        recipe = self._model.metadata.framing
        side_px = None if whole else recipe.decode_side_px
        return upload.read(min_side_px=side_px, white_level=recipe.white_level)

    def _explaining(self) -> Explainer:
        """Built on first use, since it holds a second copy of the network."""
        with self._building:
            self._explainer = self._explainer or Explainer(self._model)
            return self._explainer


def _read_and_skipped(results: Sequence[Result | Skipped]) -> tuple[list[Result], list[Skipped]]:
    """Raises the first upload's reason if none could be read."""
    skipped = [result for result in results if isinstance(result, Skipped)]
    if len(skipped) == len(results):
        raise UnreadablePhotoError(skipped[0].path, skipped[0].reason)
    return [result for result in results if not isinstance(result, Skipped)], skipped
