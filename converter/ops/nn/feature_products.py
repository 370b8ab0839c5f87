"""Products of two computed feature maps."""

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import (
    Value,
    arange,
    cast,
    fail_if,
    maximum,
    op,
    require_equal,
    reshape,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape


@lowers("conv_shift", keeps_lod="x", near_zero="sums")
def conv_shift(x: Value, y: Value) -> Value:
    """The circular correlation of each row of x with that row of y, which is centred."""
    require(x.rank == y.rank == 2, "X and Y must have rank 2")
    (rows, width), taps = x.shape, y.shape[1]
    y = require_shape(y, [rows, taps], "Y")
    y = require_equal(y, taps % 2, 1, "the width of Y must be odd")
    y = fail_if(y, taps > width, "Y must not be wider than X")
    places = (unsqueeze(arange(width), 1) + arange(taps) - taps // 2) % maximum(width, 1)
    return op.ReduceSum(op.Gather(x, places, axis=1) * unsqueeze(y, 1), [2], keepdims=0)


@lowers("fsp", keeps_lod="x", near_zero="sums")
def fsp(x: Value, y: Value) -> Value:
    """For each channel of x and each of y, the mean of their product over the picture."""
    require(x.rank == y.rank == 4, "X and Y must have rank 4")
    batch, _, height, width = x.shape
    y = require_shape(y, [batch, y.shape[1], height, width], "Y")
    x, y = (reshape(each, [batch, each.shape[1], height * width]) for each in (x, y))
    return x @ transpose(y, [0, 2, 1]) / cast(height * width, x.dtype)
