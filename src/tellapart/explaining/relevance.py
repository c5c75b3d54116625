"""The default model's heatmap: the head's weights, passed back through the network to the patches.

The head reads class tokens as well as patches, and by the last block each patch has taken in the whole
photo. So the weights go back through the last few blocks, with the attention, each GELU's gate and each
norm's divisor held at the values that they had, which makes those blocks linear. A patch's relevance is
then its product with the weights that reach it. Earlier mean patches add their own terms exactly.
"""

from dataclasses import dataclass

import numpy as np
import onnx

from tellapart.explaining.wiring import Wiring
from tellapart.networks import layout
from tellapart.networks.dinov2 import EPSILON, HEAD_WIDTH
from tellapart.networks.graph import FLOAT, Graph
from tellapart.networks.layout import DETAIL_BLOCK, PATCH_PX, TAPPED_BLOCKS
from tellapart.networks.pooling import SPOT_PLACES, centre_shares
from tellapart.records.framing import Framing, Recipe, View

# Further back, holding the attention fixed leaves out too much, and the map is less faithful.
_FIRST_BLOCK = 9
# Times the mean length. Ordinary patches stay under 1.7, and most scratch patches pass 3.
_SCRATCH_LENGTH = 2
_SPOTS = "spots"


@dataclass(frozen=True)
class Map:
    values: str
    """[cells, cells], over the square that `framing` gives."""
    cells: int
    framing: Framing


def add_relevance_maps(
    graph: Graph, wiring: Wiring, features: str, weights: str, recipe: Recipe
) -> list[Map] | None:
    """The first view's comes first. None unless `features` are the default model's.

    `weights` are for the pooled features, and may go on for the spots' patches.
    """
    joined, spots = wiring.maker(features), layout.spot_layout(recipe)
    if joined.op_type != "Concat" or not layout.uses_dinov2(recipe):
        return None
    if len(joined.input) != sum(len(layout.parts_of(view)) for view in recipe.views) + 2 * bool(spots):
        return None
    if spots:  # A head that gives them no say has no weights for them.
        weights = graph.op("Pad", weights, graph.ints([0, 0, 0, spots.count * spots.width]))
    tensors, start, maps = iter(joined.input), 0, []
    for view in recipe.views:
        parts, shares = {}, {}
        for name, part in layout.parts_of(view).items():
            parts[name], shares[name] = (
                next(tensors),
                graph.columns(weights, slice(start, start + part.width)),
            )
            start += part.width
        if spots and view.spots:
            shares[_SPOTS] = graph.op(
                "Reshape", graph.columns(weights, spots.patches), graph.ints([spots.count, -1])
            )
        if view.network == layout.CONVNEXT:
            maps += [_stage_map(graph, wiring, name, parts[name], shares[name], view) for name in parts]
        else:
            grid = view.framing.side_px // PATCH_PX
            maps.append(Map(_Pass(graph, wiring, parts, shares, grid).relevance(), grid, view.framing))
    return maps


def _stage_map(graph: Graph, wiring: Wiring, name: str, part: str, share: str, view: View) -> Map:
    """A convolutional network's cells see only their surroundings, so their own terms say where."""
    way, stage = name.split("_")
    op, across, cells = graph.op, graph.ints([1, 2]), wiring.maker(part).input[0]
    side = view.framing.side_px // 2 ** (int(stage) + 1)
    if way == "max":
        holds = op("Cast", op("Equal", cells, part), to=FLOAT)
        share = op("Mul", share, op("Div", holds, op("ReduceMean", holds, across)))
    products = op("Mul", op("Sub", cells, op("ReduceMean", cells, across)), share)
    terms = op("ReduceSum", products, graph.ints([0, 3]), keepdims=0)
    return Map(op("Sub", terms, op("ReduceMean", terms)), side, view.framing)


