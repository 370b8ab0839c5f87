"""Float64 forms of the ops that ONNX Runtime has only in float32."""

import math
from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, INT64
from paddleops.converter.base.limits import require_small_table
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.pattern import one_of, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Dim, Node, Value
from paddleops.converter.toolkit.control.flow import loop
from paddleops.converter.toolkit.elementary import exact_sigmoid, expm1, log1p, polynomial
from paddleops.converter.toolkit.gauss_jordan import determinant
from paddleops.converter.toolkit.shapes import (
    arange,
    cast,
    gather_windows,
    move_axis,
    product,
    reshape,
    unsqueeze,
)
from paddleops.converter.toolkit.special_functions import erf
from paddleops.converter.workarounds.ort_dtypes import in_float64

_det = in_float64("Det")(determinant)
_erf = in_float64("Erf")(erf)
_sigmoid = in_float64("Sigmoid")(exact_sigmoid)


def _looks_like(neutral: int, x: Value) -> bool:
    if x.dtype != FLOAT64 or not x.weight or x.weight.size != 1:
        return False
    number = x.weight.read().item()
    return number != neutral and abs(number) < 2 and float(np.float32(number)) == neutral


@rewrites(one_of(["Add", "Sub", "Mul", "Div"], var.x, var.y))
def keep_nearly_neutral_operand(node: Node, x: Value, y: Value) -> Value | None:
    """A step is removed as needless if its constant, rounded to float32, is 0 or 1."""
    neutral = int(node.op_type in ("Mul", "Div"))
    if node.op_type in ("Add", "Mul") and _looks_like(neutral, x):
        x, y = y, x
    if x.weight or not _looks_like(neutral, y):
        return None
    if neutral:
        return -x * -y if node.op_type == "Mul" else -x / -y
    return (y if node.op_type == "Add" else -y) - -x


@in_float64("Cos")
def _cos(x: Value) -> Value:
    """The quotient keeps its digits near the roots, but not near those of the sine."""
    sine, half = op.Sin(x), op.Sin(x * 0.5)
    quotient = op.Sin(x + x) / (2 * sine)
    is_sound = (op.Abs(sine) > 0.5) & ~op.IsNaN(quotient)  # 2x may overflow
    return op.Where(is_sound, quotient, 1 - 2 * half * half)


@in_float64("Tan")
def _tan(x: Value) -> Value:
    return op.Sin(x) / op.Cos(x)


@in_float64("Atan")
def _atan(x: Value) -> Value:
    is_steep = op.Abs(x) > 1
    tangent = op.Where(is_steep, op.Reciprocal(x), x)
    # A quarter of the angle has a tangent below 0.2, where 12 terms of the series are enough.
    for _ in range(2):
        tangent = tangent / (1 + op.Sqrt(1 + tangent * tangent))
    angle = tangent * polynomial(
        tangent * tangent, [4 * (-1) ** n / (2 * n + 1) for n in range(12)]
    )
    return op.Where(is_steep, op.Sign(x) * (math.pi / 2) - angle, angle)


@in_float64("Asin")
def _asin(x: Value) -> Value:
    return op.Atan(x / op.Sqrt((1 - x) * (1 + x)))


@in_float64("Acos")
def _acos(x: Value) -> Value:
    return 2 * op.Atan(op.Sqrt((1 - x) / (1 + x)))


@in_float64("Cosh")
def _cosh(x: Value) -> Value:
    # exp(x) overflows before its half does.
    root = op.Exp(op.Abs(x) * 0.5)
    half = root * 0.5 * root
    return half + 0.25 / half


@in_float64("Sinh")
def _sinh(x: Value) -> Value:
    return op.Tanh(x) * op.Cosh(x)


def _unless_huge(x: Value, logarithm: Value) -> Value:
    """Where the square of x might overflow, asinh and acosh are both log(2x)."""
    return op.Where(x > 1e150, op.Log(x) + math.log(2), logarithm)


@in_float64("Asinh")
def _asinh(x: Value) -> Value:
    size, square = op.Abs(x), x * x
    return op.Sign(x) * _unless_huge(size, log1p(size + square / (1 + op.Sqrt(1 + square))))


@in_float64("Acosh")
def _acosh(x: Value) -> Value:
    return _unless_huge(x, log1p(x - 1 + op.Sqrt(x - 1) * op.Sqrt(x + 1)))


@in_float64("Atanh")
def _atanh(x: Value) -> Value:
    return (log1p(x) - log1p(-x)) * 0.5


@in_float64("Clip")
def _clip(x: Value, low: Value | None = None, high: Value | None = None) -> Value:
    """ONNX Runtime cannot load a float64 Clip that follows a Relu."""
    x = x if low is None else op.Max(x, low)
    return x if high is None else op.Min(x, high)


@in_float64("Softplus")
def _softplus(x: Value) -> Value:
    return op.Max(x, 0) + log1p(op.Exp(-op.Abs(x)))


@in_float64("Softsign")
def _softsign(x: Value) -> Value:
    return x / (1 + op.Abs(x))


@in_float64("HardSigmoid")
def _hard_sigmoid(x: Value, *, alpha: float = 0.2, beta: float = 0.5) -> Value:
    return op.Clip(x * alpha + beta, 0, 1)


@in_float64("LeakyRelu")
def _leaky_relu(x: Value, *, alpha: float = 0.01) -> Value:
    return op.PRelu(x, alpha)


