"""A heatmap for any model, by the best method that its file allows."""

from tellapart.explaining.occlusion import Occluder
from tellapart.explaining.tracing import Traced, open_tracer, with_heatmap
from tellapart.models.answering import TOP_SHOWN, prediction_from
from tellapart.models.model import Model
from tellapart.models.naming import column_of
from tellapart.records.arrays import Floats, Pixels
from tellapart.records.explanations import Heatmap, Method
from tellapart.records.framing import Region
from tellapart.records.predictions import Prediction

_DECIMALS = 6


class Explainer:
    """Needs nothing but the model file. Threads can share it, and each call runs on its caller's thread."""

    def __init__(self, model: Model) -> None:
        self.metadata, model_file = model.metadata, model.file
        self._mapper = open_tracer(model_file, self.metadata) or Occluder(model_file, self.metadata)
        self.method: Method = self._mapper.method

    def explain(
        self, pixels: Pixels, label: str | None = None, *, path: str | None = None
    ) -> tuple[Heatmap, Prediction]:
        """From upright sRGB [height, width, 3]. The map is for `label`, or else for the likeliest one."""
        column = None if label is None else column_of(label, self.metadata.classes, "--class")
        return self.records_of(self.trace(pixels, column), path)

    def trace(self, pixels: Pixels, column: int | None) -> Traced:
        return self._mapper.trace(pixels, column)

    def records_of(self, traced: Traced, path: str | None) -> tuple[Heatmap, Prediction]:
        return (
            heatmap_from(traced, self.metadata.classes[traced.column], self.method),
            prediction_from(traced.probabilities, traced.status, self.metadata, path=path, top=TOP_SHOWN),
        )


def heatmap_model(model: Model) -> bytes | None:
    """The model file with three more outputs, for the likeliest label. None where only occlusion works.

    `heatmap`, `heatmap_box` and `seen_box` are a `Heatmap`'s `values`, `box` and `seen`.
    """
    model_file = model.file
    return with_heatmap(model_file, model.metadata) if open_tracer(model_file, model.metadata) else None


def heatmap_from(traced: Traced, label: str, method: Method) -> Heatmap:
    return Heatmap(
        label=label,
        method=method,
        values=tuple(map(tuple, traced.values.astype(float).round(_DECIMALS).tolist())),
        box=_region(traced.box),
        seen=_region(traced.seen),
        logit=round(traced.logit, _DECIMALS),
        bias=None if traced.bias is None else round(traced.bias, _DECIMALS),
    )


def _region(box: Floats) -> Region:
    left, top, right, bottom = box.astype(float).round(_DECIMALS).tolist()
    return left, top, right, bottom
