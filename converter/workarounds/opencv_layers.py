"""Layers that OpenCV lacks, or computes wrongly in some forms, written with those that it has.

A rule here replaces every node that it matches, so they can be applied until none does.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, Array
from paddleops.converter.graph.emit import emit_again, op
from paddleops.converter.graph.pattern import one_of, pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.einsum import einsum_by_matmul
from paddleops.converter.toolkit.grid_sample import sample_grid
from paddleops.converter.toolkit.shapes import cast, reshape, slice_axis, squeeze, unsqueeze
from paddleops.converter.workarounds.opencv_forms import CONSTANT, FIXED

_POOLS = ("AveragePool", "MaxPool")
_ONE_FOR_EACH_AXIS = {"dilations": 1, "kernel_shape": 1, "output_padding": 0, "strides": 1}
_LOWEST = np.finfo(FLOAT32).min


def sizes_of(x: Value) -> tuple[int, ...]:
    assert x.static_shape is not None
    return x.static_shape


def numbers_in(x: Value) -> list[Any]:
    assert x.weight
    return list(x.weight.read().ravel().tolist())


def along(axis: int, numbers: Array, rank: int) -> Array:
    """A vector that broadcasts along an axis."""
    return numbers.astype(FLOAT32).reshape([-1 if i == axis else 1 for i in range(rank)])


@rewrites(
    one_of(["Conv", "ConvTranspose", *_POOLS], var.x(FIXED), ...),
    when=lambda node, x: x.rank == 3 and node.output_count == 1,
)
def line_as_image(node: Node, x: Value) -> Value:
    """Its kernels for one axis take few of the attributes. The line becomes a column."""
    attributes = dict(node.attributes)
    for name in attributes.keys() & _ONE_FOR_EACH_AXIS:
        attributes[name] = [*attributes[name], _ONE_FOR_EACH_AXIS[name]]
    before, after = attributes.get("pads", [0, 0])
    attributes["pads"] = [before, 0, after, 0]
    inputs = [unsqueeze(each, 3) if each.rank == 3 else each for each in node.operands]
    return squeeze(getattr(op, node.op_type)(*inputs, **attributes), 3)


@rewrites(
    one_of(["Conv", "ConvTranspose"], var.x, var.kernel, var.bias),
    when=lambda kernel, bias: not (kernel.weight and bias.weight),
)
def add_bias_apart(node: Node, x: Value, kernel: Value, bias: Value) -> Value:
    """Whichever of the two is constant, it takes for the kernel."""
    return emit_again(node, [x, kernel]) + unsqueeze(bias, *range(1, x.rank - 1))


def _has_partial_windows(node: Node) -> bool:
    is_counted = node.attributes.get("count_include_pad") and any(node.attributes.get("pads", ()))
    return node.output_count == 1 and bool(is_counted or node.attributes.get("ceil_mode"))


@rewrites(one_of(_POOLS, var.x(FIXED), kernel_shape=var.kernel), when=_has_partial_windows)
def pad_before_pool(node: Node, x: Value, kernel: list[int]) -> Value:
    """It never counts the padding in an average, and has its own idea of `ceil_mode`."""
    spatial, attributes = len(kernel), node.attributes
    strides = attributes.get("strides", [1] * spatial)
    dilations = attributes.get("dilations", [1] * spatial)
    pads = attributes.get("pads", [0] * 2 * spatial)
    counts = sizes_of(emit_again(node, [x]))[2:]
    ends, shares = [], []
    for axis, size in enumerate(sizes_of(x)[2:]):
        firsts = np.arange(counts[axis]) * strides[axis] - pads[axis]
        taps = firsts[:, None] + np.arange(kernel[axis]) * dilations[axis]
        ends.append(max(int(taps.max()) + 1 - size, 0))
        before, after = pads[axis::spatial] if attributes.get("count_include_pad") else (0, 0)
        counted = ((taps >= -before) & (taps < size + after)).sum(axis=1)
        shares.append(along(2 + axis, kernel[axis] / np.maximum(counted, 1), x.rank))
    widths = [0, 0, *pads[:spatial], 0, 0, *ends]
    plain = {"kernel_shape": kernel, "strides": strides, "dilations": attributes.get("dilations")}
    if node.op_type == "MaxPool":
        return op.MaxPool(op.Pad(x, widths, _LOWEST), **plain)
    mean = op.AveragePool(op.Pad(x, widths), **plain)
    return reduce(op.Mul, [share for share in shares if (share != 1).any()], mean)


@rewrites(
    pat.ConvTranspose(var.x, var.kernel(CONSTANT), ..., dilations=var.dilations),
    when=lambda dilations: max(dilations) > 1,
)
def dilate_kernel(node: Node, x: Value, kernel: Value, dilations: list[int]) -> Value:
    """It ignores the dilation of a transposed convolution."""
    extents = [(n - 1) * step + 1 for n, step in zip(sizes_of(kernel)[2:], dilations, strict=True)]
    spread = np.zeros([*sizes_of(kernel)[:2], *extents], kernel.dtype)
    spread[tuple(slice(None, None, step) for step in (1, 1, *dilations))] = kernel.constant
    attributes = {**node.attributes, "kernel_shape": extents, "dilations": None}
    return op.ConvTranspose(x, spread, *node.inputs[2:], **attributes)


def _is_uneven(node: Node) -> bool:
    pads = list(node.attributes.get("pads", ()))
    is_symmetric = pads[: len(pads) // 2] == pads[len(pads) // 2 :]
    return not is_symmetric or any(node.attributes.get("output_padding", ()))


@rewrites(pat.ConvTranspose(var.x(FIXED), var.kernel, ...), when=_is_uneven)
def crop_after_transposed_conv(node: Node, x: Value, kernel: Value) -> Value:
    """It gets the result's edges wrong unless they are alike."""
    attributes, spatial = dict(node.attributes), x.rank - 2
    pads = attributes.pop("pads", [0] * 2 * spatial)
    extra = attributes.pop("output_padding", [0] * spatial)
    ends = [more - less for more, less in zip(extra, pads[spatial:], strict=True)]
    whole = op.ConvTranspose(x, kernel, **attributes)
    y = op.Pad(whole, [0, 0, *(-pad for pad in pads[:spatial]), 0, 0, *ends])
    return y + unsqueeze(node.operands[2], *range(1, x.rank - 1)) if node.inputs[2:] else y


