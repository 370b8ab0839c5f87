"""Features that are added to each step."""

from paddleops.converter.base.dtypes import FLOAT64, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.sequence._operands import only_level
from paddleops.converter.toolkit import (
    Value,
    arange,
    cast,
    fail_if,
    maximum,
    op,
    require_equal,
    slice_axis,
    unsqueeze,
)


@lowers("add_position_encoding", keeps_lod="x")
def add_position_encoding(x: Value, *, alpha: float = 1, beta: float = 1) -> Value:
    require(x.rank == (2 if x.lod else 3), "X must have rank 2 with LoD, or rank 3 without")
    require(is_float(x.dtype), f"X must have a float dtype, not {x.dtype}")
    x = require_equal(x, x.shape[-1] % 2, 0, "the last dim of X must be even")
    half = x.shape[-1] // 2
    # Far along a sequence, an angle in float32 has lost the digits that its sine depends on.
    exponents = arange(half, FLOAT64) / cast(maximum(half - 1, 1), FLOAT64)
    exponents = op.Where(cast(half, FLOAT64) > 1, exponents, 1)
    steps = only_level(x).longest if x.lod else x.shape[1]
    angles = unsqueeze(arange(steps, FLOAT64), 1) / op.Pow(cast(10000, FLOAT64), exponents)
    table = cast(op.Concat(op.Sin(angles), op.Cos(angles), axis=1) * beta, x.dtype)
    encodings = op.Gather(table, only_level(x).positions) if x.lod else table
    return op.Add(x * alpha, encodings, shape=x.shape)


@lowers("cvm", keeps_lod="x")
def cvm(x: Value, cvm: Value | None, *, use_cvm: bool = True) -> Value:
    """The first two columns count shows and clicks. Only training reads the input `cvm`."""
    require(x.rank == 2, f"X must have rank 2, not {x.rank}")
    x = fail_if(x, x.shape[1] < 2, "X must start with two columns: shows and clicks")
    features = slice_axis(x, 2, x.shape[1], axis=1)
    if not use_cvm:
        return features
    shows, clicks = (op.Log(slice_axis(x, i, i + 1, axis=1) + 1) for i in range(2))
    return op.Concat(shows, clicks - shows, features, axis=1, shape=x.shape)
