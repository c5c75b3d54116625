"""The two compiled loops of the exact search. Importing numba is slow, so import this only to search.

They are compiled once in each process. numba's own cache is not used: it is a pickle.
"""

# mypy: allow-untyped-calls

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, njit, types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

_FEATURES = getattr(config, "CPU_FEATURES", None) or get_host_cpu_features()
_REGISTER_BYTES = 64 if "+avx512bw" in _FEATURES else 32 if "+avx2" in _FEATURES else 16
# A tile of queries against examples: each value loaded serves several sums, as many as registers hold.
_TILE = 4 if _REGISTER_BYTES == 64 else 3
# Columns are taken a strip at a time, which stays in the processor's cache. It also keeps byte sums
# within 32 bits, where they are exact and the processor has single instructions for them.
_STRIP_BYTES = 4096

_ROWS = types.int64[::1]
_INT32 = ir.IntType(32)


@cache
def distance_loop(dtype: np.dtype[Any], squared: bool) -> Callable[..., None]:
    """`loop(queries, query_rows, examples, example_rows, distances)`, which adds to `distances`.

    `distances` is float64 [example_rows, query_rows]: sums of absolute or of squared differences.
    """
    matrix = types.Array(from_dtype(dtype), 2, "C", readonly=True)
    tile_sums, strip = _tile_sums(dtype, squared), _STRIP_BYTES // dtype.itemsize

    def loop(queries: Any, query_rows: Any, examples: Any, example_rows: Any, distances: Any) -> None:
        width, across, down = queries.shape[1], len(query_rows), len(example_rows)
        for start in range(0, width, strip):
            columns = min(strip, width - start)
            for e in range(0, down, _TILE):
                for q in range(0, across, _TILE):
                    sums = tile_sums(examples, example_rows, e, queries, query_rows, q, start, columns)
                    for i in range(min(_TILE, down - e)):
                        for j in range(min(_TILE, across - q)):
                            distances[e + i, q + j] += sums[i * _TILE + j]

    return _compiled(loop, matrix, _ROWS, matrix, _ROWS, types.float64[:, ::1])


@cache
def keeping_loop() -> Callable[..., None]:
    """`loop(distances, query_rows, example_rows, best, neighbours)`, which updates the last two.

    They are [all queries, k], sorted by distance and then by row, so blocks may come in any order.
    """

    def loop(distances: Any, query_rows: Any, example_rows: Any, best: Any, neighbours: Any) -> None:
        last = best.shape[1] - 1
        for e in range(len(example_rows)):
            for q in range(len(query_rows)):
                distance, query, example = distances[e, q], query_rows[q], example_rows[e]
                place = last
                while place >= 0 and distance <= best[query, place]:
                    if distance == best[query, place] and example > neighbours[query, place]:
                        break
                    if place < last:
                        best[query, place + 1] = best[query, place]
                        neighbours[query, place + 1] = neighbours[query, place]
                    best[query, place], neighbours[query, place] = distance, example
                    place -= 1

    return _compiled(loop, types.float64[:, :], _ROWS, _ROWS, types.float64[:, ::1], types.int64[:, ::1])


def _compiled(loop: Callable[..., None], *arguments: Any) -> Callable[..., None]:
    compiled: Callable[..., None] = njit(types.void(*arguments), nogil=True)(loop)
    return compiled


def _tile_sums(dtype: np.dtype[Any], squared: bool) -> Any:
    """The innermost loop, as LLVM instructions that suit any processor.

    numba would widen its arithmetic to 64 bits, which hides from LLVM that this is a sum of absolute
    differences (psadbw, uabd) or of products (pmaddwd).
    """
    whole = dtype.kind == "u"
    number = types.int32 if whole else types.float32
    result = types.UniTuple(number, _TILE**2)
    add, lane_bytes = (_add_bytes, 2 if squared else 1) if whole else (_add_floats, 4)

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start, columns = arguments[6:]
        sides = [
            _tile_rows(context, builder, signature.args[at : at + 2], arguments[at : at + 3], start)
            for at in (0, 3)
        ]
        totals = [cgutils.alloca_once_value(builder, context.get_constant(number, 0)) for _ in result]
        with cgutils.for_range(builder, columns) as column:
            values = [[builder.load(builder.gep(row, [column.index])) for row in side] for side in sides]
            for total, (a, b) in zip(totals, product(*values), strict=True):
                builder.store(add(builder, builder.load(total), a, b, squared), total)
            body = builder.block
        # Left alone, LLVM takes as many columns a step as there are 32-bit lanes, and wastes the rest.
        _ask_for_lanes(body.terminator, _REGISTER_BYTES // lane_bytes)
        return context.make_tuple(builder, result, [builder.load(total) for total in totals])

    @intrinsic
    def tile_sums(_: Any, a: Any, a_rows: Any, i: Any, b: Any, b_rows: Any, j: Any, at: Any, n: Any) -> Any:
        return result(a, a_rows, i, b, b_rows, j, at, n), write

    return tile_sums


def _tile_rows(context: Any, builder: Any, kinds: Any, side: Any, start: Any) -> list[Any]:
    """Pointers to `matrix[rows[first + i], start]`. A tile that passes the last row repeats it."""
    *arrays, first = side
    matrix, rows = (
        context.make_array(kind)(context, builder, array) for kind, array in zip(kinds, arrays, strict=True)
    )
    pointers = []
    for step in range(_TILE):
        place = builder.add(first, first.type(step))
        place = builder.select(builder.icmp_signed("<", place, rows.nitems), place, first)
        row = builder.load(builder.gep(rows.data, [place]))
        pointers.append(cgutils.get_item_pointer(context, builder, kinds[0], matrix, [row, start]))
    return pointers


def _add_bytes(builder: Any, total: Any, a: Any, b: Any, squared: bool) -> Any:
    gap = builder.sub(builder.zext(a, _INT32), builder.zext(b, _INT32))
    if squared:
        return builder.add(total, builder.mul(gap, gap))
    return builder.add(total, builder.select(builder.icmp_signed("<", gap, _INT32(0)), builder.neg(gap), gap))


def _add_floats(builder: Any, total: Any, a: Any, b: Any, squared: bool) -> Any:
    gap = builder.fsub(a, b)
    if squared:
        term = builder.fmul(gap, gap, flags=["contract"])
    else:
        term = builder.call(builder.module.declare_intrinsic("llvm.fabs", [gap.type]), [gap])
    return builder.fadd(total, term, flags=["reassoc", "contract"])


def _ask_for_lanes(branch: Any, lanes: int) -> None:
    """Hints for the loop that `branch` repeats. LLVM wants them in a list that starts with itself."""
    module = branch.module
    wishes = {"llvm.loop.vectorize.width": lanes, "llvm.loop.interleave.count": 1}
    hints = [module.add_metadata([name, _INT32(value)]) for name, value in wishes.items()]
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, *hints)
    branch.set_metadata("llvm.loop", loop)
