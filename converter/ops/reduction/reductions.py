"""Sums, means, products, extremes and truth over axes."""

from collections.abc import Sequence
from functools import partial

from paddleops.converter.base.dtypes import BOOL, FLOAT32, INT32, INT64, DType, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops._windows import pad_axes
from paddleops.converter.toolkit import (
    Complex,
    Dim,
    Value,
    axis_of,
    cast,
    fail_if,
    op,
    product,
    reshape,
    squeeze,
    unsqueeze,
)
from paddleops.converter.toolkit.prefix_scan import running_complex_product
from paddleops.converter.workarounds.ort_arithmetic import product_int64, restore_nan, sum_int64


def known_axes(x: Value, axis: Sequence[Dim]) -> list[int]:
    """The axes in order, none of them negative. To name none is to name all."""
    known = [each for each in axis if isinstance(each, int)]
    require(len(known) == len(axis), "the axes are computed at run time, and must be constants")
    named = {axis_of(each, max(x.rank, 1)) for each in known}
    return [each for each in range(x.rank) if each in named or not named]


def reduce_with(op_type: str, x: Value, axis: Sequence[Dim], keepdim: bool = False) -> Value:
    """One of ONNX's reductions. It keeps the LoD if it keeps the rows."""
    reduce = getattr(op, op_type)
    if x.dims is None:
        return reduce(x, list(axis) or None, keepdims=int(keepdim))
    if x.rank == 0:
        return reshape(reduce(reshape(x, [1]), keepdims=0), [])
    if _vary(axis):
        rank = x.rank if keepdim else x.rank - len(axis)
        return reduce(x, list(axis), keepdims=int(keepdim), shape=[None] * rank)
    return _with_rows_of(x, axis, reduce(x, known_axes(x, axis), keepdims=int(keepdim)))


def _vary(axis: Sequence[Dim]) -> bool:
    return any(isinstance(each, Value) for each in axis)


def _with_rows_of(x: Value, axis: Sequence[Dim], result: Value) -> Value:
    keeps_rows = x.lod and not _vary(axis) and 0 not in known_axes(x, axis)
    return result.with_lod(x.lod if keeps_rows else ())


def _count(x: Value, axis: Sequence[Dim]) -> Dim:
    if x.dims is None and not axis:
        return op.Size(x)
    if x.dims is None or _vary(axis):
        return op.ReduceProd(op.Gather(op.Shape(x), list(axis)), keepdims=0)
    return product(x.shape[each] for each in known_axes(x, axis))


@lowers("sum", takes_any_rank=True, on_complex=overloads.linear)
def sum_(
    x: Value,
    axis: Sequence[Dim] = (),
    *,
    dtype: DType | None = None,
    keepdim: bool = False,
    widen: bool = True,
) -> Value:
    dtype = dtype or (INT64 if widen and x.dtype in (BOOL, INT32) else x.dtype)
    terms = cast(x, dtype)
    if dtype == INT64 and x.dtype not in (BOOL, INT32):
        total = sum_int64(terms, lambda half: reduce_with("ReduceSum", half, axis, keepdim))
    else:
        # A narrow sum wraps, as in Paddle, when it is cast back.
        is_narrow = dtype.kind in "biu" and dtype.itemsize <= 4
        total = reduce_with("ReduceSum", cast(terms, INT64) if is_narrow else terms, axis, keepdim)
    return _with_rows_of(x, axis, cast(total, dtype))


@lowers("mean", takes_any_rank=True, on_complex=overloads.linear)
@lowers("mean_all", on_complex=overloads.linear)
def mean(x: Value, axis: Sequence[Dim] = (), *, keepdim: bool = False) -> Value:
    if x.dtype == BOOL:
        return any_(x, axis, keepdim=keepdim)
    count = _count(x, axis)
    # Over no elements, ReduceMean gives 0 where Paddle gives NaN.
    if is_float(x.dtype) and isinstance(count, int) and count > 0:
        return reduce_with("ReduceMean", x, axis, keepdim)
    wide = x.dtype if x.dtype.itemsize > 2 or not is_float(x.dtype) else FLOAT32
    total = sum_(x, axis, dtype=wide, keepdim=keepdim)
    return _with_rows_of(x, axis, cast(total / cast(count, wide), x.dtype))


