"""Gradients of ops that select, repeat or rearrange elements."""

from collections.abc import Sequence
from typing import Any

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.gradients import gradient
from paddleops.converter.ops.gradients._broadcasting import sum_copies
from paddleops.converter.ops.tensor import gathering, joining, padding, reshaping, slicing, tiling
from paddleops.converter.program.gradients import Rule
from paddleops.converter.toolkit import (
    Dim,
    Value,
    arange,
    axis_of,
    broadcast_to,
    cast,
    full,
    op,
    product,
    reshape,
    slice_axis,
    transpose,
)


def selection(name: str, forward: Rule, saved: str = "x", *, may_repeat: bool = False) -> None:
    """Lower `name_grad`, for an op whose result is elements of x.

    Run on the elements' positions, the forward op itself says where each gradient belongs.
    """

    @gradient(f"{name}_grad", f"{saved} out_grad", forward)
    def first_order(x: Value, *others: Value, **attributes: Any) -> Value:
        *indices, out_grad = others
        positions = forward(_positions_in(x), *indices, **attributes)
        return _scatter_back(x, positions, out_grad, may_repeat=may_repeat)


def _positions_in(x: Value) -> Value:
    return reshape(arange(product(x.shape)), x.shape)


def _scatter_back(x: Value, positions: Value, grad: Value, *, may_repeat: bool) -> Value:
    zeros, flat = full([product(x.shape)], 0, grad.dtype), [product(positions.shape)]
    x_grad = op.ScatterElements(
        zeros,
        reshape(positions, flat),
        reshape(grad, flat),
        reduction="add" if may_repeat else None,
    )
    return reshape(x_grad, x.shape)


selection("slice", slicing.slice_)
selection("strided_slice", slicing.strided_slice)
selection("roll", slicing.roll)
selection("gather_nd", gathering.gather_nd, "x index", may_repeat=True)
selection("index_select", gathering.index_select, "x index", may_repeat=True)


@gradient("gather_grad", "x index out_grad", gathering.gather)
def gather_grad(
    x: Value,
    index: Value,
    out_grad: Value,
    axis: int,
    negative_indices: bool,
    *,
    overwrite: bool = False,
    reads_first_row_only: bool = False,
) -> Value:
    """With `overwrite`, a row that was taken several times gets only its last gradient.

    `reads_first_row_only` is a fault of Paddle's CPU kernel: on the axes before `axis`, every index
    gets the gradient of index 0.
    """
    axis = axis_of(axis, x.rank)
    positions = gathering.gather(_positions_in(x), index, axis, negative_indices=negative_indices)
    grad = reshape(out_grad, positions.shape)
    if reads_first_row_only and axis:
        grad = broadcast_to(
            op.Slice(grad, [0] * axis, [1] * axis, shape=[None] * axis + list(grad.shape[axis:])),
            grad.shape,
        )
    if overwrite and not axis:
        rows = reshape(cast(index, INT64), [-1])
        turns = arange(rows.shape[0])
        last = op.ScatterElements(full(x.shape[:1], 0, INT64), rows, turns, reduction="max")
        is_last = reshape(
            op.Equal(op.Gather(last, rows), turns), [rows.shape[0]] + [1] * (x.rank - 1)
        )
        grad = op.Where(is_last, grad, 0)
    return _scatter_back(x, positions, grad, may_repeat=True)


def _reshape_like(x: Value, grad: Value, axis: Value | None = None) -> Value:
    return reshape(grad, x.shape)


gradient("reshape_grad flatten_grad", "x out_grad")(_reshape_like)
gradient("squeeze_grad unsqueeze_grad", "x out_grad axis?")(_reshape_like)
gradient("reshape_double_grad", "grad_out grad_x_grad")(_reshape_like)


@gradient("expand_grad", "x out_grad shape?")
def expand_grad(x: Value, out_grad: Value, shape: Value | None) -> Value:
    return sum_copies(out_grad, x.shape)


@gradient("tile_grad", "x out_grad", tiling.tile)
def tile_grad(x: Value, out_grad: Value, repeat_times: Sequence[Dim]) -> Value:
    return sum_copies(out_grad, x.shape)


@gradient("transpose_grad", "out_grad", reshaping.transpose)
def transpose_grad(out_grad: Value, perm: Sequence[int]) -> Value:
    order = [axis_of(axis, len(perm)) for axis in perm]
    require(sorted(order) == list(range(out_grad.rank)), f"{list(perm)} must name each axis once")
    return transpose(out_grad, map(order.index, range(len(order))))


@gradient("pad_grad", "x? out_grad", padding.pad)
def pad_grad(x: Value | None, out_grad: Value, pad_value: Any, paddings: Sequence[Dim]) -> Value:
    pairs = zip(out_grad.shape, paddings[::2], paddings[1::2], strict=True)
    for axis, (size, before, after) in enumerate(pairs):
        if (before, after) != (0, 0):
            out_grad = slice_axis(out_grad, before, size - after, axis)
    return out_grad


@gradient("pad_double_grad", "grad_x_grad", padding.pad)
def pad_double_grad(grad_x_grad: Value, pad_value: Any, paddings: Sequence[Dim]) -> Value:
    return padding.pad(grad_x_grad, paddings=paddings)


@lowers("concat_grad")
def concat_grad(
    x: Sequence[Value], out_grad: Value, axis: int = 0, *, merge_lod: bool = True
) -> list[Value]:
    parts = joining.split(out_grad, [each.shape[axis] for each in x], axis)
    return [
        reshape(part, each.shape).with_lod(each.lod) for part, each in zip(parts, x, strict=True)
    ]


@lowers("stack_grad")
def stack_grad(x: Sequence[Value] | None, out_grad: Value, *, axis: int = 0) -> list[Value]:
    return joining.unstack(out_grad, axis=axis, num=len(x or ()))


@lowers("unstack_grad")
def unstack_grad(out_grad: Sequence[Value], *, axis: int = 0, num: int = 0) -> Value:
    return joining.stack(out_grad, axis=axis)
