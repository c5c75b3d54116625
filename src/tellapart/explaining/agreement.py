"""Whether a model file's graph frames photos as its metadata says."""

from itertools import count, takewhile

from tellapart.errors import ModelError
from tellapart.explaining.wiring import Wiring
from tellapart.models.model import Model


def check_framing(model: Model) -> None:
    """Heatmaps are laid out from the metadata, so they would otherwise fail or be misplaced."""
    wiring = Wiring(model.file)
    names = ("framed" if number == 1 else f"framed_{number}" for number in count(1))
    frames = takewhile(lambda node: len(node.input) == 2, map(wiring.maker, names))
    sides = [view.framing.side_px for view in model.metadata.framing.views]
    if [wiring.integers(node.input[1]) for node in frames] != [[1, side, side, 3] for side in sides]:
        raise ModelError(
            f"The metadata in '{model.path}' does not match its network: copy it afresh, or train again."
        )
