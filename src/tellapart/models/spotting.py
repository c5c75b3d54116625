"""The head that reads both pooled features and single patches, in NumPy and in the model file."""

from dataclasses import dataclass

import numpy as np

from tellapart.learning.blocks import chunks
from tellapart.learning.ridge import Linear
from tellapart.learning.spots import NO_WEIGHT, Spots, Templates
from tellapart.networks.graph import Graph
from tellapart.networks.layout import SpotLayout
from tellapart.records.arrays import FeatureRows, Floats

POOLED_LOGITS, SPOT_MATCHES = "pooled_logits", "spot_matches"
SPOT_SLOPES = "spot_slopes"
"""[classes, width]: each template times its gain."""


def spots_in(features: FeatureRows, layout: SpotLayout) -> Spots:
    patches = features.copy(layout.patches).reshape(len(features), layout.count, layout.width)
    return Spots(patches, features.copy(layout.weights))


def spot_scores(templates: Templates, features: FeatureRows, layout: SpotLayout) -> Floats:
    """[photos, classes]"""
    scores = np.empty((len(features), len(templates.templates)), np.float32)
    for chunk in chunks(len(features)):
        scores[chunk] = templates.pooled(spots_in(features.subset(chunk), layout))[0]
    return scores


@dataclass(frozen=True, kw_only=True)
class Spotter:
    """`linear`'s scores, plus `gains` [classes] times the templates'."""

    linear: Linear
    templates: Templates
    gains: Floats
    layout: SpotLayout

    def scores(self, features: FeatureRows) -> Floats:
        return self.linear.scores(features) + self.gains * spot_scores(self.templates, features, self.layout)

    def slope(self, photo: FeatureRows, column: int) -> Floats:
        """Of one photo's score, against its pooled features and then its spots' patches."""
        shares = self.templates.pooled(spots_in(photo, self.layout))[1][column, 0]
        on_spots = self.gains[column] * np.outer(shares, self.templates.templates[column])
        return np.concatenate([self.linear.weights[:, column], on_spots.ravel()])


def add_spots_to_logits(graph: Graph, spotter: Spotter) -> None:
    """From `features` and POOLED_LOGITS to `logits`. SPOT_MATCHES is [classes, spots]."""
    op, layout, templates = graph.op, spotter.layout, spotter.templates
    patches, weights = (graph.columns("features", part) for part in (layout.patches, layout.weights))
    patches = op("Reshape", patches, graph.ints([layout.count, layout.width]))
    matrix, centred = graph.floats(templates.templates), op("Sub", patches, graph.floats(templates.centre))
    log_weights = op("Log", op("Add", weights, graph.floats(NO_WEIGHT)))
    op("Gemm", matrix, centred, log_weights, transB=1, name=SPOT_MATCHES)
    op("Mul", matrix, graph.floats(spotter.gains[:, None]), name=SPOT_SLOPES)
    # Some runtimes' ReduceLogSumExp overflows, so the best match is taken off first.
    best = op("ReduceMax", SPOT_MATCHES, graph.ints([1]))
    total = op("ReduceSum", op("Exp", op("Sub", SPOT_MATCHES, best)), graph.ints([1]))
    scores = op("Transpose", op("Add", best, op("Log", total)))
    op("Add", POOLED_LOGITS, op("Mul", scores, graph.floats(spotter.gains)), name="logits")
