"""A linear layer whose weight is stored in 8 or 4 bits, in the order that a GPU's kernel reads."""

from typing import Literal

from onnx import TensorProto

from paddleops.converter.base.dtypes import FLOAT32, INT32
from paddleops.converter.base.errors import Error, require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.nn.fused import linear
from paddleops.converter.toolkit import (
    Value,
    cast,
    emit,
    op,
    reshape,
    slice_axis,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.quantized import INT8

_TILE_ROWS = 64


@lowers("weight_only_linear", keeps_lod="x", near_zero="sums")
def weight_only_linear(
    x: Value,
    weight: Value,
    bias: Value | None,
    weight_scale: Value,
    *,
    weight_dtype: Literal["int8", "int4"],
    arch: Literal[70, 75, 80, 86, 89, 90] = 80,
    group_size: Literal[-1, 64, 128] = -1,
) -> Value:
    require(weight.dtype == INT8 and weight.rank == 2, "its weight must be a matrix of int8")
    bits = 8 if weight_dtype == "int8" else 4
    columns, rows = weight.shape[0] * (8 // bits), weight.shape[1]
    if isinstance(columns, Value) or isinstance(rows, Value):
        raise Error("the shape of its weight must be known")
    require(rows % _TILE_ROWS == 0 and columns % 16 == 0, "its weight does not fill whole tiles")
    levels = _as_floats(_in_plain_order(_unpacked(weight, bits), rows, columns, bits, arch), bits)
    if group_size == -1:
        scales = cast(require_shape(weight_scale, [columns], "weight_scale"), FLOAT32)
    else:
        require(rows % group_size == 0, f"{rows} rows do not fill groups of {group_size}")
        scales = require_shape(weight_scale, [rows // group_size, columns], "weight_scale")
        scales = unsqueeze(cast(scales, FLOAT32), 1)
        levels = reshape(levels, [rows // group_size, group_size, columns])
    return cast(linear(cast(x, FLOAT32), reshape(levels * scales, [rows, columns]), bias), x.dtype)


def _unpacked(weight: Value, bits: int) -> Value:
    """The signed levels, in the stored order. Each was stored with half its range added."""
    unsigned = (cast(weight, INT32) + 256) % 256
    if bits == 8:
        return unsigned - 128
    return op.Concat(unsqueeze(unsigned % 16, 2), unsqueeze(unsigned // 16, 2), axis=2) - 8


def _in_plain_order(levels: Value, rows: int, columns: int, bits: int, arch: int) -> Value:
    """As [rows, columns]. A 32-bit word holds its even elements, and then its odd ones."""
    pairs = 16 // bits  # in a word
    if arch == 70:
        sizes, order = [rows, columns // (2 * pairs), 2, pairs], [0, 1, 3, 2]
    else:
        # Columns are stored whole, but `pairs` of them take turns, a tile each. Within a tile,
        # each four words deal out their rows in pairs.
        tile = [_TILE_ROWS // (8 * pairs), 4, 2, pairs]
        sizes = [columns // pairs, rows // _TILE_ROWS, pairs, *tile]
        order = [1, 3, 6, 4, 5, 0, 2]
    return reshape(transpose(reshape(levels, sizes), order), [rows, columns])


def _as_floats(levels: Value, bits: int) -> Value:
    """The levels as floats, from a tensor that takes no more room in the file than Paddle's."""
    if bits == 4:
        half = levels.shape[1] // 2
        low, high = slice_axis(levels, 0, half, 1), slice_axis(levels, half, 2 * half, 1)
        levels = high * 16 + (low + 8)
    (stored,) = emit("Cast", [cast(levels, INT8)], {"to": TensorProto.FLOAT}, pinned=True)
    if bits == 8:
        return stored
    high = op.Floor(stored / 16)
    return op.Concat(stored - high * 16 - 8, high, axis=1)
