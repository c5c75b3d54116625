"""`map` over photos on Ray Data: in order, and through the death of a worker."""

import hashlib
import logging
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from tellapart.errors import DataError, TellapartError
from tellapart.records.samples import Edges, Sample
from tellapart.records.text import printable
from tellapart.workflows.cluster.connecting import connected

Work: TypeAlias = Callable[[Sequence[Sample]], list[bytes | None]]
"""Each photo's result, or None if it cannot be read."""
Preparation: TypeAlias = Callable[[bytes, bytes], Work]
"""A function at the top of one of our modules, which each worker calls with a model file and settings."""

_PHOTOS_A_TASK = 32
_TASKS_A_CORE = 32
_MOST_PHOTOS_A_WINDOW = 250_000

_prepared: dict[str, Work] = {}  # In a worker, which keeps its model from one task to the next.


class _Photo(msgspec.Struct, array_like=True):
    file: bytes
    size: int | None
    row: int | None
    crop: Edges | None


class _Done(msgspec.Struct):
    start: int
    host: str
    results: list[bytes | None]


class Cluster:
    """Workers get the model through Ray, and read the photos at the paths that this machine has for them."""

    def __init__(self, prepare: Preparation, model_file: bytes, settings: bytes) -> None:
        import ray

        name = hashlib.sha256(model_file).hexdigest() + hashlib.sha256(settings).hexdigest()
        self._run = partial(_run_task, prepare, name, ray.put(model_file), settings, version("tellapart"))

    @property
    def cores(self) -> int:
        import ray

        return max(1, int(ray.cluster_resources().get("CPU", 0)))

    @property
    def window(self) -> int:
        """How many photos to hand over at once. Ray Data must be told of them all before it starts."""
        return min(self.cores * _TASKS_A_CORE * _PHOTOS_A_TASK, _MOST_PHOTOS_A_WINDOW)

    def map(self, samples: Sequence[Sample], readable: Callable[[Sample], bool]) -> Iterator[bytes | None]:
        """None for a photo that its worker could not read. If it is `readable` here, that is an error."""
        waiting: dict[int, _Done] = {}
        start = 0
        while start < len(samples):
            end = min(start + self.window, len(samples))
            for done in self._as_they_finish(samples, start, end):
                waiting[done.start] = done
                while ready := waiting.pop(start, None):
                    for result in ready.results:
                        if result is None and readable(samples[start]):
                            raise _out_of_sight(samples[start], ready.host)
                        start += 1
                        yield result
            if start != end:
                raise TellapartError("The Ray cluster lost some photos: run the command again to go on.")

    def _as_they_finish(self, samples: Sequence[Sample], start: int, end: int) -> Iterator[_Done]:
        import ray.data

        size = min(_PHOTOS_A_TASK, -(-(end - start) // self.cores))
        tasks = [
            {
                "start": at,
                "photos": msgspec.msgpack.encode(list(map(_packed, samples[at : min(at + size, end)]))),
            }
            for at in range(start, end, size)
        ]
        try:
            with _quietly():
                dataset = ray.data.from_items(tasks, override_num_blocks=len(tasks))
                dataset.context.enable_progress_bars = False
                dataset.context.issue_detectors_config.detectors = []
                # Tasks and not actors, so that workers stay loaded from one window to the next.
                results = dataset.map(self._run)
                for batch in results.iter_batches(
                    batch_size=None, batch_format="pyarrow", prefetch_batches=0
                ):
                    for row in batch.to_pylist():  # type: ignore[union-attr]
                        yield msgspec.msgpack.decode(row["done"], type=_Done)
        except ray.exceptions.RayError as error:
            reason = (str(getattr(error, "cause", error)).strip() or repr(error)).splitlines()[-1]
            raise TellapartError(
                f"The Ray cluster failed ({reason}): check that every node has this version of tellapart, "
                "then run the command again to go on."
            ) from error


@contextmanager
def open_cluster(address: str, prepare: Preparation, model_file: bytes, settings: bytes) -> Iterator[Cluster]:
    with connected(address):
        yield Cluster(prepare, model_file, settings)


def _run_task(
    prepare: Preparation, name: str, model: Any, settings: bytes, wanted: str, task: dict[str, Any]
) -> dict[str, bytes]:
    """In a worker."""
    import ray

    if name not in _prepared:
        if version("tellapart") != wanted:
            raise TellapartError(
                f"'{socket.gethostname()}' has tellapart {version('tellapart')}, not {wanted}"
            )
        _prepared.clear()
        _prepared[name] = prepare(ray.get(model), settings)
    photos = msgspec.msgpack.decode(task["photos"], type=list[_Photo])
    samples = [Sample(locator="", file=Path(os.fsdecode(p.file)), row=p.row, crop=p.crop) for p in photos]
    results = [
        result if _size(sample.file) == photo.size else None  # A worker may have another file at that path.
        for photo, sample, result in zip(photos, samples, _prepared[name](samples), strict=True)
    ]
    return {"done": msgspec.msgpack.encode(_Done(int(task["start"]), socket.gethostname(), results))}


def _packed(sample: Sample) -> _Photo:
    return _Photo(os.fsencode(sample.file.absolute()), _size(sample.file), sample.row, sample.crop)


def _size(file: Path) -> int | None:
    try:
        return file.stat().st_size
    except OSError:
        return None


def _out_of_sight(sample: Sample, host: str) -> DataError:
    return DataError(
        f"The Ray worker on '{host}' does not see '{printable(str(sample.file.absolute()))}' as this machine "
        "does: mount the photos at the same path on every node, then run the command again to go on."
    )


@contextmanager
def _quietly() -> Iterator[None]:
    """Ray Data narrates every step, and prints a failure's traceback before it raises."""
    logger = logging.getLogger("ray.data")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
