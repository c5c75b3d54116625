"""A network that is handed over whole, because PyTorch trained or exported it."""

from dataclasses import dataclass

from tellapart.records.runs import WeightsCredit


@dataclass(frozen=True, kw_only=True)
class Network:
    onnx: bytes
    """A model at `graph.OPSET`, from `framed`, uint8 [1, side, side, 3], to `features`, [1, width].

    Where `features` is the mean of a map, it has that too: `feature_map`, [1, rows, columns, width].
    """
    width: int
    weights: tuple[WeightsCredit, ...]
    """The published weights that it started from, if any."""
