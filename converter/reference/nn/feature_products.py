"""Products of two computed feature maps."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape


@computes("conv_shift", keeps_lod="x")
def conv_shift(x: Array, y: Array) -> Array:
    (rows, width), taps = x.shape, y.shape[-1]
    require_shape(y, [rows, taps], "Y")
    require(taps % 2 == 1 and taps <= width, "the width of Y must be odd, and at most that of X")
    result = np.zeros_like(x)
    for tap in range(taps):
        result += np.roll(x, taps // 2 - tap, axis=1) * y[:, [tap]]
    return result


@computes("fsp", keeps_lod="x")
def fsp(x: Array, y: Array) -> Array:
    batch, _, height, width = x.shape
    require_shape(y, [batch, y.shape[1], height, width], "Y")
    return np.asarray(np.einsum("nahw,nbhw->nab", x, y) / (height * width))
