"""Rows of an int8 embedding, back as floats."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import Value, cast, op, reshape
from paddleops.converter.toolkit.indices import gather_in_range


def _require_dtypes(x: Value, floats: Value) -> None:
    require(x.dtype == np.int8, f"X must be int8, not {x.dtype}")
    require(floats.dtype == FLOAT32, f"its second input must be float32, not {floats.dtype}")


@lowers("dequantize_abs_max", keeps_lod="x")
def dequantize_abs_max(x: Value, scale: Value, *, max_range: float) -> Value:
    _require_dtypes(x, scale)
    return op.Gather(reshape(scale, [-1]), 0) * cast(x, FLOAT32) / max_range


@lowers("dequantize_log", keeps_lod="x")
def dequantize_log(x: Value, dict: Value) -> Value:
    """The top bit is the sign, and the others are the magnitude's place in `dict`."""
    _require_dtypes(x, dict)
    codes, message = cast(x, INT64), "a code is beyond the end of Dict"
    magnitudes = gather_in_range("Gather", reshape(dict, [-1]), codes % 128, 0, message)
    return op.Where(codes < 0, -magnitudes, magnitudes)
