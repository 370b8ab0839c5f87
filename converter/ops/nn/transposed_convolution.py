"""Transposed convolutions, and the gradients of a convolution."""

from collections.abc import Sequence
from functools import partial

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._windows import (
    Layout,
    Padding,
    Window,
    channels_first,
    columns_of,
    in_layout,
    require_windows,
    windows,
)
from paddleops.converter.ops.nn.convolution import require_groups, require_operands
from paddleops.converter.toolkit import (
    Dim,
    Value,
    constant,
    fail_if,
    maximum,
    move_axis,
    op,
    product,
    require_equal,
    reshape,
)


def transposed_convolution(
    rank: int,
    x: Value,
    filter: Value,
    output_size: Sequence[Dim] = (),
    *,
    bias: Value | None = None,
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    output_padding: Sequence[int] = (),
    padding_algorithm: Padding = "EXPLICIT",
    dilations: Sequence[int] | None = None,
    groups: int = 1,
    data_format: Layout = "NCHW",
) -> Value:
    require_operands(rank, x, filter)
    x = channels_first(x, data_format)
    channels, _, *kernel = filter.shape
    if isinstance(channels, int) and isinstance(x.shape[1], int):
        require(x.shape[1] == channels, f"Input has {x.shape[1]} channels, and Filter {channels}")
        require(groups >= 1 and channels % groups == 0, f"the channels do not fit {groups} groups")
    for name, given in (("output_size", output_size), ("output_padding", output_padding)):
        require(len(given) in (0, rank - 2), f"{name} must have {rank - 2} entries, or none")
    axes = windows(x.shape[2:], kernel, strides, paddings, dilations, padding_algorithm)
    extras: Sequence[Dim] = output_padding or [0] * len(axes)
    if output_size:
        extras = [size - axis.transposed_size for size, axis in zip(output_size, axes, strict=True)]
    for extra, axis in zip(map(constant, extras), axes, strict=True):
        message = "output_size and output_padding may add only less than a stride to the output"
        x = fail_if(x, (extra < 0) | (extra >= axis.stride), message)
    sizes = output_size or [a.transposed_size + n for a, n in zip(axes, extras, strict=True)]
    require(all(isinstance(n, Value) or n >= 1 for n in sizes), "the output size is below 1")
    return in_layout(spread(x, filter, groups, axes, extras, sizes, bias), data_format)


lowers("conv2d_transpose", near_zero="sums")(partial(transposed_convolution, 4))
lowers("depthwise_conv2d_transpose")(partial(transposed_convolution, 4))
lowers("conv3d_transpose")(partial(transposed_convolution, 5))


@lowers("conv2d_grad", keeps_lod="x")
def conv2d_grad(
    x: Value,
    filter: Value,
    out_grad: Value,
    *,
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    padding_algorithm: Padding = "EXPLICIT",
    dilations: Sequence[int] | None = None,
    groups: int = 1,
    data_format: Layout = "NCHW",
) -> tuple[Value, Value]:
    require_operands(4, x, filter)
    require(out_grad.rank == 4, f"Output@GRAD must have rank 4, not {out_grad.rank}")
    x, out_grad = channels_first(x, data_format), channels_first(out_grad, data_format)
    batch, channels, *sizes = x.shape
    filters, depth, *kernel = filter.shape
    require_groups(channels, depth, filters, groups)
    axes = windows(sizes, kernel, strides, paddings, dilations, padding_algorithm)
    require_windows(axes)
    counts = [axis.count for axis in axes]
    for size, wanted in zip(out_grad.shape, [batch, filters, *counts], strict=True):
        out_grad = require_equal(out_grad, size, wanted, "Output@GRAD must have Output's shape")

    unreached = [axis.slack % axis.stride for axis in axes]
    x_grad = spread(out_grad, filter, groups, axes, unreached, sizes)
    columns = reshape(
        columns_of(x, axes), [batch, groups, depth * product(kernel), product(counts)]
    )
    rows = reshape(out_grad, [batch, groups, filters // groups, product(counts)])
    filter_grad = op.ReduceSum(rows @ move_axis(columns, 3, 2), [0])
    return in_layout(x_grad, data_format), reshape(filter_grad, filter.shape)


def spread(
    x: Value,
    filter: Value,
    groups: int,
    axes: Sequence[Window],
    extras: Sequence[Dim],
    sizes: Sequence[Dim],
    bias: Value | None = None,
) -> Value:
    """Each element of x adds the filter to its window. `extras` lie beyond the last window."""
    transpose = partial(
        op.ConvTranspose,
        x,
        filter,
        bias,
        kernel_shape=filter.static_shape and filter.static_shape[2:],
        strides=[axis.stride for axis in axes],
        dilations=[axis.dilation for axis in axes],
        group=groups,
    )
    planes = [x.shape[0], filter.shape[1] * groups]
    before = [axis.before for axis in axes]
    after = [axis.after - extra for axis, extra in zip(axes, extras, strict=True)]
    if all(isinstance(pad, int) for pad in before + after):
        # CUDA takes only equal pads, and output padding can make up a difference below the stride.
        trims = [
            start if 0 <= start - end < axis.stride else maximum(end, 0)
            for start, end, axis in zip(before, after, axes, strict=True)
        ]
        return transpose(
            pads=before + trims,
            output_padding=[trim - end for trim, end in zip(trims, after, strict=True)],
            shape=[*planes, *(size if isinstance(size, int) else None for size in sizes)],
        )
    y = transpose(
        pads=[0 for _ in before + after],
        output_padding=[axis.stride - 1 for axis in axes],
        shape=[*planes, *(None for _ in axes)],
    )
    ends = [start + size for start, size in zip(before, sizes, strict=True)]
    return op.Slice(y, before, ends, list(range(2, y.rank)), shape=[*planes, *sizes])
