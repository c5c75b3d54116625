"""`predict`: answers in memory, or a job that writes them as they come and can be killed."""

import os
from pathlib import Path
from typing import TypeAlias, TypedDict, Unpack, overload

from tellapart.models.inputs import Photos
from tellapart.models.model import Model
from tellapart.networks.runtime import check_device, check_device_name
from tellapart.project.layout import model_file_of, ready_made_name
from tellapart.records.experiments import Device
from tellapart.records.jobs import Job
from tellapart.records.predictions import Prediction, Predictions
from tellapart.records.progress import Progress, no_progress
from tellapart.workflows.loading import as_model
from tellapart.workflows.predicting.job import Request, run_job

PathLike: TypeAlias = str | os.PathLike[str]


class _Common(TypedDict, total=False):
    top: int | None
    exif: bool
    device: Device
    ray: bool | str | None
    progress: Progress


@overload
def predict(model: PathLike | Model, photos: Photos, **options: Unpack[_Common]) -> Predictions: ...
@overload
def predict(
    model: PathLike | Model,
    photos: Photos,
    *,
    csv: PathLike | None = None,
    jsonl: PathLike | None = None,
    sort_into: PathLike | None = None,
    link: bool = False,
    **options: Unpack[_Common],
) -> Job | Predictions: ...
def predict(
    model: PathLike | Model,
    photos: Photos,
    *,
    top: int | None = None,
    exif: bool = False,
    csv: PathLike | None = None,
    jsonl: PathLike | None = None,
    sort_into: PathLike | None = None,
    link: bool = False,
    device: Device = "auto",
    ray: bool | str | None = None,
    progress: Progress = no_progress,
) -> Job | Predictions:
    """`load(model).predict(photos)`, with the options of `tellapart predict`.

    With `csv`, `jsonl` or `sort_into`, no answer is kept and the result is a `Job`. The same call
    after a kill goes on where that one stopped. `ray` is an address, or True to start a local Ray.
    """
    csv, jsonl, sort_into = (None if path is None else Path(path) for path in (csv, jsonl, sort_into))
    request = Request(top=top, exif=exif, csv=csv, jsonl=jsonl, sort_into=sort_into, link=link, ray=ray)
    loaded = load_on(model, device)
    if request.table or sort_into:
        return run_job(loaded, photos, request, progress)
    if not ray:
        return loaded.predict(photos, top=top, exif=exif, progress=progress)
    kept: list[Prediction] = []
    run_job(loaded, photos, request, progress, kept.append)
    return Predictions(kept, loaded.columns(top, exif))


def load_on(model: PathLike | Model, device: Device) -> Model:
    check_device_name(device)
    check_device(device)
    if not isinstance(model, Model) and not ready_made_name(Path(model)):
        return Model(model_file_of(Path(model)), device)
    loaded = as_model(model)
    return loaded if device == "auto" else Model(loaded.path, device, file=loaded.file)
