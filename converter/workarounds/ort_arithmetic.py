"""Kernels of ONNX Runtime that lose digits or NaNs.

Sizes and offsets go through the same kernels unharmed, so a lowering asks for these on its data.
"""

from collections.abc import Callable

from paddleops.converter.base.dtypes import INT64, is_float
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.prefix_scan import running_product
from paddleops.converter.toolkit.shapes import arange, cast, full, numbers_of, product

_HALF_OF_INT64 = 1 << 31
_LONGEST_SHAPE = 9


def sum_int64(x: Value, reduce_sum: Callable[[Value], Value]) -> Value:
    """ReduceSum adds integers as doubles, which hold the sum of each half exactly."""
    if not current().target.int64:
        return reduce_sum(x)
    high = x / _HALF_OF_INT64
    low = x - high * _HALF_OF_INT64
    return reduce_sum(high) * _HALF_OF_INT64 + reduce_sum(low)


def product_int64(x: Value, axis: int) -> Value:
    """ReduceProd multiplies integers as doubles, and so loses the low digits."""
    if x.rank == 1 and isinstance(x.shape[0], int) and x.shape[0] <= _LONGEST_SHAPE:
        return cast(product(numbers_of(x)), INT64)
    one = full([*x.shape[:axis], 1, *x.shape[axis + 1 :]], 1, INT64)
    return op.Gather(running_product(op.Concat(one, x, axis=axis), axis), -1, axis=axis)


def larger(x: Value, y: Value) -> Value:
    """Max and Min go wrong on large int64 values."""
    return op.Max(x, y) if is_float(x.dtype) else op.Where(x > y, x, y)


def smaller(x: Value, y: Value) -> Value:
    return op.Min(x, y) if is_float(x.dtype) else op.Where(x < y, x, y)


def restore_nan(extreme: Value, sum_of_magnitudes: Value) -> Value:
    """ReduceMax and ReduceMin skip most NaNs. The sum is NaN only if one of its terms is."""
    return op.Where(sum_of_magnitudes > -1, extreme, sum_of_magnitudes)  # OpenCV 4 has no IsNaN


def count_from(start: Value, step: Value, count: Dim) -> Value:
    """In place of a Range, which counts floats in float64, and so at times finds one too many.

    A Range that feeds a Gather is also read as a slice, in which negative bounds wrap.
    """
    return start + arange(count, start.dtype) * step
