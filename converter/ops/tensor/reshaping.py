"""Ops that measure a tensor, or rearrange its axes."""

from collections.abc import Sequence
from functools import reduce

from paddleops.converter import toolkit
from paddleops.converter.base.dtypes import INT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.program.binding import Hint
from paddleops.converter.toolkit import Dim, Value, axis_of, cast, is_size, op, product
from paddleops.converter.toolkit.checks import emit_check


def with_lod_of_rows(y: Value, x: Value) -> Value:
    """y, with x's LoD if it has as many rows."""
    has_same_rows = bool(x.dims and y.dims) and x.shape[0] == y.shape[0]
    return y.with_lod(x.lod if has_same_rows else ())


@lowers("shape64", reads_only_shape=True, on_complex=overloads.on_part)
def shape64(x: Value) -> Value:
    return op.Shape(x)


@lowers("shape", reads_only_shape=True, on_complex=overloads.on_part)
def shape(x: Value) -> Value:
    return cast(op.Shape(x), INT32)


@lowers("numel", fixes_rank=True, reads_only_shape=True, on_complex=overloads.on_part)
def numel(x: Value) -> Value:
    return op.Size(x) if x.dims is None else cast(product(x.shape), INT64)


@lowers("at_least_1d", keeps_lod="x", internal=True, may_copy=True, on_complex=overloads.linear)
def at_least_1d(x: Value) -> Value:
    return toolkit.unsqueeze(x, 0) if x.dims == () else x


@lowers("reshape", fixes_rank=True, rearranges=True, on_complex=overloads.linear)
def reshape(x: Value, shape: Sequence[Dim], *, shares_lod: bool | None = None) -> Value:
    known = [size for size in shape if isinstance(size, int)]
    require(min(known, default=0) >= -1, f"a size must be at least -1, not {min(known, default=0)}")
    require(known.count(-1) <= 1, "only one size may be -1")
    if x.dims is not None and all(isinstance(size, int) or is_size(size) for size in shape):
        y = toolkit.reshape(x, _with_copied_sizes(x, shape))
    else:
        # A number that comes at run time may itself be 0 or -1, which ONNX reads as Paddle does.
        sizes = [_certain_size(x, axis, size) for axis, size in enumerate(shape)]
        y = op.Reshape(x, list(shape), shape=sizes)
    if shares_lod is None:
        return with_lod_of_rows(y, x)
    return y.with_lod(x.lod if shares_lod else ())


def _with_copied_sizes(x: Value, shape: Sequence[Dim]) -> Sequence[Dim]:
    """0 copies X's size, except where only a true 0 can fit an empty X."""
    copied = [
        x.shape[axis] if size == 0 and axis < x.rank else size for axis, size in enumerate(shape)
    ]
    is_empty = 0 in x.shape
    return shape if is_empty and 0 not in copied and -1 not in shape else copied


def _certain_size(x: Value, axis: int, size: Dim) -> Dim | None:
    if size == 0:
        return x.dims[axis] if x.dims and axis < x.rank else None
    return size if is_size(size) else None


@lowers("transpose", rearranges=True, on_complex=overloads.linear)
def transpose(x: Value, *, perm: Sequence[int]) -> Value:
    order = [axis_of(axis, len(perm)) for axis in perm]
    require(len(set(order)) == len(order) == x.rank, f"{list(perm)} must name each axis once")
    return toolkit.transpose(x, order).with_lod(())


@lowers("squeeze", takes_any_rank=True, rearranges=True, on_complex=overloads.linear)
def squeeze(x: Value, axis: Sequence[int] = (), *, any_rank: Hint = False) -> Value:
    """Paddle leaves alone an axis that is not of size 1, so the result's rank may vary.

    Unless `any_rank` allows that, a dynamic axis that is named must be 1 when the model runs.
    """
    if x.dims is None:
        return _squeezed_at_run_time(x, axis)
    if x.rank == 0:
        return x
    named = sorted({axis_of(a, x.rank) for a in axis}) or range(x.rank)
    is_open = any(isinstance(x.shape[a], Value) for a in named)
    if is_open and any_rank:
        return _squeezed_at_run_time(x, axis)
    ones = [a for a in named if x.shape[a] == 1 or (axis and isinstance(x.shape[a], Value))]
    if is_open and not axis:
        for size in x.shape:
            if isinstance(size, Value):
                message = "squeeze with no axes needs every dynamic size to differ from 1"
                x = toolkit.fail_if(x, op.Equal(size, 1), message)
    if is_open and axis:
        message = "an axis is not of size 1, and the ops that follow need one rank"
        return with_lod_of_rows(emit_check("Squeeze", [x, ones], message), x)
    return with_lod_of_rows(toolkit.squeeze(x, *ones), x)


def _squeezed_at_run_time(x: Value, axes: Sequence[int]) -> Value:
    sizes = op.Shape(x)
    is_dropped = op.Equal(sizes, 1)
    if axes:
        rank = op.Size(sizes)
        named = [op.Equal(toolkit.arange(rank), rank + axis if axis < 0 else axis) for axis in axes]
        is_dropped &= reduce(op.Or, named)
    return op.Reshape(x, op.Compress(sizes, ~is_dropped, axis=0), allowzero=1)


@lowers("unsqueeze", takes_any_rank=True, rearranges=True, on_complex=overloads.linear)
def unsqueeze(x: Value, axis: Sequence[int] = ()) -> Value:
    """Each axis counts in the tensor that the ones before it have made."""
    if x.dims is None:
        return reduce(toolkit.unsqueeze, axis, x)
    is_new = [False] * x.rank
    for position in axis:
        is_new.insert(axis_of(position, len(is_new) + 1), True)
    return with_lod_of_rows(toolkit.unsqueeze(x, *(a for a, new in enumerate(is_new) if new)), x)


@lowers("flatten", rearranges=True, on_complex=overloads.linear)
def flatten(x: Value, *, start_axis: int = 1, stop_axis: int = 1) -> Value:
    if x.rank == 0:
        return toolkit.unsqueeze(x, 0)
    start, stop = axis_of(start_axis, x.rank), axis_of(stop_axis, x.rank) + 1
    require(start < stop, f"start_axis {start_axis} comes after stop_axis {stop_axis}")
    sizes = [*x.shape[:start], product(x.shape[start:stop]), *x.shape[stop:]]
    return with_lod_of_rows(toolkit.reshape(x, sizes), x)


@lowers("flatten2")
def flatten2(x: Value, *, axis: int = 1) -> Value:
    require(0 <= axis <= x.rank, f"axis must be from 0 to the rank {x.rank}, not {axis}")
    return with_lod_of_rows(
        toolkit.reshape(x, [product(x.shape[:axis]), product(x.shape[axis:])]), x
    )
