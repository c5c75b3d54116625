"""The part of a model file that no training changes: frame, then network."""

import threading

from safetensors.numpy import load_file

from tellapart.networks.dinov2 import add_dinov2
from tellapart.networks.framing import add_framing
from tellapart.networks.graph import FLOAT, UINT8, Graph, TensorType, cut
from tellapart.networks.layout import feature_count
from tellapart.networks.runtime import Session, open_session
from tellapart.networks.weights import locate_weights
from tellapart.records.arrays import Floats, Pixels
from tellapart.records.framing import Recipe

EXTRACTOR_VERSION = 1
"""Part of the cache's key: raise it whenever the same recipe would give other features."""

IMAGE: TensorType = (UINT8, ["height", "width", 3])


def features_type(recipe: Recipe) -> TensorType:
    return FLOAT, [1, feature_count(recipe)]


def build_extractor(recipe: Recipe) -> Graph:
    """A graph from `image` to `features`. A second view's named tensors end in `_2`."""
    graph = Graph()
    image = graph.input("image", IMAGE)
    parts = []
    for number, view in enumerate(recipe.views, 1):
        suffix = "" if number == 1 else f"_{number}"
        framed = add_framing(graph, image, view.framing, name=f"framed{suffix}")
        tensors = load_file(locate_weights(view.network))
        parts += add_dinov2(graph, framed, tensors, view.framing.side_px, map_name=f"feature_map{suffix}")
    graph.op("Concat", *parts, axis=1, name="features")
    return graph


class Extractor:
    """Computes features. Nothing is built or loaded until it is needed, and threads can share it."""

    def __init__(self, recipe: Recipe, model_file: bytes | None = None) -> None:
        """With `model_file`, the network comes from there, and no published weights are needed."""
        self.recipe = recipe
        self._model_file = model_file
        self._network: Graph | None = None
        self._session: Session | None = None
        self._lock = threading.RLock()

    def network(self) -> Graph:
        """Built from the published weights, for a head to be added to."""
        with self._lock:
            self._network = self._network or build_extractor(self.recipe)
            return self._network

    def start(self) -> Session:
        with self._lock:
            self._session = self._session or open_session(
                cut(self._model_file, {"image": IMAGE}, ["features"])
                if self._model_file
                else self.network().serialise({"features": features_type(self.recipe)}, {})
            )
            return self._session

    def features(self, pixels: Pixels) -> Floats:
        """[features], from upright sRGB [height, width, 3]."""
        features: Floats = self.start().run(["features"], {"image": pixels})[0][0]
        return features

    def release(self) -> None:
        """Give back the running network's memory."""
        self._session = None
