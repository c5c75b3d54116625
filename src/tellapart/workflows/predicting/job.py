"""One run of `predict` over photos in files: list, answer what the journal lacks, write and sort."""

import time
from collections import Counter
from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tellapart.errors import DataError, SettingError
from tellapart.models.answering import labels_kept
from tellapart.models.inputs import Listed, Photos
from tellapart.models.model import Model
from tellapart.photos.reading import READER_VERSION
from tellapart.records.jobs import Job
from tellapart.records.predictions import Prediction, Status
from tellapart.records.progress import Progress
from tellapart.records.samples import Sample
from tellapart.records.text import printable
from tellapart.workflows.cluster.addresses import address_of
from tellapart.workflows.outputs import check_output
from tellapart.workflows.predicting import tables
from tellapart.workflows.predicting.answerers import Answerer, Question, answering_here, answering_on_ray
from tellapart.workflows.predicting.journal import Entry, Journal, open_journal
from tellapart.workflows.predicting.sorting import PROGRESS_FOLDER, Sorter

_UNREADABLE_NAMED = 10
_ANOTHER_JOB = "An unfinished job here had another model or other options, so none of its answers were used."


@dataclass(frozen=True, kw_only=True)
class Request:
    top: int | None = None
    exif: bool = False
    csv: Path | None = None
    jsonl: Path | None = None
    sort_into: Path | None = None
    link: bool = False
    ray: bool | str | None = None

    def __post_init__(self) -> None:
        labels_kept(self.top)
        address_of(self.ray)
        if self.csv and self.jsonl:
            raise SettingError("Give --csv or --jsonl, not both: they hold the same rows.")
        if self.link and not self.sort_into:
            raise SettingError("--link is for --sort-into: give that a folder.")
        if self.table and self.sort_into and self.sort_into.resolve().is_relative_to(self.table.resolve()):
            raise SettingError(f"'{self.table}' cannot be both the table and a folder: give two names.")

    @property
    def table(self) -> Path | None:
        return self.csv or self.jsonl


def run_job(
    model: Model, photos: Photos, request: Request, progress: Progress, each: tables.Writer | None = None
) -> Job:
    """`each` is given every prediction, in order."""
    listed = Listed(photos, progress, request.sort_into)
    paths = _paths_in(listed)
    if request.table and request.table != tables.STDOUT:
        check_output(request.table, model.path, *paths)
    sorter = request.sort_into and Sorter(request.sort_into, paths, model.metadata, link=request.link)
    question = Question(
        top=labels_kept(request.top), exif=request.exif, every_probability=bool(each) or model.task == "tags"
    )
    counts: Counter[Status] = Counter()
    resumed, unreadable = 0, list[Prediction]()
    with ExitStack() as stack:
        if sorter:
            stack.enter_context(sorter.opened())
        journal = _journal(stack, model, question, request)
        answerer = _answerer(stack, model, question, request, journal, listed.count)
        write = _writer(stack, model, request, journal)
        for entry, prediction in stack.enter_context(closing(_answered(listed, answerer, journal))):
            if sorter:
                sorter.place(entry.sample, prediction)
            for receive in filter(None, (write, each)):
                receive(prediction)
            counts[prediction.status] += 1
            resumed += entry.saved is not None
            if prediction.reason and len(unreadable) < _UNREADABLE_NAMED:
                unreadable.append(prediction)
            progress("Predicting", counts.total(), max(listed.count, counts.total()))
        listed.check_folders()
    notes = [_ANOTHER_JOB] if journal and journal.holds_another_job and not resumed else []
    return Job(
        counts=dict(counts.most_common()),
        resumed=resumed,
        unreadable=tuple(unreadable),
        table=printable(str(request.table)) if request.table else None,
        sorted_into=printable(str(request.sort_into)) if request.sort_into else None,
        notes=(*notes, *(sorter.notes if sorter else ())),
    )


def _paths_in(listed: Listed) -> list[Path]:
    if not all(isinstance(item, Path | Sample) for item in listed.given):
        raise DataError("A job reads its photos from files: save these pictures, or use `Model.predict`.")
    return [
        item.file if isinstance(item, Sample) else item
        for item in listed.given
        if isinstance(item, Path | Sample)
    ]


def _journal(stack: ExitStack, model: Model, question: Question, request: Request) -> Journal | None:
    if request.table and not tables.is_stream(request.table):
        folder = tables.progress_folder(request.table)
    elif request.sort_into:
        folder = request.sort_into / PROGRESS_FOLDER
    else:
        return None
    settings = (model.sha256, READER_VERSION, question, request.top)
    return stack.enter_context(open_journal(folder, settings))


def _answerer(
    stack: ExitStack, model: Model, question: Question, request: Request, journal: Journal | None, count: int
) -> Answerer:
    if address := address_of(request.ray):
        return stack.enter_context(answering_on_ray(model, question, count, address))
    # To the cache, a job that goes on is the same job, whose earlier features it must not push out.
    started_at = (journal and journal.noted("started_at")) or time.time()
    if journal:
        journal.note("started_at", started_at)
    return stack.enter_context(answering_here(model, question, count, started_at))


def _writer(
    stack: ExitStack, model: Model, request: Request, journal: Journal | None
) -> tables.Writer | None:
    if not request.table:
        return None
    layout = tables.Layout("csv" if request.csv else "jsonl", model.columns(request.top, request.exif))
    if journal and not tables.is_stream(request.table):
        return stack.enter_context(tables.open_table(request.table, layout, journal))
    return stack.enter_context(tables.open_stream(request.table, layout))


def _answered(
    listed: Listed, answerer: Answerer, journal: Journal | None
) -> Generator[tuple[Entry, Prediction], None, None]:
    samples = (item for item in listed if isinstance(item, Sample))
    entries = (journal.look_up(sample) if journal else Entry(sample, None, None) for sample in samples)
    while window := list(islice(entries, answerer.window())):
        with closing(answerer.answers([entry.sample for entry in window if entry.saved is None])) as answers:
            for entry in window:
                if entry.saved is not None:
                    yield entry, entry.prediction()
                    continue
                prediction = next(answers)
                if prediction.reason:
                    listed.check_folders(a_photo_failed=True)
                if journal:
                    journal.add(entry, prediction)
                yield entry, prediction
            next(answers, None)  # Lets it end by itself, which on Ray is quicker than being stopped.