def _is_per_channel(x: Value, slope: Value) -> bool:
    return bool(slope.weight) and x.rank == 4 and slope.shape[-3:] == (x.shape[1], 1, 1)


@rewrites(pat.PRelu(var.x(FIXED), var.slope), when=lambda x, slope: not _is_per_channel(x, slope))
def prelu_by_arithmetic(x: Value, slope: Value) -> Value:
    """It takes any slope for one of each channel."""
    return op.Relu(x) + op.Min(x, 0) * slope


@rewrites(
    pat.Gemm(var.a, var.b, ...),
    when=lambda node: node.attributes.get("transA") or not all(x.weight for x in node.operands[1:]),
)
def gemm_by_matmul(node: Node, a: Value, b: Value) -> Value:
    attributes = node.attributes
    a = op.Transpose(a, perm=[1, 0]) if attributes.get("transA") else a
    b = op.Transpose(b, perm=[1, 0]) if attributes.get("transB") else b
    y = a @ b * attributes.get("alpha", 1)
    return y + node.operands[2] * attributes.get("beta", 1) if node.inputs[2:] else y


@rewrites(pat.Einsum(..., equation=var.equation), when=lambda node: len(node.inputs) > 1)
def einsum_as_products(node: Node, equation: str) -> Value:
    return einsum_by_matmul(node.operands, equation)


@rewrites(pat.GridSample(var.x(FIXED), var.grid(FIXED), mode=var.mode, padding_mode=var.padding))
def sample_by_gathering(node: Node, x: Value, grid: Value, mode: str, padding: str) -> Value:
    return sample_grid(x, grid, mode, padding, bool(node.attributes.get("align_corners")), "even")


@rewrites(pat.Trilu(var.x(FIXED), var.diagonal(CONSTANT), upper=var.upper))
def triangle_by_mask(x: Value, diagonal: Value, upper: int) -> Value:
    triangle = np.triu if upper else np.tril
    mask = triangle(np.ones(sizes_of(x)[-2:], bool), *numbers_in(diagonal))
    return op.Where(mask, x, cast(0, x.dtype))


@rewrites(pat.Split(var.x(FIXED), var.sizes(CONSTANT), axis=var.axis))
def split_by_slices(x: Value, sizes: Value, axis: int) -> Sequence[Value]:
    ends = np.cumsum(numbers_in(sizes)).tolist()
    return [slice_axis(x, *bounds, axis) for bounds in zip([0, *ends], ends, strict=False)]