@in_float64("PRelu")
def _prelu(x: Value, slope: Value) -> Value:
    return op.Where(x < 0, x * slope, x)


@in_float64("Elu")
def _elu(x: Value, *, alpha: float = 1.0) -> Value:
    return op.Where(x < 0, expm1(x) * alpha, x)


@in_float64("Selu")
def _selu(x: Value, *, alpha: float, gamma: float) -> Value:
    return op.Elu(x, alpha=alpha) * gamma


@in_float64("Conv")
def _conv(
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    strides: Sequence[int],
    pads: Sequence[int],
    dilations: Sequence[int],
    group: int,
    kernel_shape: Sequence[int] = (),
) -> Value:
    """Gather each window into a column, and multiply."""
    batch, spatial = x.shape[0], x.rank - 2
    filters, channels, *kernel = weight.shape
    sizes = [size + pads[i] + pads[spatial + i] for i, size in enumerate(x.shape[2:])]
    x = op.Pad(x, [0, 0, *pads[:spatial], 0, 0, *pads[spatial:]], shape=[*x.shape[:2], *sizes])
    counts = [
        (size - dilation * (k - 1) - 1) // stride + 1
        for size, k, stride, dilation in zip(sizes, kernel, strides, dilations, strict=True)
    ]
    taps = [
        unsqueeze(arange(k) * dilation, 1) + arange(count) * stride
        for k, dilation, count, stride in zip(kernel, dilations, counts, strides, strict=True)
    ]
    # The batch joins the columns: ONNX Runtime 1.23 cannot broadcast against an empty one.
    taps_first = move_axis(gather_windows(x, taps), 0, 1 + spatial)
    depth = product([channels, *kernel])
    columns = reshape(taps_first, [group, depth, product([batch, *counts])])
    y = reshape(weight, [group, filters // group, depth]) @ columns
    y = move_axis(reshape(y, [filters, batch, *counts]), 1, 0)
    return y if bias is None else y + reshape(bias, [filters] + [1] * spatial)


@in_float64("ConvTranspose")
def _conv_transpose(
    x: Value,
    weight: Value,
    bias: Value | None = None,
    *,
    strides: Sequence[int],
    pads: Sequence[int],
    output_padding: Sequence[int],
    dilations: Sequence[int],
    group: int,
    kernel_shape: Sequence[int] = (),
) -> Value:
    """Put zeros between the elements, and convolve with the mirrored filter."""
    spatial = x.rank - 2
    channels, filters, *kernel = weight.shape
    grouped = reshape(weight, [group, channels // group, filters, *kernel])
    weight = reshape(move_axis(grouped, 2, 1), [group * filters, channels // group, *kernel])
    for i, stride in enumerate(strides):
        axis, reach = 2 + i, dilations[i] * (kernel[i] - 1)
        size = x.shape[axis]
        count = (
            (size - 1) * stride + 1 + 2 * reach - pads[i] - pads[spatial + i] + output_padding[i]
        )
        places = arange(count) + (pads[i] - reach)
        is_element = (places >= 0) & op.Equal(places % stride, 0) & (places < size * stride)
        one_more = [int(position == axis) for position in range(x.rank)]
        shape = [dim + extra for dim, extra in zip(x.shape, one_more, strict=True)]
        ending_in_zero = op.Pad(x, [0] * x.rank + one_more, shape=shape)
        x = op.Gather(ending_in_zero, op.Where(is_element, places // stride, size), axis=axis)
        weight = op.Gather(weight, kernel[i] - 1 - arange(kernel[i]), axis=axis)
    ones, zeros = [1] * spatial, [0] * (2 * spatial)
    return op.Conv(x, weight, bias, strides=ones, pads=zeros, dilations=dilations, group=group)


@in_float64("MaxRoiPool")
def _max_roi_pool(
    x: Value, rois: Value, *, pooled_shape: Sequence[int], spatial_scale: float
) -> Value:
    def pool(row: Value) -> list[Value]:
        roi = op.Gather(rois, row)
        cells = op.Sign(roi) * op.Floor(op.Abs(roi * spatial_scale) + 0.5)
        left, top, right, bottom = (op.Gather(cells, i) for i in range(1, 5))
        image = op.Gather(x, cast(op.Gather(roi, 0), INT64))
        across = _members(left, right, pooled_shape[1], x.shape[3])
        down = _members(top, bottom, pooled_shape[0], x.shape[2])
        rows = op.ReduceMax(op.Where(across, unsqueeze(image, 2), -np.inf), [3], keepdims=0)
        rows = op.Where(unsqueeze(down, 2), unsqueeze(rows, 1), -np.inf)
        largest = op.ReduceMax(rows, [2], keepdims=0)
        return [op.Where(largest > -np.inf, largest, 0)]

    (pooled,) = loop(pool, [], trips=rois.shape[0])
    return reshape(pooled, [rois.shape[0], x.shape[1], *pooled_shape])


def _members(first: Value, last: Value, bins: int, size: Dim) -> Value:
    """[bins, size]: the pixels in each bin."""
    require_small_table(bins)
    step, number = op.Max(last - first + 1, 1) / bins, np.arange(bins)[:, None]
    pixels = arange(size, first.dtype) - first
    return (pixels >= op.Floor(step * number)) & (pixels < op.Ceil(step * (number + 1)))
