"""The last part of a model file: from features to probabilities and a status."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from tellapart.learning.calibration import Calibration
from tellapart.learning.decisions import WINNING_MARGIN
from tellapart.learning.neighbours import SMALLEST_LENGTH, to_unit_length
from tellapart.learning.ridge import Linear
from tellapart.models.spotting import POOLED_LOGITS, Spotter, add_spots_to_logits
from tellapart.models.voting import Vote, add_vote
from tellapart.networks.graph import INT64, Graph
from tellapart.networks.ready import Network
from tellapart.records.arrays import FeatureRows, Floats
from tellapart.records.samples import Task


@dataclass(frozen=True, kw_only=True)
class Voter:
    """From features to logits by a vote of the nearest examples."""

    vote: Vote
    columns: slice | None
    """The features whose direction is compared. None compares all of them, as they are."""
    calibration: Calibration

    @classmethod
    def uncalibrated(cls, vote: Vote, columns: slice | None) -> "Voter":
        ones = np.ones(vote.truth.shape[1])
        return cls(vote=vote, columns=columns, calibration=Calibration(scale=ones, offset=0 * ones))

    def scores(self, features: FeatureRows) -> Floats:
        return self.calibration.logits(self.vote.scores(FeatureRows.of(points_of(features, self.columns))))


def points_of(features: FeatureRows, columns: slice | None) -> Floats:
    return features.copy() if columns is None else to_unit_length(features.copy(columns))


Scorer: TypeAlias = Linear | Spotter | Voter


def calibrated(scorer: Scorer, calibration: Calibration) -> Scorer:
    scale = calibration.scale.astype(np.float32)

    def scaled(linear: Linear) -> Linear:
        return replace(linear, weights=linear.weights * scale, bias=calibration.logits(linear.bias))

    if isinstance(scorer, Voter):
        return replace(scorer, calibration=calibration)
    if isinstance(scorer, Spotter):
        return replace(scorer, linear=scaled(scorer.linear), gains=scorer.gains * scale)
    return scaled(scorer)


@dataclass(frozen=True, kw_only=True)
class Familiarity:
    centres: Floats
    """[centres, width], unit length."""
    columns: slice
    """The features that are compared with the centres."""
    beyond: float


@dataclass(frozen=True, kw_only=True)
class Head:
    """Everything that a run learned."""

    scorer: Scorer
    """From features to logits, with the calibration folded in."""
    leans: Floats
    familiarity: Familiarity | None
    """None where the features say nothing of what a photo shows."""
    accept_at: float
    network: Network | None = None
    """The network before it, if that was trained too."""
    search: bytes | None = None
    """The fast search's head, which reads `feature_map`."""


def add_head(graph: Graph, head: Head, task: Task, *, has_spots: bool = False) -> None:
    """Adds `logits`, `probabilities` and `status` after `features`, which end in spots if it `has_spots`."""
    if isinstance(head.scorer, Voter):
        _add_voter(graph, head.scorer)
    elif isinstance(head.scorer, Spotter):
        add_linear(graph, head.scorer.linear, name=POOLED_LOGITS, reads_all=False)
        add_spots_to_logits(graph, head.scorer)
    else:
        add_linear(graph, head.scorer, reads_all=not has_spots)
    add_decision(graph, task=task, accept_at=head.accept_at, leans=head.leans, familiarity=head.familiarity)


def add_linear(graph: Graph, linear: Linear, *, name: str = "logits", reads_all: bool = True) -> None:
    """From `features`, or from the first of them, to `name`."""
    read = "features" if reads_all else graph.columns("features", slice(len(linear.centre)))
    centred = graph.op("Sub", read, graph.floats(linear.centre))
    graph.op("Gemm", centred, graph.floats(linear.weights), graph.floats(linear.bias), name=name)


def add_decision(
    graph: Graph,
    *,
    task: Task,
    accept_at: float,
    leans: Floats | None = None,
    familiarity: Familiarity | None = None,
) -> None:
    """Adds `probabilities` and `status` after `logits`. `learning.decisions` is its twin."""
    logits = graph.op("Squeeze", "logits", graph.ints([0]))
    if leans is not None and leans.any():
        logits = _add_leans(graph, logits, leans, task)
    if task == "classes":
        confidence = graph.op("ReduceMax", graph.op("Softmax", logits, name="probabilities"), keepdims=0)
    else:
        graph.op("Sigmoid", logits, name="probabilities")
        confidence = graph.op("ReduceMin", graph.op("Sigmoid", graph.op("Abs", logits)), keepdims=0)
    unsure = graph.op("Cast", graph.op("Less", confidence, graph.floats(accept_at)), to=INT64)
    if familiarity is None:
        graph.op("Identity", unsure, name="status")
        return
    closeness = graph.op(
        "MatMul", _direction(graph, familiarity.columns), graph.floats(familiarity.centres.T)
    )
    nearest = graph.op("ReduceMax", closeness, keepdims=0)
    unfamiliar = graph.op("Less", nearest, graph.floats(1 - familiarity.beyond))
    graph.op("Where", unfamiliar, graph.ints(2), unsure, name="status")


def _add_voter(graph: Graph, voter: Voter) -> None:
    compared = graph.op("Identity", "features") if voter.columns is None else _direction(graph, voter.columns)
    shares = add_vote(graph, voter.vote, compared)
    scaled = graph.op("Mul", shares, graph.floats(voter.calibration.scale))
    graph.op("Add", scaled, graph.floats(voter.calibration.offset), name="logits")


def _direction(graph: Graph, columns: slice) -> str:
    token = "features" if columns == slice(None) else graph.columns("features", columns)
    return graph.op("Div", token, graph.op("Max", graph.op("ReduceL2", token), graph.floats(SMALLEST_LENGTH)))


def _add_leans(graph: Graph, logits: str, leans: Floats, task: Task) -> str:
    wanted, margin = graph.op("Add", logits, graph.floats(leans)), graph.floats(WINNING_MARGIN)
    if task == "tags":
        needed = to_beat = graph.floats(0)
        raised = graph.op("Mul", margin, graph.op("Add", wanted, graph.floats(1)))
    else:
        needed, to_beat = graph.op("ReduceMax", wanted), graph.op("ReduceMax", logits)
        raised = graph.op("Add", to_beat, margin)
    overtakes = graph.op("And", graph.op("GreaterOrEqual", wanted, needed), graph.op("Less", logits, to_beat))
    return graph.op("Where", overtakes, raised, logits)
