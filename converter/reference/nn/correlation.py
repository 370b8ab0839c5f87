"""The cost volume of optical flow networks: each pixel against its neighbours in another frame."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from paddleops.converter.base.dtypes import FLOAT64, Array
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape


@computes("correlation")
def correlation(
    input1: Array,
    input2: Array,
    *,
    pad_size: int,
    kernel_size: Literal[1],
    max_displacement: int,
    stride1: int,
    stride2: int,
    corr_type_multiply: Literal[1] = 1,
) -> Array:
    require_shape(input2, input1.shape, "Input2")
    pads, side = [(0, 0)] * 2 + [(pad_size, pad_size)] * 2, 2 * max_displacement + 1
    first, second = (
        sliding_window_view(np.pad(x.astype(FLOAT64), pads), (side, side), (2, 3))
        for x in (input1, input2)
    )
    centres = first[:, :, ::stride1, ::stride1, max_displacement, max_displacement]
    taps = slice(max_displacement % stride2, None, stride2)
    costs = np.einsum("nchw,nchwij->nijhw", centres, second[:, :, ::stride1, ::stride1, taps, taps])
    batch, count, _, *sizes = costs.shape
    return (costs.reshape(batch, count**2, *sizes) / input1.shape[1]).astype(input1.dtype)