@lowers("prod")
def prod(
    x: Value | Complex, axis: Sequence[Dim] = (), *, keepdim: bool = False, reduce_all: bool = False
) -> Value | Complex:
    axis = () if reduce_all else axis
    if isinstance(x, Complex):
        return _complex_product(x, known_axes(x.real, axis), keepdim)
    if x.dtype != INT64 and (x.dtype != INT32 or _vary(axis)):
        return reduce_with("ReduceProd", x, axis, keepdim)
    axes, result = known_axes(x, axis), cast(x, INT64)
    for each in reversed(axes):
        result = product_int64(result, each)
    return _with_rows_of(x, axis, cast(unsqueeze(result, *axes) if keepdim else result, x.dtype))


def _complex_product(x: Complex, axes: Sequence[int], keepdim: bool) -> Complex:
    for axis in reversed(axes):
        # A leading 1 is the product of an empty axis.
        padded = Complex(pad_axes(x.real, {axis: (1, 0)}, 1), pad_axes(x.imag, {axis: (1, 0)}))
        running, last = running_complex_product(padded, axis), [-1] if keepdim else -1
        x = Complex(*(op.Gather(part, last, axis=axis) for part in (running.real, running.imag)))
    return x


def _extreme(
    op_type: str,
    x: Value,
    axis: Sequence[Dim] = (),
    *,
    keepdim: bool = False,
    keep_nan: bool = True,
    allow_empty: bool = False,
) -> Value:
    extreme = reduce_with(op_type, cast(x, INT32) if x.dtype == BOOL else x, axis, keepdim)
    if not allow_empty:
        extreme = fail_if(extreme, op.Equal(cast(_count(x, axis), INT64), 0), "the axis is empty")
    if keep_nan and is_float(x.dtype):
        extreme = restore_nan(extreme, reduce_with("ReduceL1", x, axis, keepdim))
    return _with_rows_of(x, axis, cast(extreme, x.dtype))


max_ = lowers("max", takes_any_rank=True)(partial(_extreme, "ReduceMax"))
min_ = lowers("min", takes_any_rank=True)(partial(_extreme, "ReduceMin"))
lowers("amax")(max_)
lowers("amin")(min_)


@lowers("logsumexp")
def logsumexp(
    x: Value, *, axis: Sequence[int] = (), keepdim: bool = False, reduce_all: bool = False
) -> Value:
    """Spelt out, because Paddle gives NaN where the largest element is infinite."""
    axis = () if reduce_all else axis
    top = reduce_with("ReduceMax", x, axis, keepdim=True)
    result = top + op.Log(reduce_with("ReduceSum", op.Exp(x - top), axis, keepdim=True))
    return result if keepdim else squeeze(result, *known_axes(x, axis))


@lowers("any", on_complex=overloads.on_truth)
def any_(x: Value, axis: Sequence[Dim] = (), *, keepdim: bool = False) -> Value:
    hits = reduce_with("ReduceMax", cast(cast(x, BOOL), INT32), axis, keepdim)
    return _with_rows_of(x, axis, hits > 0)


@lowers("all", on_complex=overloads.on_truth)
def all_(x: Value, axis: Sequence[Dim] = (), *, keepdim: bool = False) -> Value:
    # ONNX Runtime 1.23's ReduceMin over an empty axis is not positive.
    misses = reduce_with("ReduceMax", cast(~cast(x, BOOL), INT32), axis, keepdim)
    return _with_rows_of(x, axis, misses < 1)
