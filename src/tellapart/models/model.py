"""A model file, loaded and ready to answer."""

import hashlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from tellapart.errors import ModelError
from tellapart.models.answering import TOP_SHOWN, labels_kept
from tellapart.models.inputs import InMemory, Listed, Photos, each_photo, pixels_of
from tellapart.models.metadata import read_metadata
from tellapart.models.running import Runner
from tellapart.networks.cache import SpareCache
from tellapart.networks.runtime import Session, open_session
from tellapart.records.experiments import Device
from tellapart.records.predictions import Prediction, PredictionColumns, Predictions
from tellapart.records.progress import Progress, no_progress
from tellapart.records.samples import Sample, Task

# Protobuf merges messages that are joined. This is `graph { output { name: "features" } }`, which lets one
# session give both an answer and the features to cache, without the time that importing onnx takes. It goes
# before the file, where it cannot stand in for an end that was cut off.
_FEATURES_TOO = b"\x3a\x0c\x62\x0a\x0a\x08features"
_FIRST_BYTE = b"\x08"  # An ONNX file starts with its IR version, which is field 1.


class Model:
    """Runs the file itself, so its answers are the ones that any ONNX runtime gives. Threads can share it."""

    def __init__(self, path: Path, device: Device = "auto", *, file: bytes | None = None) -> None:
        """With `file`, the path only names it."""
        self.path, self._device = path, device
        # The session keeps whatever bytes it is given, so these are no second copy.
        self._opened = _FEATURES_TOO + (path.read_bytes() if file is None else file)
        try:
            with ThreadPoolExecutor(1) as meanwhile:  # Opening leaves a core idle.
                digest = meanwhile.submit(hashlib.sha256, memoryview(self._opened)[len(_FEATURES_TOO) :])
                self._session = self._open(device)
        except Exception as error:  # ONNX Runtime's errors share no base class.
            if self.file and not self.file.startswith(_FIRST_BYTE):
                raise ModelError(
                    f"'{path}' is not a model file: give a project folder or its model.onnx."
                ) from error
            raise ModelError(f"'{path}' is cut off or damaged: copy it afresh, or train again.") from error
        self.sha256 = digest.result().hexdigest()
        """Of `file`."""
        self.metadata = read_metadata(self._session.get_modelmeta().custom_metadata_map, path)
        shapes = {output.name: output.shape for output in self._session.get_outputs()}
        if shapes.get("probabilities") != [len(self.classes)] or "status" not in shapes:
            raise ModelError(
                f"The outputs of '{path}' do not match its classes: copy it afresh, or train again."
            )

    def __repr__(self) -> str:
        return f"Model({str(self.path)!r}, {len(self.classes)} {self.task})"

    @property
    def classes(self) -> tuple[str, ...]:
        return self.metadata.classes

    @property
    def task(self) -> Task:
        return self.metadata.task

    @property
    def file(self) -> bytes:
        """A copy of the bytes that were loaded, though a retrain may have replaced the file since."""
        return self._opened.removeprefix(_FEATURES_TOO)

    def predict(
        self, photos: Photos, *, top: int | None = None, exif: bool = False, progress: Progress = no_progress
    ) -> Predictions:
        """Answers for paths, folders, Pillow images or RGB arrays: one of them, or many.

        A file that cannot be read gets the status `unreadable`. Each prediction keeps its `top`
        labels, five by default; the rows have columns for them only if `top` is given. `exif` adds
        each file's time and camera.
        """
        predictions = list(self.stream(photos, top=top, exif=exif, progress=progress))
        return Predictions(predictions, self.columns(top, exif))

    def stream(
        self, photos: Photos, *, top: int | None = None, exif: bool = False, progress: Progress = no_progress
    ) -> Iterator[Prediction]:
        """As `predict`, but each answer is given as it comes and none is kept."""
        top = labels_kept(top)
        if isinstance(photos, Iterator):
            # It may be endless, and may reuse or close a picture once it is asked for the next.
            copied = (
                item if isinstance(item, Sample) else pixels_of(item, self.metadata.framing)
                for item in each_photo(photos, progress)
            )
            return self._answers(copied, None, top, exif, progress)
        listed = Listed(photos, progress)
        return self._answers(listed, listed.count, top, exif, progress)

    def answer(
        self, photo: Sample | InMemory, *, top: int = TOP_SHOWN, path: str | None = None
    ) -> Prediction:
        """One photo, on the caller's thread. `path` names it."""
        (prediction,) = self.runner(1).predictions([photo], top, exif=False, mapper=map)
        return prediction if path is None else replace(prediction, path=path)

    def runner(self, count: int, cache: SpareCache | None = None) -> Runner:
        """For a job of `count` photos."""
        return Runner(self._session, lambda: self.file, self.metadata, self._device, count, cache)

    def columns(self, top: int | None = None, exif: bool = False) -> PredictionColumns:
        return PredictionColumns(task=self.task, classes=self.classes, top=top or 1, exif=exif)

    def _open(self, device: Device) -> Session:
        with suppress(Exception):  # Not every model has features.
            return open_session(self._opened, device)
        self._opened = self.file
        return open_session(self._opened, device)

    def _answers(
        self, items: Iterable[Sample | InMemory], total: int | None, top: int, exif: bool, progress: Progress
    ) -> Iterator[Prediction]:
        with closing(SpareCache()) as cache:
            runner = self.runner(total or 0, cache if isinstance(items, Listed) and items.files else None)
            with closing(runner.predictions(items, top, exif)) as predictions:
                for done, prediction in enumerate(predictions, 1):
                    progress("Predicting", done, total and max(total, done))
                    yield prediction
