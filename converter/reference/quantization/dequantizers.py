"""Rows of an int8 embedding, back as floats."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes


@computes("dequantize_abs_max", keeps_lod="x")
def dequantize_abs_max(x: Array, scale: Array, *, max_range: float) -> Array:
    require(x.dtype == np.int8 and scale.dtype == FLOAT32, "it takes int8 and float32")
    return np.asarray(x.astype(np.float64) * scale.flat[0] / max_range, FLOAT32)


@computes("dequantize_log", keeps_lod="x")
def dequantize_log(x: Array, dict: Array) -> Array:
    require(x.dtype == np.int8 and dict.dtype == FLOAT32, "it takes int8 and float32")
    return np.asarray(dict.ravel()[x & 0x7F] * np.where(x < 0, -1, 1), FLOAT32)
