"""One open studio: its project, its photos in memory, and its slow work."""

import gc
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from tellapart.errors import DataError, ProjectError, TellapartError
from tellapart.networks.cache import Cache
from tellapart.photos.walking import is_project
from tellapart.project.folder import check_out_folder, open_project, reading_beside
from tellapart.project.layout import REPORT
from tellapart.project.ledger import Asked, Labels
from tellapart.records.progress import Progress, no_progress
from tellapart.records.runs import Settings
from tellapart.records.text import printable
from tellapart.wording import counted
from tellapart.workflows import opening
from tellapart.workflows.inheriting import current_choices
from tellapart.workflows.reporting import rewrite_report
from tellapart.workflows.studio import deciding
from tellapart.workflows.studio.batches import batch_numbered
from tellapart.workflows.studio.catalogue import Catalogue
from tellapart.workflows.studio.desk import Desk
from tellapart.workflows.studio.intake import Offer, Wishes, take_stock, task_of
from tellapart.workflows.studio.jobs import Jobs
from tellapart.workflows.studio.lists import open_counts
from tellapart.workflows.studio.pictures import Pictures
from tellapart.workflows.studio.retraining import model_view, obstacle, retrain, write_report
from tellapart.workflows.studio.sorting import sort_batch
from tellapart.workflows.studio.standing import Standing
from tellapart.workflows.studio.views import ClassView, ModelView, State, Summary
from tellapart.workflows.workbench import Workbench

_MANY_PHOTOS = 10_000
_HEAD_START_S = 0.8


class Studio:
    """Starts reading the photos at once. Only its jobs take the project's lock, each while it runs.

    `warn` is told why a job failed, for whoever is not looking at the page.
    """

    def __init__(
        self,
        folder: Path,
        offer: Offer | None = None,
        wishes: Wishes | None = None,
        warn: Callable[[str], None] = lambda sentence: None,
    ) -> None:
        self.folder, self._wishes = folder.absolute(), wishes or Wishes()
        _check_start(folder, offer)
        _check_wishes(folder, self._wishes)
        self._resources = ExitStack()
        self.pictures = Pictures(self.folder, self._resources.enter_context(Cache()))
        self.desk, self.jobs = Desk(self.folder), Jobs(warn)
        self._resources.callback(self.desk.close)
        self._bench: Workbench | None = None
        self._stocked_at: tuple[int, int] | None = None
        self._summary: tuple[Standing, Summary] | None = None
        self._result_read = threading.Event()
        self.add(offer)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.jobs.cancel()
        self.jobs.wait()
        self._resources.close()

    def state(self) -> State:
        job = self.jobs.latest  # First, so that whatever a finished job did is in the summary.
        if self.desk.catalogue is None:
            return State(revision=0, job=job, summary=None)
        with self.desk.reading() as (project, standing):
            if self._summary is None or self._summary[0] is not standing:
                self._summary = standing, _summary(self.folder, standing, self.desk.last_step())
            state = State(revision=self.desk.revision, job=job, summary=self._summary[1])
            now = project.database.last_number(), len(standing.history.batches)
        if now != self._stocked_at and job and not job.running:  # Another process has been at work.
            self._stocked_at = now
            with suppress(ProjectError):
                self._start("refresh", self._take_stock)
        return state

    def decide(self, action: deciding.Action, photos: Mapping[str, Labels], asked: Asked = "hand") -> None:
        self.desk.write(lambda step, standing: deciding.decide(step, standing, action, photos, asked))

    def add_class(self, name: str) -> None:
        self.desk.write(lambda step, standing: deciding.add_class(step, standing, name))

    def rename_class(self, old: str, new: str) -> None:
        if self.jobs.busy and self.jobs.latest and self.jobs.latest.kind == "train":
            raise ProjectError("A model is learning these names: rename when it has finished.")
        self.desk.write(lambda step, standing: deciding.rename_class(step, standing, old, new))

    def add(self, offer: Offer | None) -> None:
        """Looks through every folder again, and takes in `offer`. Any model then sorts the new photos."""

        def work(bench: Workbench) -> None:
            project, known = bench.project, len(bench.project.ledger.batches())
            try:
                catalogue = self._take_stock(bench, offer and Offer(offer.path.resolve(), offer.labelled))
            except TellapartError:
                if offer and self.desk.catalogue is None:  # The project opens all the same.
                    self._take_stock(bench)
                raise
            if catalogue.holdings.source and not project.database.last_number():
                self._retrain(bench)  # This gives a labelled set its sides and its findings.
            for batch in project.ledger.batches()[known:] if project.chosen_number() else ():
                sort_batch(project, catalogue, batch.number, bench.progress)
            bench.progress("Finding copies and groups", 0, None)  # Now, so that no retrain waits for it.
            standing = self.desk.standing()
            standing.catalogue.to_train_on(int(standing.labelled.sum()))

        self._start("read", work)

    def sort(self, number: int) -> None:
        batch_numbered(self.desk.standing(), number)
        self._start(
            "sort", lambda bench: sort_batch(bench.project, self._take_stock(bench), number, bench.progress)
        )

    def retrain(self) -> None:
        if reason := obstacle(self.desk.standing()):
            raise DataError(reason)
        self._start("train", self._retrain)

    def open_test(self) -> None:
        self.jobs.start("test", lambda progress: opening.test(self.folder, progress=progress))

    def model(self) -> ModelView:
        """On a connection of its own, since comparing two large runs must not hold up a decision."""
        standing = self.desk.standing()
        with reading_beside(self.folder) as project:
            view = model_view(project, standing)
        self._result_read.set()
        return view

    def report(self) -> bytes:
        """Waits for one that is being written."""
        with suppress(FileNotFoundError):
            return (self.folder / REPORT).read_bytes()
        with open_project(self.folder, no_progress) as project, Cache() as cache:
            if (number := project.chosen_number()) is None:
                raise ProjectError("There is no report yet: train a model first.")
            if not (self.folder / REPORT).exists():
                rewrite_report(project, number, cache)
            return (self.folder / REPORT).read_bytes()

    def _start(self, kind: str, work: Callable[[Workbench], object]) -> None:
        def locked(progress: Progress) -> None:
            with open_project(self.folder, progress) as project, Cache() as cache:
                # One bench for every job, since it keeps the network that each model file is built from.
                self._bench = bench = self._bench or Workbench(project, cache, progress)
                bench.project, bench.cache = project, cache
                bench.begin(progress)
                work(bench)

        self.jobs.start(kind, locked)

    def _take_stock(self, bench: Workbench, offer: Offer | None = None) -> Catalogue:
        before = self.desk.catalogue
        self.desk.catalogue = catalogue = take_stock(bench, self._wishes, offer, before)
        self._stocked_at = bench.project.database.last_number(), len(bench.project.ledger.batches())
        if catalogue is not before and len(catalogue.photos) > _MANY_PHOTOS:
            gc.freeze()  # Or the collector walks all their records now and then, in the middle of a request.
        return catalogue

    def _retrain(self, bench: Workbench) -> None:
        recorded = retrain(bench, self._take_stock(bench), self._wishes)
        bench.progress("Writing the report", 0, None)
        self._result_read.clear()
        self._result_read.wait(_HEAD_START_S)  # The report takes every core, and the page wants the score.
        write_report(bench, recorded)
        self._take_stock(bench)  # The run may have given new photos their sides.


