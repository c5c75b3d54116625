"""The part of a model file before its head: frame, then network."""

import hashlib
import threading
from functools import cached_property

import numpy as np
from safetensors import safe_open

from tellapart.networks import layout
from tellapart.networks.convnext import add_convnext
from tellapart.networks.dinov2 import add_dinov2
from tellapart.networks.framing import add_framing
from tellapart.networks.graph import FLOAT, UINT8, Graph, TensorType, cut
from tellapart.networks.mobilenet import add_mobilenet
from tellapart.networks.pixels import add_colour_shares, add_pixels
from tellapart.networks.ready import Network
from tellapart.networks.runtime import Session, open_pieces
from tellapart.networks.weights import WEIGHTS, locate_weights
from tellapart.records.arrays import Floats, Pixels
from tellapart.records.experiments import Device
from tellapart.records.framing import Recipe, View
from tellapart.records.runs import WeightsCredit

EXTRACTOR_VERSION = 1
"""Part of the cache's key: raise it whenever the same recipe would give other features."""

IMAGE: TensorType = (UINT8, ["height", "width", 3])
FEATURES: TensorType = (FLOAT, [1, "features"])


def build_extractor(recipe: Recipe, network: Network | None = None) -> Graph:
    """A graph from `image` to `features`. A second view's named tensors end in `_2`.

    `network` stands in for the recipe's, where that is one that only PyTorch can make.
    """
    graph = Graph()
    image = graph.input("image", IMAGE)
    parts: list[str] = []
    spots: list[str] = []
    for number, view in enumerate(recipe.views, 1):
        suffix = "" if number == 1 else f"_{number}"
        framed = add_framing(graph, image, view.framing, name=f"framed{suffix}")
        if network:
            graph.include(network.onnx, {name: name for name in ("framed", "feature_map", "features")})
            return graph
        if view.network in layout.WIDTHS:
            own, kept = add_dinov2(graph, framed, _tensors(view), view, map_name=f"feature_map{suffix}")
            parts, spots = parts + own, spots + kept
        else:
            parts += _add_network(graph, framed, view, f"feature_map{suffix}")
    graph.op("Concat", *parts, *spots, axis=1, name="features")
    return graph


def _add_network(graph: Graph, framed: str, view: View, map_name: str) -> list[str]:
    if view.network == layout.PIXELS:
        return [add_pixels(graph, framed)]
    if view.network == layout.COLOURS:
        return [add_colour_shares(graph, framed)]
    if view.network == layout.MOBILENET:
        return [add_mobilenet(graph, framed, _tensors(view), map_name=map_name)]
    return add_convnext(graph, framed, _tensors(view), view, map_name=map_name)


def _tensors(view: View) -> dict[str, Floats]:
    """Less ConvNeXt's classifier, which is two fifths of its file."""
    with safe_open(locate_weights(view.network), "numpy") as file:
        return {name: file.get_tensor(name) for name in file.keys() if not name.startswith("head.")}  # noqa: SIM118


class Extractor:
    """Computes features. Nothing is built or loaded until it is needed, and threads can share it."""

    def __init__(
        self,
        recipe: Recipe,
        model_file: bytes | None = None,
        *,
        network: Network | None = None,
        weights: tuple[WeightsCredit, ...] = (),
        device: Device = "auto",
        as_written: bool = True,
    ) -> None:
        """With `model_file`, the network comes from there, and `weights` are those that it names.

        A file that is not known to be `as_written` may have been pruned or quantised, whatever it names.
        """
        self.recipe, self._as_written = recipe, as_written
        published = tuple(WEIGHTS[view.network] for view in recipe.views if view.network in WEIGHTS)
        self.weights = network.weights if network else weights or published
        self._model_file, self._given, self._device = model_file, network, device
        self._network: Graph | None = None
        self._session: Session | None = None
        self._lock = threading.RLock()

    @cached_property
    def identity(self) -> list[str]:
        """With the recipe, this decides the features. It outlasts a retrain if the network is frozen."""
        own = self._model_file or (self._given and self._given.onnx)
        if own and not (self._as_written and layout.is_frozen(self.recipe)):
            return [hashlib.sha256(own).hexdigest()]
        return [credit.sha256 for credit in self.weights]

    @cached_property
    def width(self) -> int:
        if layout.uses_dinov2(self.recipe):
            return layout.feature_count(self.recipe)
        return self._given.width if self._given else len(self.features(np.zeros((1, 1, 3), np.uint8)))

    @property
    def dtype(self) -> str:
        """What holds a feature without loss."""
        return "u1" if self.recipe.views[0].network == layout.PIXELS else "<f4"

    def network(self) -> Graph:
        """Built from the published weights, for a head to be added to."""
        with self._lock:
            self._network = self._network or build_extractor(self.recipe, self._given)
            return self._network

    def start(self) -> Session:
        with self._lock:
            self._session = self._session or open_pieces(
                [cut(self._model_file, {"image": IMAGE}, ["features"])]
                if self._model_file
                else self.network().pieces({"features": FEATURES}, {}),
                self._device,
            )
            return self._session

    def features(self, pixels: Pixels) -> Floats:
        """[features], from upright sRGB [height, width, 3]."""
        features: Floats = self.start().run(["features"], {"image": pixels})[0][0]
        return features

    def release(self) -> None:
        """Give back the running network's memory."""
        self._session = None

    def forget(self) -> None:
        """And that of the graph, which is built again if it is needed."""
        self._session = self._network = None
