"""A foreign classifier as a model file: our frame, its preprocessing, the network, our decision."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from tellapart.errors import ModelError, SettingError
from tellapart.learning.calibration import probabilities_of
from tellapart.networks.foreign import at_our_opset, one_line, unconvertible
from tellapart.networks.graph import FLOAT, UINT8, Graph, cut
from tellapart.networks.normalising import add_normalising
from tellapart.networks.runtime import open_session
from tellapart.networks.signature import Signature
from tellapart.records.adoption import Preprocessing
from tellapart.records.arrays import Floats
from tellapart.records.samples import Task

ACTIVATIONS: dict[Task, str] = {"classes": "Softmax", "tags": "Sigmoid"}

_LUMA = [[0.299], [0.587], [0.114]]  # Pillow's and OpenCV's.
_SMALLEST_PROBABILITY = 1e-30
_TOLERANCE = 0.02  # Wide enough for a network that computes in float16.
_OLDEST_RUNNABLE_OPSET = 7


class Foreign:
    """A network whose preprocessing is known, tried once on a picture of noise."""

    def __init__(
        self, original: onnx.ModelProto, path: Path, signature: Signature, steps: Preprocessing, task: Task
    ) -> None:
        self._path, self._signature, self._steps, self._task = path, signature, steps, task
        converted = at_our_opset(original, path)
        self._network = converted.SerializeToString()
        side = steps.sizing.side_px
        self._noise = np.random.default_rng(0).integers(0, 256, (1, side, side, 3), np.uint8)
        runnable = any(e.version >= _OLDEST_RUNNABLE_OPSET for e in original.opset_import if not e.domain)
        scores = self._scores_of(original.SerializeToString() if runnable else self._network)
        self._check_kind(scores)
        self.width = len(scores)
        self._check_wrapped(scores)

    def add_to(self, graph: Graph) -> None:
        """From `framed` to `features`, which here are the logits, and `logits`."""
        signature = self._signature
        # Before its own Softmax, small probabilities have not yet been rounded to zero.
        undone = self._steps.scores == "probabilities" and signature.last_step == ACTIVATIONS[self._task]
        output = signature.before_last_step if undone else signature.output
        graph.include(self._network, {signature.input: self._add_feeding(graph), output: "scores"})
        rows = graph.op("Reshape", graph.op("Cast", "scores", to=FLOAT), graph.ints([-1, self.width]))
        scores = graph.op("Gather", rows, graph.ints([0]))
        if self._steps.scores == "probabilities" and not undone:
            scores = _add_logits(graph, scores, self._task)
        graph.op("Identity", graph.op("Identity", scores, name="features"), name="logits")

    def _add_feeding(self, graph: Graph) -> str:
        steps, signature, pixels = self._steps, self._signature, "framed"
        if steps.channels == "bgr":
            pixels = graph.op("Gather", pixels, graph.ints([2, 1, 0]), axis=3)
        elif steps.channels == "grey":
            luma = graph.op("MatMul", graph.op("Cast", pixels, to=FLOAT), graph.floats(_LUMA))
            pixels = graph.op("Round", luma)
        pixels = add_normalising(graph, pixels, steps.mean, steps.std, scale=steps.scale)
        if steps.layout == "nchw":
            pixels = graph.op("Transpose", pixels, perm=[0, 3, 1, 2])
        if signature.batch is None:
            pixels = graph.op("Squeeze", pixels, graph.ints([0]))
        elif signature.batch > 1:
            pixels = graph.op("Tile", pixels, graph.ints([signature.batch, 1, 1, 1]))
        return graph.op("Cast", pixels, to=signature.input_type)

    def _run_from_frame(self, graph: Graph, output: str) -> NDArray[Any]:
        part = cut(graph.serialise({}, {}), {"framed": (UINT8, self._noise.shape)}, [output])
        result: NDArray[Any] = open_session(part).run(None, {"framed": self._noise})[0]
        return result

    def _scores_of(self, network: bytes) -> Floats:
        feeding, signature = Graph(), self._signature
        fed = self._run_from_frame(feeding, self._add_feeding(feeding))
        try:
            scores = open_session(network).run([signature.output], {signature.input: fed})[0]
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise ModelError(
                f"'{self._path}' does not run on an input of shape {list(fed.shape)} ({one_line(error)}): "
                "check --size and --layout, or export it again."
            ) from error
        batch = signature.batch or 1
        if scores.size == 0 or scores.size % batch or np.squeeze(scores).ndim > 1 + (batch > 1):
            raise ModelError(
                f"'{self._path}' gives an output of shape {list(scores.shape)}: give a classifier, with one "
                "score for each class."
            )
        first: Floats = scores.reshape(batch, -1)[0].astype(np.float32)
        return first

    def _check_kind(self, scores: Floats) -> None:
        if not np.isfinite(scores).all():
            raise SettingError(f"'{self._path}' gives NaN or infinity: check --scale, --mean and --std.")
        in_range = scores.min() >= 0 and scores.max() <= 1
        shares = in_range and abs(scores.sum() - 1) < _TOLERANCE
        if self._steps.scores == "probabilities" and not (in_range if self._task == "tags" else shares):
            raise SettingError(
                f"On a trial picture, the scores of '{self._path}' run from {scores.min():.3g} to "
                f"{scores.max():.3g} and add up to {scores.sum():.3g}, so they are not probabilities of "
                f"{self._task}: give --scores logits{', or --tags' if in_range else ''}."
            )
        if self._steps.scores == "logits" and in_range and len(scores) > 1 and abs(scores.sum() - 1) < 1e-4:
            raise SettingError(
                f"On a trial picture, the scores of '{self._path}' add up to 1, so they are not logits: "
                "give --scores probabilities."
            )

    def _check_wrapped(self, scores: Floats) -> None:
        graph = Graph()
        self.add_to(graph)
        try:
            found = probabilities_of(self._run_from_frame(graph, "logits"), self._task)[0]
        except Exception as error:
            raise unconvertible(self._path, error) from error
        as_given = self._steps.scores == "probabilities"
        expected = scores if as_given else probabilities_of(scores[None], self._task)[0]
        if not np.allclose(found, expected, rtol=_TOLERANCE, atol=1e-3):
            raise unconvertible(self._path, "its answers change")


def _add_logits(graph: Graph, probabilities: str, task: Task) -> str:
    def log(values: str) -> str:
        return graph.op("Log", graph.op("Max", values, graph.floats(_SMALLEST_PROBABILITY)))

    if task == "classes":
        return log(probabilities)
    return graph.op("Sub", log(probabilities), log(graph.op("Sub", graph.floats(1), probabilities)))
