"""A head that lets the nearest examples vote: in Python, and the same in the model file."""

from dataclasses import dataclass
from typing import cast, get_args

import numpy as np
import onnx
from onnx import numpy_helper, parser

from tellapart.errors import ModelError
from tellapart.learning.blocks import chunks
from tellapart.learning.nearest import Metric, Points, nearest, tie_bonuses, vote_shares
from tellapart.networks.graph import FLOAT, INT64, IR_VERSION, OPSET, Graph
from tellapart.records.arrays import FeatureRows, Floats, Ints, Mask

NEIGHBOURS = "neighbours"
"""The int64 [1, k] tensor of a photo's nearest examples."""

_DISTANCES, _EXAMPLE_COUNT, _K = "example_distances", "example_count", "neighbour_count"
_VALUES_PER_STEP = 2**16
_BYTES_PER_SEARCH = 2**26

# Scan takes the examples a block at a time. A plain Cast of them all would be folded when the file is
# loaded, to eight times their size. int64 is exact, and unlike float64 every browser build has it.
# TopK promises equal values to the lower index, which is the search's own rule.
_SEARCH = """
<ir_version: {ir_version}, opset_import: ["" : {opset}]>
search (float[1, W] points, {stored}[B, R, W] examples) => (int64[1, K] neighbours)
<int64[1] count = {{{count}}}, int64[1] k = {{{k}}}, int64[1] zero = {{0}}, int64[1] one = {{1}},
 int64[2] one_row = {{1, -1}}>
{{
    unchanged, distances = Scan <num_scan_inputs = 1, body = {metric}
        (float[1, W] point, {stored}[R, W] block) => (float[1, W] same_point, {summed}[R] sums)
    {{
        same_point = Identity(point)
        wide_point = Cast <to = {to}> (point)
        wide_block = Cast <to = {to}> (block)
        gaps = Sub(wide_block, wide_point)
        terms = {term}
        columns = Constant <value_ints = [1]> ()
        sums = ReduceSum <keepdims = 0> (terms, columns)
    }}> (points, examples)
    padded = Reshape(distances, one_row)
    real = Slice(padded, zero, count, one)
    smallest, neighbours = TopK <largest = 0> (real, k)
}}
"""


@dataclass(frozen=True)
class Vote:
    examples: Points
    truth: Mask
    """[examples, classes]"""
    k: int
    metric: Metric

    def scores(self, features: FeatureRows) -> Floats:
        """[photos, classes]: shares of the vote."""
        neighbours = np.empty((len(features), self.k), np.int64)
        for chunk in chunks(len(features), max(1, _BYTES_PER_SEARCH // self.examples[0].nbytes)):
            points = features.subset(chunk).copy().astype(self.examples.dtype, copy=False)
            neighbours[chunk] = nearest(self.examples, points, self.k, self.metric)
        return vote_shares(neighbours, self.truth)


@dataclass(frozen=True, kw_only=True)
class Search:
    """The part of a model file from the tensor named `points` to `neighbours`, on the fast kernel."""

    points: str
    examples: Points
    k: int
    metric: Metric

    def neighbours(self, points: Points) -> Ints:
        """[photos, k], from [photos, width]."""
        return nearest(self.examples, points.astype(self.examples.dtype, copy=False), self.k, self.metric)


def add_vote(graph: Graph, vote: Vote, points: str) -> str:
    """From float32 [1, width] `points`, through `neighbours`, to `vote.scores` as [1, classes]."""
    whole = vote.examples.dtype == np.uint8
    text = _SEARCH.format(
        ir_version=IR_VERSION,
        opset=OPSET,
        count=len(vote.examples),
        k=vote.k,
        metric=vote.metric,
        term="Abs(gaps)" if vote.metric == "l1" else "Mul(gaps, gaps)",
        stored="uint8" if whole else "float",
        summed="int64" if whole else "float",
        to=INT64 if whole else FLOAT,
    )
    names = {"points": points, "examples": graph.constant(_in_blocks(vote.examples))}
    names |= {"neighbours": NEIGHBOURS, "distances": _DISTANCES, "count": _EXAMPLE_COUNT, "k": _K}
    graph.include(parser.parse_model(text).SerializeToString(), names)
    return _add_shares(graph, vote)


def read_search(model_file: bytes) -> Search | None:
    """None for a model in which no examples vote."""
    if _DISTANCES.encode() not in model_file:  # Spares every other model a parse.
        return None
    graph = onnx.load_model_from_string(model_file).graph
    scan = next((node for node in graph.node if _DISTANCES in node.output), None)
    if scan is None:
        return None
    constants = {constant.name: constant for constant in graph.initializer}
    try:
        points, stored = scan.input
        (metric,) = (attribute.g.name for attribute in scan.attribute if attribute.g.name in get_args(Metric))
        blocks, count, k = (numpy_helper.to_array(constants[name]) for name in (stored, _EXAMPLE_COUNT, _K))
        examples = blocks.reshape(-1, blocks.shape[-1])[: count.item()]
        if not 1 <= k.item() <= len(examples):
            raise ValueError(f"{k.item()} neighbours among {len(examples)} examples")
    except (IndexError, KeyError, ValueError) as error:
        raise ModelError("The examples in this model file are damaged. Train or copy it again.") from error
    return Search(points=points, examples=examples, k=k.item(), metric=cast(Metric, metric))


def _in_blocks(examples: Points) -> Points:
    """[blocks, rows, width], with fewer rows of padding than there are blocks."""
    count, width = examples.shape
    blocks = -(-count // max(1, _VALUES_PER_STEP // width))
    padded: Points = np.pad(examples, ((0, -count % blocks), (0, 0)))
    return padded.reshape(blocks, -1, width)


def _add_shares(graph: Graph, vote: Vote) -> str:
    """`vote_shares` is its twin."""
    # Each distinct row of labels is stored once: a row for each example could outweigh the examples.
    packed = np.ascontiguousarray(np.packbits(vote.truth, axis=1))
    keys = packed.view(f"V{packed.shape[1]}")[:, 0]
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    voters = graph.op("Gather", graph.constant(kinds.astype(np.int32)), NEIGHBOURS)
    labels = graph.op("Gather", graph.constant(vote.truth[firsts].astype(np.uint8)), voters)
    votes, ranks = graph.op("Cast", labels, to=FLOAT), graph.ints([1])
    shares = graph.op("Div", graph.op("ReduceSum", votes, ranks, keepdims=0), graph.floats(vote.k))
    bonuses = graph.op("Mul", votes, graph.floats(tie_bonuses(vote.k)[:, None]))
    return graph.op("Add", shares, graph.op("ReduceMax", bonuses, ranks, keepdims=0))
