"""Who answers a job's photos: this process, or a Ray cluster. Both take them a window at a time."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

from tellapart.models.model import Model
from tellapart.models.running import Mapper, Runner
from tellapart.networks.cache import SpareCache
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

    def put_to(
        self, runner: Runner, samples: Sequence[Sample], mapper: Mapper = in_streams
    ) -> Generator[Prediction, None, None]:
        with closing(runner.predictions(samples, self.top, self.exif, mapper)) as predictions:
            for prediction in predictions:
                yield prediction if self.every_probability else replace(prediction, probabilities={})


@dataclass(frozen=True)
class Answerer:
    answers: Callable[[Sequence[Sample]], Generator[Prediction, None, None]]
    window: Callable[[], int]


@contextmanager
def answering_here(model: Model, question: Question, count: int, started_at: float) -> Iterator[Answerer]:
    with closing(SpareCache(started_at)) as cache:
        yield Answerer(partial(question.put_to, model.runner(count, cache)), lambda: _LOCAL_WINDOW)


@contextmanager
def answering_on_ray(model: Model, question: Question, count: int, address: str) -> Iterator[Answerer]:
    from tellapart.workflows.cluster.spreading import open_cluster

    def answers(samples: Sequence[Sample]) -> Generator[Prediction, None, None]:
        refused: dict[str, Prediction] = {}

        def readable(sample: Sample) -> bool:
            refused[sample.path] = model.answer(sample)
            return refused[sample.path].status != "unreadable"

        for result, sample in zip(cluster.map(samples, readable), samples, strict=True):
            if result is None:
                yield refused.pop(sample.path)
            else:
                yield replace(msgspec.msgpack.decode(result, type=Prediction), path=sample.path)

    with open_cluster(address, prepare_worker, model.file, msgspec.json.encode((question, count))) as cluster:
        yield Answerer(answers, lambda: cluster.window)


def prepare_worker(model_file: bytes, settings: bytes) -> Callable[[Sequence[Sample]], list[bytes | None]]:
    question, count = msgspec.json.decode(settings, type=tuple[Question, int])
    runner = Model(Path("model.onnx"), "cpu", file=model_file).runner(count)
    return lambda samples: [
        None if prediction.status == "unreadable" else msgspec.msgpack.encode(prediction)
        for prediction in question.put_to(runner, samples, map)
    ]
