"""A model file, loaded and ready to answer."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tellapart.errors import ModelError, SettingError, UnreadablePhotoError
from tellapart.models.answering import TOP_SHOWN, prediction_from
from tellapart.models.inputs import InMemory, Photos, each_photo, pixels_of
from tellapart.models.metadata import read_metadata
from tellapart.networks.runtime import in_streams, open_session
from tellapart.records.experiments import Device
from tellapart.records.predictions import Prediction, PredictionColumns, Predictions
from tellapart.records.progress import Progress, no_progress
from tellapart.records.samples import Sample, Task


class Model:
    """Runs the file itself, so its answers are the ones that any ONNX runtime gives. Threads can share it."""

    def __init__(self, path: Path, device: Device = "auto") -> None:
        self.path = path
        try:
            self._session = open_session(path, device)
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise ModelError(
                f"'{path}' is cut off, damaged or not a model file: copy it afresh, or train again."
            ) from error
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
        """The model file's bytes, for cutting at its named tensors."""
        return self.path.read_bytes()

    def predict(
        self, photos: Photos, *, top: int | None = None, progress: Progress = no_progress
    ) -> Predictions:
        """Answers for paths, folders, Pillow images or RGB arrays: one of them, or many.

        A file that cannot be read gets the status `unreadable`. Each prediction keeps its `top`
        labels, five by default; the rows have columns for them only if `top` is given.
        """
        return Predictions(list(self.stream(photos, top=top, progress=progress)), self.columns(top))

    def stream(
        self, photos: Photos, *, top: int | None = None, progress: Progress = no_progress
    ) -> Iterator[Prediction]:
        """As `predict`, but each answer is given as it comes and none is kept."""
        if top is not None and top < 1:
            raise SettingError(f"--top is {top}: give 1 or more.")
        listed = each_photo(photos, progress)
        if isinstance(photos, Iterator):
            # It may be endless, and may reuse or close a picture once it is asked for the next.
            copied = (
                item if isinstance(item, Sample) else pixels_of(item, self.metadata.framing)
                for item in listed
            )
            return self._answers(copied, None, top or TOP_SHOWN, progress)
        items = list(listed)  # A mistyped path is then reported before any answer.
        return self._answers(items, len(items), top or TOP_SHOWN, progress)

    def columns(self, top: int | None = None) -> PredictionColumns:
        return PredictionColumns(task=self.task, classes=self.classes, top=top or 1)

    def _answers(
        self, items: Iterable[Sample | InMemory], total: int | None, top: int, progress: Progress
    ) -> Iterator[Prediction]:
        for done, prediction in enumerate(in_streams(lambda item: self._answer(item, top), items), 1):
            progress("Predicting", done, total)
            yield prediction

    def _answer(self, item: Sample | InMemory, top: int) -> Prediction:
        path = item.path if isinstance(item, Sample) else None
        try:
            pixels = pixels_of(item, self.metadata.framing)
        except UnreadablePhotoError as error:
            return Prediction(
                path=path, label=None, probability=None, status="unreadable", reason=error.reason
            )
        probabilities, status = self._session.run(["probabilities", "status"], {"image": pixels})
        return prediction_from(probabilities, int(status), self.metadata, path=path, top=top)
