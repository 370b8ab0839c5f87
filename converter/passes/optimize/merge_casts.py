"""A Cast that loses nothing is needless before another."""

import numpy as np
from onnx import helper

from paddleops.converter.base.dtypes import DType, is_float, is_integer
from paddleops.converter.graph.pattern import pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.shapes import cast


@rewrites(pat.Cast(var.middle(pat.Cast(var.x)), to=var.to))
def merge_casts(x: Value, middle: Value, to: int) -> Value | None:
    dtype = helper.tensor_dtype_to_np_dtype(to)
    # Out of range, runtimes cast a float and an integer differently: so the end must fit as well.
    return cast(x, dtype) if _holds(middle.dtype, x.dtype) and _holds(dtype, x.dtype) else None


def _holds(wide: DType, narrow: DType) -> bool:
    if is_integer(narrow) and is_float(wide) and wide.itemsize <= narrow.itemsize:
        return False  # NumPy calls int64 to float64 safe
    return bool(np.can_cast(narrow, wide))
