"""Convolutions, and maxout."""

from collections.abc import Sequence
from functools import partial

from paddleops.converter.base.dtypes import INT32, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._windows import (
    Layout,
    Padding,
    channels_first,
    in_layout,
    require_windows,
    windows,
    with_static_pads,
)
from paddleops.converter.toolkit import Dim, Value, cast, op, reshape, unsqueeze
from paddleops.converter.toolkit.checks import require_shape


def convolution(
    rank: int,
    x: Value,
    filter: Value,
    bias: Value | None = None,
    *,
    strides: Sequence[int] | None = None,
    paddings: Sequence[int] | None = None,
    padding_algorithm: Padding = "EXPLICIT",
    dilations: Sequence[int] | None = None,
    groups: int = 1,
    data_format: Layout = "NCHW",
) -> Value:
    require_operands(rank, x, filter)
    x = channels_first(x, data_format)
    filters, depth, *kernel = filter.shape
    require_groups(x.shape[1], depth, filters, groups)
    axes = windows(x.shape[2:], kernel, strides, paddings, dilations, padding_algorithm)
    require_windows(axes)
    x, pads = with_static_pads(x, axes)
    y = op.Conv(
        x,
        filter,
        bias,
        kernel_shape=kernel if all(isinstance(size, int) for size in kernel) else None,
        strides=[axis.stride for axis in axes],
        dilations=[axis.dilation for axis in axes],
        pads=pads,
        group=groups,
        shape=[x.shape[0], filters, *(axis.known_count for axis in axes)],
    )
    return in_layout(y, data_format)


lowers("conv2d", "depthwise_conv2d", keeps_lod="x", near_zero="sums")(partial(convolution, 4))
lowers("conv3d", keeps_lod="x", near_zero="sums")(partial(convolution, 5))
# As Paddle's CUDA build saves them.
lowers("depthwise_conv2d_bias", keeps_lod="x")(partial(convolution, 4))
lowers("depthwise_conv3d_bias", keeps_lod="x")(partial(convolution, 5))


def require_operands(rank: int, x: Value, filter: Value) -> None:
    require(x.rank == filter.rank, f"Input has rank {x.rank}, and Filter has rank {filter.rank}")
    require(x.rank == rank, f"Input must have rank {rank}, not {x.rank}")
    require(is_float(x.dtype), f"Input must have a float dtype, not {x.dtype}")
    require(x.dtype == filter.dtype, f"Input's dtype is {x.dtype}, and Filter's {filter.dtype}")


def require_groups(channels: Dim, depth: Dim, filters: Dim, groups: int) -> None:
    require(groups >= 1, f"groups must be at least 1, not {groups}")
    if isinstance(channels, int) and isinstance(depth, int):
        require(
            channels == depth * groups,
            f"Input has {channels} channels, and Filter takes {depth} in each of {groups} groups",
        )
    if isinstance(filters, int):
        require(filters % groups == 0, f"{filters} output channels do not fit {groups} groups")


@lowers("maxout")
def maxout(x: Value, *, groups: int, axis: int = 1) -> Value:
    grouped, members = _grouped(x, groups, axis)
    return op.ReduceMax(grouped, [members], keepdims=0)


@lowers("maxout_grad", roles={"x": "tied", "out": "tied"})
def maxout_grad(x: Value, out: Value, out_grad: Value, *, groups: int, axis: int = 1) -> Value:
    grouped, members = _grouped(x, groups, axis)
    expected = [size for position, size in enumerate(grouped.shape) if position != members]
    out = require_shape(out, expected, "Out")
    out_grad = require_shape(out_grad, expected, "Out@GRAD")
    holds_maximum = op.Equal(grouped, unsqueeze(out, members))
    is_first = op.Equal(op.CumSum(cast(holds_maximum, INT32), members), 1)
    return reshape(op.Where(holds_maximum & is_first, unsqueeze(out_grad, members), 0), x.shape)


def _grouped(x: Value, groups: int, axis: int) -> tuple[Value, int]:
    """x with its channels split into groups, and the axis of a group's members."""
    require(x.rank == 4, f"X must have rank 4, not {x.rank}")
    require(is_float(x.dtype), f"X must have a float dtype, not {x.dtype}")
    require(axis in (1, -1, 3), f"axis must be 1, -1 or 3, not {axis}")
    require(groups >= 1, f"groups must be at least 1, not {groups}")
    axis %= 4
    channels = x.shape[axis]
    if isinstance(channels, int):
        require(channels % groups == 0, f"{channels} channels are not divisible by groups {groups}")
    shape = [*x.shape[:axis], channels // groups, groups, *x.shape[axis + 1 :]]
    return reshape(x, shape), axis + 1
