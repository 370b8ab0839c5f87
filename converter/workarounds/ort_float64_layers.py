"""Float64 forms of the layers that ONNX Runtime has only in float32."""

from collections.abc import Sequence

import numpy as np

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.limits import require_small_table
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.control.flow import loop
from paddleops.converter.toolkit.shapes import (
    arange,
    cast,
    gather_windows,
    move_axis,
    product,
    reshape,
    unsqueeze,
)
from paddleops.converter.workarounds.ort_dtypes import in_float64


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
