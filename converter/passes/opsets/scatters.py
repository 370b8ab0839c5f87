"""ScatterElements with a reduction: sort the updates by their target, and reduce each run."""

from collections.abc import Callable
from typing import Any

from paddleops.converter.base.dtypes import INT64, is_float, is_integer
from paddleops.converter.graph.emit import constant, op, with_shape
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.passes.opsets.table import below
from paddleops.converter.toolkit.control.flow import loop
from paddleops.converter.toolkit.elementary import any_true
from paddleops.converter.toolkit.prefix_scan import shift_right
from paddleops.converter.toolkit.shapes import (
    arange,
    cast,
    full,
    product,
    reshape,
    slice_axis,
    unsqueeze,
)
from paddleops.converter.toolkit.sorting import ascending_order

# As in ONNX Runtime's kernel, a NaN among the updates is passed over by max and min.
_COMBINATIONS: dict[str, Callable[[Value, Value], Value]] = {
    "add": op.Add,
    "mul": op.Mul,
    "max": lambda old, new: op.Where(old < new, new, old),
    "min": lambda old, new: op.Where(old > new, new, old),
}


def _reduces_by(*reductions: str) -> Callable[[Any], bool]:
    return lambda node: node.attributes.get("reduction") in reductions


@below(16, "ScatterElements", when=_reduces_by("add", "mul"))
@below(18, "ScatterElements", when=_reduces_by("max", "min"))
def _scatter(x: Value, index: Value, updates: Value, *, reduction: str, axis: int = 0) -> Value:
    if axis == 0 and (rows := _whole_rows(x, index)) is not None:
        return _into_rows(x, op.Gather(arange(x.shape[0]), rows), updates, reduction)
    # Gathering the places resolves negative indices, and fails on those out of range.
    size, count = product(x.shape), product(index.shape)
    places = op.GatherElements(reshape(arange(size), x.shape), index, axis=axis)
    flat = _into_rows(
        reshape(x, [size]), reshape(places, [count]), reshape(updates, [count]), reduction
    )
    return reshape(flat, x.shape)


def _whole_rows(x: Value, index: Value) -> Value | None:
    """The vector that the index repeats across x's rows, if it does."""
    column = index.node.inputs[0] if index.node.op_type == "Expand" else None
    if column is None or column.dims != (index.shape[0], *[1] * (x.rank - 1)):
        return None
    return reshape(column, index.shape[:1]) if index.shape[1:] == x.shape[1:] else None


def _into_rows(x: Value, rows: Value, updates: Value, reduction: str) -> Value:
    combine, order = _COMBINATIONS[reduction], ascending_order(rows)
    rows, updates = op.Gather(rows, order), op.Gather(updates, order)
    firsts, lasts = (_ends_of_runs(rows, x.shape[0], side) for side in (-1, 1))
    if reduction == "add" and is_integer(x.dtype):
        # Differences of a running sum are exact in integers, even if it wraps round.
        sums = op.CumSum(op.Concat(full([1, *x.shape[1:]], 0, x.dtype), updates, axis=0), 0)
        return x + (op.Gather(sums, lasts) - op.Gather(sums, _before(firsts)))
    if reduction in ("max", "min") and is_float(x.dtype):
        neutral = float("-inf" if reduction == "max" else "inf")
        updates = op.Where(op.IsNaN(updates), neutral, updates)
    totals = _running(combine, rows, updates)
    totals = op.Gather(op.Concat(full([1, *x.shape[1:]], 0, x.dtype), totals, axis=0), lasts)
    return op.Where(_as_column(lasts > 0, x), combine(x, totals), x)


def _ends_of_runs(rows: Value, size: Dim, side: int) -> Value:
    """Where each row first (side -1) or last (side 1) occurs, counting from 1. 0 if nowhere."""
    count = rows.shape[0]
    bordered = op.Concat([-1], rows, [-1], axis=0)
    is_inner = op.Equal(rows, slice_axis(bordered, 1 + side, count + (1 + side)))
    # All but the ends land on one spare place.
    targets = op.Where(is_inner, size, rows)
    ends = op.ScatterElements(full([size + 1], 0, INT64), targets, arange(count) + 1)
    return slice_axis(ends, 0, size)


def _before(places: Value) -> Value:
    return places - cast(places > 0, INT64)


def _running(combine: Callable[[Value, Value], Value], rows: Value, updates: Value) -> Value:
    """Each update combined with the earlier ones of its row, doubling the reach each round."""

    def is_joined(reach: Value) -> Value:
        return op.Equal(rows, shift_right(rows, 0, reach, -1))

    def doubled(_: Value, reach: Value, totals: Value) -> list[Value]:
        joined = combine(shift_right(totals, 0, reach, 0), totals)
        totals = op.Where(_as_column(is_joined(reach), totals), joined, totals)
        return [reach * 2, with_shape(totals, updates.shape)]

    def proceed(reach: Value, _: Value) -> Value:
        return any_true(is_joined(reach))

    return loop(doubled, [constant(1), updates], proceed=proceed)[1]


def _as_column(flags: Value, x: Value) -> Value:
    return unsqueeze(flags, *range(1, x.rank))