class _Pass:
    """Back through one view. `weights` are [1 + patches, width], one row for each token."""

    def __init__(
        self, graph: Graph, wiring: Wiring, parts: dict[str, str], shares: dict[str, str], grid: int
    ) -> None:
        self._graph, self._wiring, self._parts, self._shares, self._grid = graph, wiring, parts, shares, grid

    def relevance(self) -> str:
        graph, last = self._graph, TAPPED_BLOCKS[-1]
        tokens, weights = self._tap(last).input[0], graph.floats(0)
        for block in range(last, _FIRST_BLOCK - 1, -1):
            if block in TAPPED_BLOCKS:
                weights = graph.op("Add", weights, self._through_norm(self._tap(block), self._seed(block)))
            tokens, weights = self._through_attention(*self._through_mlp(tokens, weights))

        patches = self._without_class_token(tokens)
        terms = [self._products(patches, self._without_class_token(weights))]
        for block in TAPPED_BLOCKS:
            if block < _FIRST_BLOCK:
                terms.append(self._products(self._patches(block), self._mean_share(block)))
        # Times the number of patches: the units of an activation map, whose mean is what counts.
        total = graph.op("Mul", graph.op("Sum", *terms), graph.floats(self._grid**2))
        local = graph.op("Where", self._scratch_patches(), graph.floats(0), self._centred(total, axis=0))
        return graph.op("Reshape", local, graph.ints([self._grid, self._grid]))

    def _scratch_patches(self) -> str:
        """The network takes over a few blank patches to hold facts about the whole photo.

        They would show as bright spots on the background. Before the last block, they are far the longest.
        """
        graph, wiring = self._graph, self._wiring
        attended = wiring.maker(self._tap(TAPPED_BLOCKS[-1]).input[0]).input[0]
        patches = self._without_class_token(wiring.maker(attended).input[0])
        lengths = graph.op("ReduceL2", patches, graph.ints([1]))
        usual = graph.op("ReduceMean", lengths)
        return graph.op("Greater", lengths, graph.op("Mul", usual, graph.floats(_SCRATCH_LENGTH)))

    def _tap(self, block: int) -> onnx.NodeProto:
        return self._wiring.behind(self._parts[f"class_{block}"], "LayerNormalization")

    def _patches(self, block: int) -> str:
        return self._wiring.behind(self._parts[f"mean_{block}"], "Slice").output[0]

    def _mean_share(self, block: int) -> str:
        """What the plain and the centred mean put on each patch."""
        graph = self._graph
        even = graph.op("Div", self._shares[f"mean_{block}"], graph.floats(self._grid**2))
        if not (centred := self._shares.get(f"centre_{block}")):
            return even
        return graph.op(
            "Add", even, graph.op("Mul", graph.floats(centre_shares(self._grid)[:, None]), centred)
        )

    def _seed(self, block: int) -> str:
        """The head's weights on a tapped block's tokens. An extreme's go to the patch that holds it."""
        graph = self._graph
        on_patches = graph.op("Expand", self._mean_share(block), graph.ints([self._grid**2, 1]))
        for name in (f"max_{block}", f"min_{block}"):
            if name in self._parts:
                holds = graph.op("Cast", graph.op("Equal", self._patches(block), self._parts[name]), to=FLOAT)
                on_patches = graph.op("Add", on_patches, graph.op("Mul", holds, self._shares[name]))
        if block == DETAIL_BLOCK and _SPOTS in self._shares:
            is_spot = graph.op("Equal", graph.ints(np.arange(self._grid**2)[:, None]), SPOT_PLACES)
            on_spots = graph.op("MatMul", graph.op("Cast", is_spot, to=FLOAT), self._shares[_SPOTS])
            on_patches = graph.op("Add", on_patches, on_spots)
        return graph.op("Concat", self._shares[f"class_{block}"], on_patches, axis=0)

    def _through_mlp(self, tokens: str, weights: str) -> tuple[str, str]:
        graph, wiring = self._graph, self._wiring
        before, mixed = wiring.maker(tokens).input
        narrow = wiring.maker(mixed)
        widen = wiring.behind(narrow.input[0], "Gemm")
        erf = graph.op("Erf", graph.op("Mul", widen.output[0], graph.floats(0.5**0.5)))
        gate = graph.op("Mul", graph.op("Add", erf, graph.floats(1)), graph.floats(0.5))
        hidden = graph.op("Mul", graph.op("MatMul", weights, narrow.input[1]), gate)
        branch = self._through_norm(wiring.maker(widen.input[0]), graph.op("MatMul", hidden, widen.input[1]))
        return before, graph.op("Add", weights, branch)

    def _through_attention(self, tokens: str, weights: str) -> tuple[str, str]:
        graph, wiring = self._graph, self._wiring
        before, attended = wiring.maker(tokens).input
        attention, value = wiring.behind(attended, "MatMul").input
        project = wiring.behind(value, "Gemm")
        merged = graph.op("MatMul", weights, wiring.maker(attended).input[1])
        by_head = graph.op("Reshape", merged, graph.ints([0, -1, HEAD_WIDTH]))
        spread = graph.op("MatMul", graph.op("Transpose", by_head, perm=[1, 2, 0]), attention)
        on_values = graph.op("Flatten", graph.op("Transpose", spread, perm=[2, 0, 1]))
        _, _, value_weights = graph.split(project.input[1], 3)
        normed = graph.op("MatMul", on_values, value_weights)
        return before, graph.op("Add", weights, self._through_norm(wiring.maker(project.input[0]), normed))

    def _through_norm(self, norm: onnx.NodeProto, weights: str) -> str:
        graph, (tokens, scale, _) = self._graph, norm.input
        gaps = self._centred(tokens, axis=1)
        variance = graph.op("ReduceMean", graph.op("Mul", gaps, gaps), graph.ints([1]))
        deviation = graph.op("Sqrt", graph.op("Add", variance, graph.floats(EPSILON)))
        return graph.op("Div", self._centred(graph.op("Mul", weights, scale), axis=1), deviation)

    def _products(self, patches: str, weights: str) -> str:
        """What all the patches share says nothing of where, so it is taken off."""
        products = self._graph.op("Mul", self._centred(patches, axis=0), weights)
        return self._graph.op("ReduceSum", products, self._graph.ints([1]))

    def _without_class_token(self, tokens: str) -> str:
        return self._graph.op("Slice", tokens, self._graph.ints([1]), self._graph.ints([1 + self._grid**2]))

    def _centred(self, values: str, *, axis: int) -> str:
        return self._graph.op("Sub", values, self._graph.op("ReduceMean", values, self._graph.ints([axis])))
