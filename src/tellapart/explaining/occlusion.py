"""Heatmaps for any model: cover each part of the photo in turn, and see how far the logit falls."""

from itertools import product

import numpy as np

from tellapart.explaining.crops import frame_sides
from tellapart.explaining.placing import add_boxes
from tellapart.explaining.tracing import Traced
from tellapart.explaining.wiring import Addition
from tellapart.models.metadata import Metadata
from tellapart.networks.extractor import IMAGE
from tellapart.networks.graph import UINT8, TensorType, cut
from tellapart.networks.runtime import open_session
from tellapart.records.arrays import Floats, Pixels
from tellapart.records.explanations import Method

_CELLS = 8
# In cells. A vote among neighbours often stands whatever small part is covered, so a larger cover follows.
_COVER_SIDES = (2, 4)
_FRAMED: TensorType = (UINT8, [1, "framed_rows", "framed_columns", 3])


class Occluder:
    method: Method = "occlusion"

    def __init__(self, model_file: bytes, metadata: Metadata) -> None:
        views, graph = metadata.framing.views, Addition()
        self._names = list(frame_sides(metadata))
        places = [add_boxes(graph, view.framing) for view in views]
        self._boxes, self._seen = [box for box, _ in places], places[0][1]
        wanted = dict.fromkeys([*self._names, *self._boxes, self._seen])
        self._frame = open_session(cut(graph.joined_to(model_file, {}), {"image": IMAGE}, list(wanted)))
        self._rest = open_session(
            cut(model_file, dict.fromkeys(self._names, _FRAMED), ["logits", "probabilities", "status"])
        )

    def trace(self, pixels: Pixels, column: int | None) -> Traced:
        outputs = [output.name for output in self._frame.get_outputs()]
        made = dict(zip(outputs, self._frame.run(outputs, {"image": pixels}), strict=True))
        frames, boxes = {name: made[name] for name in self._names}, [made[name] for name in self._boxes]
        logits, probabilities, status = self._rest.run(None, frames)
        column = int(probabilities.argmax()) if column is None else column
        logit = float(logits[0, column])
        for side in _COVER_SIDES:
            values = self._falls(frames, boxes, column, logit, side)
            if values.any():
                break
        return Traced(
            probabilities=probabilities,
            status=int(status),
            column=column,
            logit=logit,
            bias=None,
            values=values,
            box=boxes[0],
            seen=made[self._seen],
        )

    def _falls(
        self, frames: dict[str, Pixels], boxes: list[Floats], column: int, logit: float, side: int
    ) -> Floats:
        """For each cell, the mean fall over the covers that hid it."""
        falls, covers = np.zeros((_CELLS, _CELLS)), np.zeros((_CELLS, _CELLS))
        start, stop = boxes[0].reshape(2, 2)
        for x, y in product(range(_CELLS - side + 1), repeat=2):
            corners = start + (stop - start) * np.array([[x, y], [x + side, y + side]]) / _CELLS
            covered = {
                name: _covered(frame, box, corners)
                for (name, frame), box in zip(frames.items(), boxes, strict=True)
            }
            falls[y : y + side, x : x + side] += logit - float(
                self._rest.run(["logits"], covered)[0][0, column]
            )
            covers[y : y + side, x : x + side] += 1
        return falls / covers


def _covered(frame: Pixels, box: Floats, corners: Floats) -> Pixels:
    """In the frame's mean colour: a grey square on a dark picture would be a thing in itself."""
    start, stop = box.reshape(2, 2)
    fractions = ((corners - start) / (stop - start)).clip(0, 1)
    (left, top), (right, bottom) = (fractions * frame.shape[2:0:-1]).round().astype(int)
    covered = frame.copy()
    covered[0, top:bottom, left:right] = frame.mean((0, 1, 2)).round()
    return covered
