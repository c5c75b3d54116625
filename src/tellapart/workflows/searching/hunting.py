"""Searching many pictures, with every core busy."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from PIL import Image
from threadpoolctl import threadpool_limits

from tellapart.errors import SettingError, UnreadablePhotoError
from tellapart.models.inputs import InMemory
from tellapart.networks.runtime import in_streams
from tellapart.photos.reading import decode, from_memory, upright_size
from tellapart.records.progress import Progress
from tellapart.records.samples import Sample, Skipped
from tellapart.records.search import PictureSearch, Search, WindowGrid
from tellapart.searching.advice import plan_notes
from tellapart.searching.boxes import Size
from tellapart.searching.scanning import Item, Result, Spread
from tellapart.searching.searcher import Searcher, Sweep, planned
from tellapart.searching.windows import Asked
from tellapart.workflows.searching.annotating import Annotator
from tellapart.workflows.settings import PathLike

_MOST_RAW_WINDOWS = 2_000_000
_FEW_PASSES, _FEW_PIXELS = 32, 25_000_000


@dataclass(frozen=True)
class _Job:
    source: Sample | Image.Image
    size: Size
    grids: tuple[WindowGrid, ...]
    passes: int

    @property
    def path(self) -> str | None:
        return self.source.path if isinstance(self.source, Sample) else None

    @property
    def is_small(self) -> bool:
        return self.passes <= _FEW_PASSES and self.size[0] * self.size[1] <= _FEW_PIXELS


class Hunt:
    """A search of some pictures. All are planned, from their headers, before any is searched."""

    def __init__(
        self, searcher: Searcher, asked: Asked, white_level: float | None, progress: Progress
    ) -> None:
        self._searcher, self._asked, self._white_level, self._progress = (
            searcher,
            asked,
            white_level,
            progress,
        )
        self._jobs: list[_Job] = []
        self._skipped: list[Skipped] = []
        self._done = 0

    def add(self, pictures: Iterable[Sample | InMemory]) -> None:
        for item in pictures:
            source = item if isinstance(item, Sample) else from_memory(item, white_level=self._white_level)
            try:
                size = upright_size(source) if isinstance(source, Sample) else source.size
            except UnreadablePhotoError as error:
                self._skipped.append(Skipped(path=error.path, reason=error.reason))
                continue
            grids = self._plan(source, size)
            self._jobs.append(_Job(source, size, grids, self._searcher.scanner.passes(size, grids)))
            self._progress("Planning", len(self._jobs), None)

    def planned(self) -> Search:
        return self.result([planned(job.path, job.size, job.grids) for job in self._jobs])

    def run(self, *, raw: bool = False, annotate: PathLike | None = None) -> Search:
        if raw and (windows := self.planned().windows) > _MOST_RAW_WINDOWS:
            raise SettingError(
                f"--raw would list {windows:,} windows, over its limit of {_MOST_RAW_WINDOWS:,}: give fewer "
                "pictures at a time, or a longer --stride."
            )
        annotator = (
            None if annotate is None else Annotator(Path(annotate), [job.source for job in self._jobs])
        )
        sweeps = self.sweeps(keep_scores=raw, annotator=annotator)
        return self.result([self._searcher.record(path, sweep, raw=raw) for path, sweep in sweeps])

    def sweeps(
        self, *, keep_scores: bool = False, annotator: Annotator | None = None
    ) -> Iterator[tuple[str | None, Sweep]]:
        """In order. Small pictures take a core each, and a large one takes them all."""
        total, searcher = sum(job.passes for job in self._jobs), self._searcher

        def one(job: _Job, spread: Spread = map) -> tuple[_Job, Sweep | UnreadablePhotoError]:
            try:
                picture = self._read(job.source)
            except UnreadablePhotoError as error:
                return job, UnreadablePhotoError(error.path, error.reason)
            grids = job.grids if picture.size == job.size else self._plan(job.source, picture.size)
            sweep = searcher.sweep(picture, grids, spread, keep_scores=keep_scores or bool(annotator))
            if annotator:
                annotator.write(job.source, picture, sweep, searcher)
            return job, sweep

        def on_all_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
            for result in in_streams(work, items):
                self._done += 1
                self._progress("Searching", min(self._done, total), total)
                yield result

        if self._jobs:
            searcher.scanner.start()
        with threadpool_limits(1):  # The cores are busy already.
            for together, jobs in groupby(self._jobs, lambda job: job.is_small and len(self._jobs) > 1):
                for job, outcome in (
                    in_streams(one, jobs) if together else (one(j, on_all_cores) for j in jobs)
                ):
                    self._done += job.passes * together
                    self._progress("Searching", min(self._done, total), total)
                    if isinstance(outcome, Sweep):
                        yield job.path, outcome
                    else:
                        self._skipped.append(Skipped(path=outcome.path, reason=outcome.reason))

    def result(self, pictures: Sequence[PictureSearch]) -> Search:
        searcher = self._searcher
        return Search(
            pictures=tuple(pictures),
            classes=searcher.classes,
            thresholds=dict(zip(searcher.classes, searcher.thresholds.tolist(), strict=True)),
            exact=searcher.exact,
            skipped=tuple(self._skipped),
            notes=plan_notes(pictures, searcher, self._asked),
        )

    def _plan(self, source: Sample | Image.Image, size: Size) -> tuple[WindowGrid, ...]:
        name = f"'{source.path}'" if isinstance(source, Sample) else "the picture"
        return self._searcher.plan(size, self._asked, name)

    def _read(self, source: Sample | Image.Image) -> Image.Image:
        if isinstance(source, Sample):
            return decode(source, min_side_px=None, white_level=self._white_level).image
        return source
