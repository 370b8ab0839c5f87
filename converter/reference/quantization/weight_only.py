"""A linear layer whose weight is stored in 8 or 4 bits, in the order that a GPU's kernel reads."""

from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.nn.fused import linear


@computes("weight_only_linear", keeps_lod="x")
def weight_only_linear(
    x: Array,
    weight: Array,
    bias: Array | None,
    weight_scale: Array,
    *,
    weight_dtype: Literal["int8", "int4"],
    arch: Literal[70, 75, 80, 86, 89, 90] = 80,
    group_size: Literal[-1, 64, 128] = -1,
) -> Array:
    stored, bits = weight.ravel().view(np.uint8), int(weight_dtype[-1])
    if bits == 4:
        stored = np.stack([stored & 15, stored >> 4], axis=1).ravel()
    rows = weight.shape[1]
    columns = stored.size // rows
    require(rows % 64 == 0 and columns % 16 == 0, "its weight does not fill whole tiles")
    levels = stored[_places(rows, columns, bits, arch)].astype(FLOAT64) - 2 ** (bits - 1)
    scales = weight_scale.astype(FLOAT64)
    if group_size == -1:
        require_shape(scales, [columns], "weight_scale")
    else:
        scales = scales.repeat(group_size, axis=0)
        require_shape(scales, levels.shape, "weight_scale, once repeated,")
    return linear(x, levels * scales, bias).astype(x.dtype)


def _places(rows: int, columns: int, bits: int, arch: int) -> Array:
    """Where Paddle's `weight_quantize` stores each element of the matrix."""
    row, column = np.ogrid[:rows, :columns]
    word = 32 // bits
    place = row * columns + column
    if arch != 70:
        block, side_by_side = 4 * word, word // 2
        row = row // block * block + row % 8 // 2 * word + row % block // 8 * 2 + row % 2
        tile = (column // side_by_side * (rows // 64) + row // 64) * side_by_side
        place = (tile + column % side_by_side) * 64 + row % 64
    return place // word * word + place % 2 * (word // 2) + place % word // 2
