"""PaddleSlim's quantisers, in its old format and its new one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes


def _top(bits: int) -> int:
    return int(2 ** (bits - 1) - 1)


def _against(x: Array, scale: Array, axis: int) -> Array:
    """The scale on the axis, or as one number if that is negative."""
    return scale.reshape([size if i == axis else 1 for i, size in enumerate(x.shape)])


def _quantize(x: Array, scale: Array, top: int, round_type: int, axis: int = -1) -> Array:
    scale = _against(x, scale, axis).astype(x.dtype)
    inverse = 1 / np.where(scale <= 1e-30, scale + 1e-6, scale)
    if round_type == 0:
        return np.asarray(np.clip(np.rint(top * inverse * x), -top - 1, top))
    fraction, whole = np.modf(top * inverse * np.clip(x, -scale, scale))
    return np.asarray(whole + np.trunc(2 * fraction))


def _dequantize(x: Array, scale: Array, top: float, axis: int = -1) -> Array:
    return x.astype(scale.dtype) * _against(x, scale, axis) / top


@computes("fake_quantize_abs_max", keeps_lod="x")
def quantize_abs_max(x: Array, *, bit_length: int = 8, round_type: int = 1) -> tuple[Array, Array]:
    scale = np.abs(x).max(initial=0).reshape(1)
    return _quantize(x, scale, _top(bit_length), round_type), scale


@computes("fake_quantize_dequantize_abs_max", keeps_lod="x")
def quantize_dequantize_abs_max(
    x: Array, *, bit_length: int = 8, round_type: int = 1
) -> tuple[Array, Array]:
    levels, scale = quantize_abs_max(x, bit_length=bit_length, round_type=round_type)
    return _dequantize(levels, scale, _top(bit_length)), scale


@computes("fake_channel_wise_quantize_abs_max", keeps_lod="x")
def quantize_channels(
    x: Array,
    saved_scale: Array | None = None,
    *,
    bit_length: int = 8,
    round_type: int = 1,
    quant_axis: int = 0,
    is_test: bool = False,
) -> tuple[Array, Array]:
    others = tuple(axis for axis in range(x.ndim) if axis != quant_axis)
    scale = saved_scale if is_test else np.abs(x).max(axis=others, initial=0)
    require(scale is not None, "with is_test it needs a saved OutScale")
    scale = np.asarray(scale)
    return _quantize(x, scale, _top(bit_length), round_type, quant_axis), scale


@computes("fake_channel_wise_quantize_dequantize_abs_max", keeps_lod="x")
def quantize_dequantize_channels(
    x: Array, *, bit_length: int = 8, round_type: int = 1, quant_axis: int = 0
) -> tuple[Array, Array]:
    levels, scale = quantize_channels(
        x, bit_length=bit_length, round_type=round_type, quant_axis=quant_axis
    )
    return _dequantize(levels, scale, _top(bit_length), quant_axis), scale


@computes("fake_quantize_moving_average_abs_max", "fake_quantize_range_abs_max", keeps_lod="x")
def quantize_learnt(
    x: Array,
    in_scale: Array,
    in_accum: Any = None,
    in_state: Any = None,
    *,
    moving_rate: float = 0.9,
    window_size: int = 10000,
    bit_length: int = 8,
    round_type: int = 1,
    is_test: bool = False,
) -> tuple[Array, Array]:
    require(is_test, "it is still learning its scale")
    return _quantize(x, in_scale, _top(bit_length), round_type), in_scale


@computes("fake_quantize_dequantize_moving_average_abs_max", keeps_lod="x")
def quantize_dequantize_learnt(
    x: Array,
    in_scale: Array,
    in_accum: Any = None,
    in_state: Any = None,
    *,
    moving_rate: float = 0.9,
    bit_length: int = 8,
    round_type: int = 1,
    is_test: bool = False,
) -> tuple[Array, Array]:
    levels, scale = quantize_learnt(
        x, in_scale, bit_length=bit_length, round_type=round_type, is_test=is_test
    )
    return _dequantize(levels, scale, _top(bit_length)), scale


@computes("fake_dequantize_max_abs", keeps_lod="x")
def dequantize_max_abs(x: Array, scale: Array, *, max_range: float) -> Array:
    return _dequantize(x, scale, max_range)


@computes("fake_channel_wise_dequantize_max_abs", keeps_lod="x")
def dequantize_channels(
    x: Array,
    scales: Sequence[Array],
    *,
    quant_bits: Sequence[int] = (8,),
    quant_axis: int = 0,
    x_num_col_dims: int = 1,
) -> Array:
    if len(scales) == 1:
        return _dequantize(x, scales[0], _top(quant_bits[0]), quant_axis)
    by_channel = x * _against(x, scales[0], x_num_col_dims)
    return _dequantize(by_channel, scales[1], _top(quant_bits[0]) * _top(quant_bits[1]))


@computes("quantize_linear", keeps_lod="x")
def quantize_linear(
    x: Array,
    scale: Array,
    zero_point: Any = None,
    in_accum: Any = None,
    in_state: Any = None,
    *,
    quant_axis: int = 0,
    bit_length: int = 8,
    qmin: int | None = None,
    qmax: int | None = None,
    round_type: int = 0,
    is_test: bool = True,
    only_observer: bool = False,
) -> Array:
    require(is_test or only_observer, "it is still learning its scale")
    require(qmax not in (448, 57344) or only_observer, "quantising to float8 is not supported")
    top = qmax or _top(bit_length)
    return x if only_observer else _quantize(x, scale, top, round_type, quant_axis)


@computes("dequantize_linear", keeps_lod="x")
def dequantize_linear(
    x: Array,
    scale: Array,
    zero_point: Any = None,
    in_accum: Any = None,
    in_state: Any = None,
    *,
    quant_axis: int = 0,
    bit_length: int = 8,
    qmin: int | None = None,
    qmax: int | None = None,
    round_type: int = 0,
    only_observer: bool = False,
) -> Array:
    return x if only_observer else _dequantize(x, scale, qmax or _top(bit_length), quant_axis)
