"""ConvTranspose in float64, which ONNX Runtime has only in float32."""

from collections.abc import Sequence

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.shapes import arange, move_axis, reshape
from paddleops.converter.workarounds.ort_float64 import in_float64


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
