"""Who answers a job's photos: this process, or a Ray cluster. Both take them a window at a time."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

from tellapart.models.model import Model
from tellapart.models.reusing import Reuse
from tellapart.networks.runtime import in_streams
from tellapart.records.predictions import Prediction
from tellapart.records.samples import Sample

_LOCAL_WINDOW = 1024


@dataclass(frozen=True, kw_only=True)
class Question:
    """What is wanted of each photo."""

    top: int
    exif: bool
    every_probability: bool
    """With 1,000 classes they are most of an answer, so they are left out unless they will be shown."""

    def put_to(self, model: Model, sample: Sample, reuse: Reuse | None = None) -> Prediction:
        prediction = model.answer(sample, top=self.top, exif=self.exif, reuse=reuse)
        return prediction if self.every_probability else replace(prediction, probabilities={})


@dataclass(frozen=True)
class Answerer:
    answers: Callable[[Sequence[Sample]], Generator[Prediction, None, None]]
    window: Callable[[], int]


@contextmanager
def answering_here(model: Model, question: Question, count: int, started_at: float) -> Iterator[Answerer]:
    def answers(samples: Sequence[Sample]) -> Generator[Prediction, None, None]:
        yield from in_streams(partial(question.put_to, model, reuse=reuse), samples)

    with model.reusing(count, started_at) as reuse:
        yield Answerer(answers, lambda: _LOCAL_WINDOW)


@contextmanager
def answering_on_ray(model: Model, question: Question, address: str) -> Iterator[Answerer]:
    from tellapart.workflows.cluster.spreading import open_cluster

    def answers(samples: Sequence[Sample]) -> Generator[Prediction, None, None]:
        refused: dict[str, Prediction] = {}

        def readable(sample: Sample) -> bool:
            refused[sample.path] = question.put_to(model, sample)
            return refused[sample.path].status != "unreadable"

        for result, sample in zip(cluster.map(samples, readable), samples, strict=True):
            if result is None:
                yield refused.pop(sample.path)
            else:
                yield replace(msgspec.msgpack.decode(result, type=Prediction), path=sample.path)

    with open_cluster(address, prepare_worker, model.file, msgspec.json.encode(question)) as cluster:
        yield Answerer(answers, lambda: cluster.window)


def prepare_worker(model_file: bytes, settings: bytes) -> Callable[[Sample], bytes | None]:
    model, question = Model(Path("model.onnx"), model_file), msgspec.json.decode(settings, type=Question)

    def work(sample: Sample) -> bytes | None:
        prediction = question.put_to(model, sample)
        return None if prediction.status == "unreadable" else msgspec.msgpack.encode(prediction)

    return work
