"""PaddleSlim's quantisers, in its old format and its new one."""

from collections.abc import Sequence
from typing import Any, Literal

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.quantization._levels import dequantize, quantize, top_level
from paddleops.converter.toolkit import Value, axis_of, op, reshape

RoundType = Literal[0, 1]
_LEARNING = "it is still learning its scale. Save the model for inference, or set is_test."


@lowers("fake_quantize_abs_max", keeps_lod="x", quantizes=True)
def quantize_abs_max(
    x: Value, *, bit_length: int = 8, round_type: RoundType = 1
) -> tuple[Value, Value]:
    scale = reshape(op.ReduceMax(op.Abs(x), keepdims=0), [1])
    return quantize(x, scale, top_level(bit_length), round_type), scale


@lowers("fake_quantize_dequantize_abs_max", keeps_lod="x", quantizes=True)
def quantize_dequantize_abs_max(
    x: Value, *, bit_length: int = 8, round_type: RoundType = 1
) -> tuple[Value, Value]:
    levels, scale = quantize_abs_max(x, bit_length=bit_length, round_type=round_type)
    return dequantize(levels, scale / top_level(bit_length)), scale


@lowers("fake_channel_wise_quantize_abs_max", keeps_lod="x", quantizes=True)
def quantize_channels(
    x: Value,
    saved_scale: Value | None = None,
    *,
    bit_length: int = 8,
    round_type: RoundType = 1,
    quant_axis: Literal[0, 1] = 0,
    is_test: bool = False,
) -> tuple[Value, Value]:
    require(saved_scale is not None or not is_test, "with is_test it needs a saved OutScale")
    scale = saved_scale
    if scale is None:
        others = [axis for axis in range(x.rank) if axis != axis_of(quant_axis, x.rank)]
        scale = op.ReduceMax(op.Abs(x), others, keepdims=0) if others else op.Abs(x)
    return quantize(x, scale, top_level(bit_length), round_type, quant_axis), scale


@lowers("fake_channel_wise_quantize_dequantize_abs_max", keeps_lod="x", quantizes=True)
def quantize_dequantize_channels(
    x: Value, *, bit_length: int = 8, round_type: RoundType = 1, quant_axis: Literal[0, 1] = 0
) -> tuple[Value, Value]:
    levels, scale = quantize_channels(
        x, bit_length=bit_length, round_type=round_type, quant_axis=quant_axis
    )
    return dequantize(levels, scale / top_level(bit_length), quant_axis), scale


@lowers(
    "fake_quantize_moving_average_abs_max",
    "fake_quantize_range_abs_max",
    keeps_lod="x",
    quantizes=True,
)
def quantize_learnt(
    x: Value,
    in_scale: Value,
    in_accum: Any = None,
    in_state: Any = None,
    *,
    moving_rate: float = 0.9,
    window_size: int = 10000,
    bit_length: int = 8,
    round_type: RoundType = 1,
    is_test: bool = False,
) -> tuple[Value, Value]:
    require(is_test, _LEARNING)
    return quantize(x, in_scale, top_level(bit_length), round_type), in_scale


@lowers("fake_quantize_dequantize_moving_average_abs_max", keeps_lod="x", quantizes=True)
def quantize_dequantize_learnt(
    x: Value,
    in_scale: Value,
    in_accum: Any = None,
    in_state: Any = None,
    *,
    moving_rate: float = 0.9,
    bit_length: int = 8,
    round_type: RoundType = 1,
    is_test: bool = False,
) -> tuple[Value, Value]:
    require(is_test, _LEARNING)
    top = top_level(bit_length)
    return dequantize(quantize(x, in_scale, top, round_type), in_scale / top), in_scale


@lowers("fake_dequantize_max_abs", keeps_lod="x", quantizes=True)
def dequantize_max_abs(x: Value, scale: Value, *, max_range: float) -> Value:
    return dequantize(x, scale / max_range)


@lowers("fake_channel_wise_dequantize_max_abs", keeps_lod="x", quantizes=True)
def dequantize_channels(
    x: Value,
    scales: Sequence[Value],
    *,
    quant_bits: Sequence[int] = (8,),
    quant_axis: Literal[0, 1] = 0,
    x_num_col_dims: int = 1,
) -> Value:
    """One scale is a weight's. Two are a product's: its weight's, and its input's."""
    require(1 <= len(scales) <= min(len(quant_bits), 2), "it needs 1 or 2 Scales, and their bits")
    steps = [scale / top_level(bits) for scale, bits in zip(scales, quant_bits, strict=False)]
    if len(steps) == 1:
        return dequantize(x, steps[0], quant_axis)
    return dequantize(x, steps[0] * reshape(steps[1], []), x_num_col_dims)


@lowers("quantize_linear", keeps_lod="x", quantizes=True)
def quantize_linear(
    x: Value,
    scale: Value,
    zero_point: Any = None,
    in_accum: Any = None,
    in_state: Any = None,
    *,
    quant_axis: int = 0,
    bit_length: int = 8,
    qmin: int | None = None,
    qmax: int | None = None,
    round_type: RoundType = 0,
    is_test: bool = True,
    only_observer: bool = False,
) -> Value:
    """Paddle reads neither the zero point nor qmin."""
    if only_observer:
        return x
    require(is_test, _LEARNING)
    top = top_level(bit_length) if qmax is None else qmax
    require(top not in (448, 57344), "quantising to float8 is not supported")
    return quantize(x, scale, top, round_type, None if quant_axis < 0 else quant_axis)


@lowers("dequantize_linear", keeps_lod="x", quantizes=True)
def dequantize_linear(
    x: Value,
    scale: Value,
    zero_point: Any = None,
    in_accum: Any = None,
    in_state: Any = None,
    *,
    quant_axis: int = 0,
    bit_length: int = 8,
    qmin: int | None = None,
    qmax: int | None = None,
    round_type: RoundType = 0,
    only_observer: bool = False,
) -> Value:
    if only_observer:
        return x
    top = top_level(bit_length) if qmax is None else qmax
    return dequantize(x, scale / top, None if quant_axis < 0 else quant_axis)