@rewrites(pat.Tile(var.x(FIXED), var.repeats(CONSTANT)))
def tile_by_gathering(x: Value, repeats: Value) -> Value:
    for axis, (size, count) in enumerate(zip(sizes_of(x), numbers_in(repeats), strict=True)):
        if count != 1:
            x = op.Gather(x, np.tile(np.arange(size), count), axis=axis)
    return x


@rewrites(pat.GatherND(var.x(FIXED), var.indices(FIXED)))
def gather_rows(node: Node, x: Value, indices: Value) -> Value:
    """The indexed axes, and those of the batch, become one."""
    batch, sizes, places = node.attributes.get("batch_dims", 0), sizes_of(x), sizes_of(indices)
    depth = batch + places[-1]
    rows = np.arange(math.prod(sizes[:batch])).reshape(
        [*places[:batch], *[1] * len(places[batch:])]
    )
    flat = cast(rows, indices.dtype)
    for position, size in enumerate(sizes[batch:depth]):
        flat = flat * size + _from_start(slice_axis(indices, position, position + 1, -1), size)
    table = reshape(x, [math.prod(sizes[:depth]), *sizes[depth:]])
    return op.Gather(table, squeeze(flat, -1), axis=0)


def _from_start(indices: Value, size: int) -> Value:
    return op.Where(indices < 0, indices + size, indices)


@rewrites(pat.QuantizeLinear(var.x(FIXED), var.scale, var.zero))
def quantize_by_arithmetic(node: Node, x: Value, scale: Value, zero: Value) -> Value:
    """Its integer kernels round otherwise, and take the float layers after them for their own."""
    limits = np.iinfo(zero.dtype)
    levels = op.Round(x / _on_axis(scale, node, x)) + _on_axis(cast(zero, x.dtype), node, x)
    return cast(op.Round(op.Clip(levels, limits.min, limits.max)), zero.dtype)


@rewrites(pat.DequantizeLinear(var.x(FIXED), var.scale, ...))
def dequantize_by_arithmetic(node: Node, x: Value, scale: Value) -> Value:
    levels = cast(x, scale.dtype)
    for zero in node.operands[2:]:
        levels -= _on_axis(cast(zero, scale.dtype), node, x)
    return levels * _on_axis(scale, node, x)


def _on_axis(parameter: Value, node: Node, x: Value) -> Value:
    if parameter.rank == 0:
        return parameter
    return unsqueeze(parameter, *range(1, x.rank - node.attributes.get("axis", 1) % x.rank))


@rewrites(one_of(["ReduceL1", "ReduceL2", "ReduceSumSquare"], var.x, ...))
def norm_by_sum(node: Node, x: Value) -> Value:
    terms = op.Abs(x) if node.op_type == "ReduceL1" else x * x
    total = op.ReduceSum(terms, *node.inputs[1:], **node.attributes)
    return op.Sqrt(total) if node.op_type == "ReduceL2" else total


@rewrites(pat.Softplus(var.x))
def softplus_without_overflow(x: Value) -> Value:
    return op.Relu(x) + op.Log(op.Exp(-op.Abs(x)) + 1)


@rewrites(pat.IsNaN(var.x))
def is_nan_by_comparison(x: Value) -> Value:
    return ~op.Equal(x, x)


@rewrites(pat.IsInf(var.x), when=lambda node: not node.attributes)
def is_inf_by_comparison(x: Value) -> Value:
    return op.Abs(x) > float(np.finfo(x.dtype).max)


def _is_native_pad(node: Node, pads: Value) -> bool:
    is_constant = node.attributes.get("mode", "constant") == "constant"
    return is_constant and min(numbers_in(pads)) >= 0


@rewrites(
    pat.Pad(var.x(FIXED), var.pads(CONSTANT), ...),
    when=lambda node, pads: len(node.inputs) <= 3 and not _is_native_pad(node, pads),
)
def pad_by_gathering(node: Node, x: Value, pads: Value) -> Value:
    """It only adds a constant, or pads an image."""
    widths, mode = np.reshape(numbers_in(pads), [2, -1]), node.attributes.get("mode", "constant")
    for axis, (before, after) in enumerate(widths.T.tolist()):
        x = slice_axis(x, max(-before, 0), sizes_of(x)[axis] + min(after, 0), axis)
        if mode != "constant" and max(before, after) > 0:
            places = np.pad(np.arange(sizes_of(x)[axis]), (max(before, 0), max(after, 0)), mode)
            x = op.Gather(x, places, axis=axis)
    added = np.maximum(widths, 0).ravel()
    return op.Pad(x, added, *node.inputs[2:]) if mode == "constant" and added.any() else x
