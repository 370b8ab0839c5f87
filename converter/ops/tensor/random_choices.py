"""Random orders, picks and crops."""

from collections.abc import Sequence
from typing import Any

from paddleops.converter.base.dtypes import FLOAT64, INT64, DType
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.tensor.random import draw_uniform, uniform
from paddleops.converter.toolkit import (
    Value,
    arange,
    broadcast_to,
    cast,
    emit,
    fail_if,
    op,
    slice_axis,
    unsqueeze,
)


@lowers("randperm", random=True)
def randperm(*, n: int, dtype: DType = INT64, seed: int = 0) -> Value:
    require(n >= 0, f"n must not be negative, and is {n}")
    if n == 0:
        return arange(0, dtype)
    _, order = emit("TopK", [draw_uniform([n], seed=seed), [n]], shapes=[[n], [n]])
    return cast(order, dtype)


@lowers("sampling_id", random=True)
def sampling_id(x: Value, *, min: float = 0.0, max: float = 1.0, seed: int = 0) -> Value:
    """The first column at which a row's running sum passes a uniform sample, or else the last."""
    require(x.rank == 2, f"X must have rank 2, not {x.rank}")
    require(min < max, f"min, {min}, must be below max, {max}")
    marks = uniform([x.shape[0], 1], min, max, dtype=FLOAT64, seed=seed)
    totals = op.CumSum(cast(slice_axis(x, 0, x.shape[1] - 1, 1), FLOAT64), 1)
    passes_so_far = op.CumSum(cast(totals > marks, INT64), 1)
    return op.ReduceSum(cast(passes_so_far < 1, INT64), [1], keepdims=0)


@lowers("random_crop", random=True)
def random_crop(
    x: Value, seed: Any = None, *, shape: Sequence[int], startup_seed: int = 0
) -> Value:
    """`shape` is that of the last axes. Each item of the others is cropped at its own place."""
    leading = x.rank - len(shape)
    require(leading >= 0 and all(n >= 1 for n in shape), f"X cannot be cropped to {list(shape)}")
    for axis, length in enumerate(shape, leading):
        size = x.shape[axis]
        x = fail_if(x, size < length, "the crop is larger than X")
        unit = draw_uniform([*x.shape[:leading], *[1] * len(shape)])
        starts = cast(unit * cast(size - length + 1, FLOAT64), INT64)
        taps = starts + unsqueeze(arange(length), *range(1, x.rank - axis))
        taps = broadcast_to(taps, [*x.shape[:axis], length, *x.shape[axis + 1 :]])
        x = op.GatherElements(x, taps, axis=axis)
    return x