def _check_start(folder: Path, offer: Offer | None) -> None:
    if offer and not offer.path.exists():
        raise DataError(f"There is no folder or file '{offer.path}': check the path.")
    try:
        check_out_folder(folder)
    except ProjectError:
        raise ProjectError(
            f"'{folder}' holds something other than a project: name a new or empty folder for the project, "
            "and give the photos with --photos."
        ) from None


def _check_wishes(folder: Path, wishes: Wishes) -> None:
    """Those that need no photo are refused before there is a page to go to."""
    if not is_project(folder):
        wishes.settled(Settings())
        return
    with reading_beside(folder) as project:
        wishes.settled(current_choices(project)[0])
        wishes.check_task(task_of(project, None, wishes))


def _summary(folder: Path, standing: Standing, undo: str | None) -> Summary:
    catalogue, run = standing.catalogue, standing.history.run
    sizes = standing.truth[standing.shown].sum(0).tolist()
    return Summary(
        name=printable(folder.resolve().name),
        task=catalogue.task,
        photos=len(catalogue.photos),
        classes=[
            ClassView(name=name, photos=size) for name, size in zip(standing.classes, sizes, strict=True)
        ],
        counts=open_counts(standing) | {"batches": len(standing.history.batches)},
        run=run.number if run else None,
        undo=undo,
        notices=(*catalogue.notices, *_waiting_notice(int(standing.waiting.sum()))),
    )


def _waiting_notice(photos: int) -> list[str]:
    if not photos:
        return []
    return [f"Not shown until a run has settled which are sealed: {counted(photos, 'labelled photo')}."]
