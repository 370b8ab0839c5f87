"""RoI ops that interpolate between pixels: along a perspective, at offsets, or by integrating."""

from collections.abc import Sequence
from functools import reduce
from itertools import product

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, INT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import require_small_table
from paddleops.converter.ops import lowers
from paddleops.converter.ops.detection.boxes import edges_of, split_last
from paddleops.converter.ops.detection.rois import owners_of
from paddleops.converter.toolkit import (
    Dim,
    Value,
    arange,
    broadcast_to,
    cast,
    fail_if,
    loop,
    maximum,
    op,
    reshape,
    slice_axis,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.elementary import round_ties_away
from paddleops.converter.toolkit.sorting import flat

# The two pixels around a place on one axis, each with its weight.
Taps = list[tuple[Value, Value]]
# `roi_perspective_transform` takes numbers that differ by no more than this for equal.
_SLACK = 1e-4


def _interpolate(pixels: Value, planes: Value, rows: Taps, columns: Taps) -> Value:
    """Bilinear samples of [planes, height, width, channels], with the channels last."""
    count, height, width, channels = pixels.shape
    table = reshape(pixels, [count * height * width, channels])
    terms = (
        op.Gather(table, (planes * height + cast(row, INT64)) * width + cast(column, INT64))
        * unsqueeze(down * across, planes.rank)
        for (row, down), (column, across) in product(rows, columns)
    )
    return reduce(op.Add, terms)


def _taps(places: Value, high: Value) -> Taps:
    low = op.Floor(places)
    return [(low, 1 - (places - low)), (high, places - low)]


@lowers("roi_perspective_transform", keeps_lod="boxes", discontinuous=True)
def roi_perspective_transform(
    x: Value,
    boxes: Value,
    *,
    transformed_height: int = 1,
    transformed_width: int = 1,
    spatial_scale: float = 1.0,
) -> tuple[Value, Value, Value]:
    """Each quadrilateral made upright, the mask of the pixels that it fills, and its matrix."""
    owners = owners_of(x, boxes, None, transformed_height, transformed_width, coordinates=8)
    count = boxes.shape[0]
    corners = split_last(reshape(boxes * spatial_scale, [count, 1, 8]), 8, 1)
    xs, ys = corners[::2], corners[1::2]
    matrix = _perspective(xs, ys, transformed_height, transformed_width)
    across = arange(transformed_width, x.dtype)
    down = unsqueeze(arange(transformed_height, x.dtype), 1)
    u, v, w = (matrix[i] * across + matrix[i + 1] * down + matrix[i + 2] for i in (0, 3, 6))
    columns, rows = u / w, v / w

    is_filled, taps = _is_in_quadrilateral(columns, rows, xs, ys), []
    for places, size in zip((rows, columns), x.shape[2:], strict=True):
        last = cast(size - 1, x.dtype)
        is_filled &= (places + 0.5 > _SLACK) & (last + 0.5 - places > _SLACK)
        places = op.Min(op.Where(places > _SLACK, places, 0), last)
        taps.append(_taps(places, op.Min(op.Floor(places) + 1, last)))
    samples = _interpolate(transpose(x, [0, 2, 3, 1]), unsqueeze(owners, 1, 2), *taps)
    mask = unsqueeze(is_filled, 1)
    out = op.Where(mask, transpose(samples, [0, 3, 1, 2]), 0)
    return out, cast(mask, INT32), reshape(op.Concat(*matrix, axis=2), [count, 9])


def _perspective(xs: Sequence[Value], ys: Sequence[Value], height: int, width: int) -> list[Value]:
    """The nine entries of the matrix that takes a pixel of the result to its source.

    The arithmetic is in Paddle's order, since rounding decides which pixels are on the outline.
    """
    runs, rises = ([p[i] - p[(i + 1) % 4] for i in range(4)] for p in (xs, ys))
    sides = [op.Sqrt(run * run + rise * rise) for run, rise in zip(runs, rises, strict=True)]
    # The result keeps the quadrilateral's proportions, as far as its width allows.
    last_row = max(height - 1, 1)
    wanted = round_ties_away((sides[0] + sides[2]) * last_row / (sides[1] + sides[3]))
    last_column = op.Max(op.Min(op.Where(wanted < 2.0**31, wanted, 1), width - 1), 1)

    (dx1, dx2, dx3), (dy1, dy2, dy3) = (
        (p[1] - p[2], p[3] - p[2], p[0] - p[1] + p[2] - p[3]) for p in (xs, ys)
    )
    determinant = cast(dx1 * dy2 - dx2 * dy1, FLOAT64) + 1e-5
    tilt_x, tilt_y = (
        cast(cast(minor, FLOAT64) / determinant / cast(last, FLOAT64), minor.dtype)
        for minor, last in ((dx3 * dy2 - dx2 * dy3, last_column), (dx1 * dy3 - dx3 * dy1, last_row))
    )
    entries = []
    for p in (xs, ys):
        per_column = (p[1] - p[0] + tilt_x * last_column * p[1]) / last_column
        entries += [per_column, (p[3] - p[0] + tilt_y * last_row * p[3]) / last_row, p[0]]
    return [*entries, tilt_x, tilt_y, broadcast_to(cast(1, tilt_x.dtype), tilt_x.shape)]


def _is_in_quadrilateral(x: Value, y: Value, xs: Sequence[Value], ys: Sequence[Value]) -> Value:
    """On its outline, or with an odd number of edges to the right."""

    def is_between(place: Value, a: Value, b: Value) -> Value:
        return (op.Min(a, b) - place <= _SLACK) & (place - op.Max(a, b) <= _SLACK)

    def is_close(a: Value, b: Value) -> Value:
        return op.Abs(a - b) <= _SLACK

    touches, crossings = [], []
    for i in range(4):
        x1, y1, x2, y2 = xs[i], ys[i], xs[(i + 1) % 4], ys[(i + 1) % 4]
        is_level = is_close(y1, y2)
        is_beside = ~is_level & is_between(y, y1, y2)
        edge = (y - y1) * (x2 - x1) / (y2 - y1) + x1
        touches.append(is_level & is_close(y, y1) & is_close(y, y2) & is_between(x, x1, x2))
        touches.append(is_beside & is_close(edge, x))
        crossings.append(is_beside & (y - op.Min(y1, y2) > _SLACK) & (edge - x > _SLACK))
    return reduce(op.Or, touches) | reduce(op.Xor, crossings)


@lowers("deformable_psroi_pooling", discontinuous=True)
def deformable_psroi_pooling(
    x: Value,
    boxes: Value,
    trans: Value,
    *,
    no_trans: bool,
    spatial_scale: float,
    output_dim: int,
    group_size: Sequence[int],
    pooled_height: int,
    pooled_width: int,
    part_size: Sequence[int],
    sample_per_part: int,
    trans_std: float,
) -> tuple[Value, Value]:
    """The mean of each shifted bin's samples, and how many of those are inside the image."""
    pooled = (pooled_height, pooled_width)
    owners = owners_of(x, boxes, None, *pooled)
    require(len(group_size) == len(part_size) == 2, "group_size and part_size must be pairs")
    is_positive = min(output_dim, sample_per_part, *group_size, *part_size) >= 1
    require(is_positive, "output_dim, sample_per_part, group_size and part_size must be positive")
    require_small_table(pooled_height * pooled_width)
    count, (batch, channels, height, width) = boxes.shape[0], x.shape
    classes = 1 if no_trans else trans.shape[1] // 2
    depth, groups = output_dim // maximum(classes, 1), group_size[0] * group_size[1]
    x = fail_if(x, channels < output_dim * groups, "Input has too few channels for the groups")
    x = fail_if(x, depth * classes < output_dim, "output_dim must be a multiple of Trans's pairs")
    pixels = slice_axis(x, 0, output_dim * groups, 1)
    pixels = reshape(pixels, [batch * classes, depth, groups, height, width])
    pixels = transpose(pixels, [0, 2, 3, 4, 1])
    pixels = reshape(pixels, [batch * classes * groups, height, width, depth])

    # From here the axes are RoI, class, bin's row, bin's column, sample's row, sample's column.
    group_row, group_column = (
        np.arange(n) * k // n for n, k in zip(pooled, group_size, strict=True)
    )
    group = (group_row[:, None] * group_size[1] + group_column)[..., None, None]
    planes = (
        unsqueeze(unsqueeze(owners * classes, 1) + arange(classes), 2, 3, 4, 5) * groups + group
    )
    shifts = None if no_trans else _shifts(trans, count, part_size, pooled) * trans_std
    corners = (round_ties_away(boxes) + np.array([0, 0, 1, 1])) * spatial_scale - 0.5
    edges = split_last(reshape(corners, [count, 1, 1, 1, 1, 4]), 4, 1)

    def samples_along(axis: int) -> tuple[Value, Taps]:
        """Which are inside the image, and their pixels. Axis 0 is y."""
        start, last = edges[1 - axis], cast(x.shape[2 + axis] - 1, x.dtype)
        side = op.Max(edges[3 - axis] - start, 0.1)
        step = side / pooled[axis]
        places = unsqueeze(arange(pooled[axis], x.dtype), *range(1, 4 - axis)) * step + start
        if shifts is not None:
            places = places + unsqueeze(op.Gather(shifts, 1 - axis, axis=2), 4, 5) * side
        within = unsqueeze(arange(sample_per_part, x.dtype), *range(1, 2 - axis))
        places = places + within * (step / sample_per_part)
        is_inside = (places >= -0.5) & (places <= last + 0.5)
        places = op.Min(op.Where(places > 0, places, 0), last)
        return is_inside, _taps(places, op.Ceil(places))

    (has_row, rows), (has_column, columns) = samples_along(0), samples_along(1)
    is_inside = unsqueeze(has_row & has_column, 6)
    samples = op.Where(is_inside, _interpolate(pixels, planes, rows, columns), 0)
    counts = op.ReduceSum(cast(is_inside, x.dtype), [4, 5], keepdims=0)
    means = op.ReduceSum(samples, [4, 5], keepdims=0) / op.Max(counts, 1)
    out, top_count = (
        reshape(transpose(y, [0, 1, 4, 2, 3]), [count, output_dim, *pooled])
        for y in (means, broadcast_to(counts, means.shape))
    )
    return out, top_count


def _shifts(trans: Value, count: Dim, parts: Sequence[int], pooled: Sequence[int]) -> Value:
    """[RoIs, classes, x and y, *pooled]. Paddle reads Trans by `parts`, whatever its shape."""
    classes = trans.shape[1] // 2
    numbers, needed = flat(trans), count * classes * (2 * parts[0] * parts[1])
    numbers = fail_if(numbers, numbers.shape[0] < needed, "Trans must have offsets for each part")
    shifts = reshape(slice_axis(numbers, 0, needed), [count, classes, 2, *parts])
    for axis, (bins, size) in enumerate(zip(pooled, parts, strict=True), 3):
        places = np.floor(np.arange(bins, dtype=trans.dtype) / bins * size)
        shifts = op.Gather(shifts, places.astype(np.int64), axis=axis)
    return shifts


@lowers("prroi_pool")
def prroi_pool(
    x: Value,
    boxes: Value,
    boxes_num: Value | None = None,
    *,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
) -> Value:
    """The exact mean, over each bin, of the bilinear surface through the pixels."""
    owners = owners_of(x, boxes, boxes_num, pooled_height, pooled_width)
    count, (batch, channels, height, width) = boxes.shape[0], x.shape
    left, top, right, bottom = edges_of(require_shape(boxes, [count, 4], "ROIs") * spatial_scale)
    has_area = (right > left) & (bottom > top)
    down = _bins(top, bottom, has_area, pooled_height, height)
    across = _bins(left, right, has_area, pooled_width, width)
    # The last row is for the places that a bin does not reach, so that no NaN leaks into it.
    table = reshape(transpose(x, [0, 2, 3, 1]), [batch * height * width, channels])
    table = op.Pad(table, [0, 0, 1, 0])
    outside = batch * height * width

    def pool(roi: Value) -> list[Value]:
        rows, row_weights, has_row = _pixel_weights(down, roi)
        columns, column_weights, has_column = _pixel_weights(across, roi)
        # [bin's row, bin's column, pixel's row, pixel's column]
        rows = (op.Gather(owners, roi) * height + unsqueeze(rows, 1, 3)) * width
        is_reached = unsqueeze(has_row, 1, 3) & unsqueeze(has_column, 1)
        places = op.Where(is_reached, rows + unsqueeze(columns, 1), outside)
        weights = unsqueeze(row_weights, 1, 3) * unsqueeze(column_weights, 1)
        bins, size = pooled_height * pooled_width, places.shape[2] * places.shape[3]
        pixels = op.Gather(table, reshape(places, [bins, size]))
        return [flat(reshape(weights, [bins, 1, size]) @ pixels)]

    (means,) = loop(pool, [], trips=count)
    return transpose(reshape(means, [count, pooled_height, pooled_width, channels]), [0, 3, 1, 2])


def _bins(start: Value, end: Value, has_area: Value, bins: int, size: Dim) -> list[Value]:
    """On one axis, as [RoIs, bins]: each bin's ends, and the range of pixels that it reaches."""
    step = unsqueeze(op.Where(has_area, end - start, 1), 1) / bins
    lows = arange(bins, start.dtype) * step + unsqueeze(op.Where(has_area, start, -9), 1)
    highs = lows + step
    reach = [op.Floor(lows), op.Ceil(highs) + 1]
    first, stop = (cast(op.Clip(bound, 0, cast(size, start.dtype)), INT64) for bound in reach)
    return [lows, highs, step, first, stop]


def _pixel_weights(bins: Sequence[Value], roi: Value) -> tuple[Value, Value, Value]:
    """[bins, pixels]: the padded pixels of each bin, their shares of its mean, and a mask."""
    low, high, step, first, stop = (unsqueeze(op.Gather(field, roi), 1) for field in bins)
    pixels = first + arange(maximum(op.ReduceMax(stop - first, keepdims=0), 1))

    def tent_integral(place: Value) -> Value:
        distance = op.Clip(cast(place, FLOAT64) - cast(pixels, FLOAT64), -1, 1)
        return distance - distance * op.Abs(distance) * 0.5

    return pixels, cast(tent_integral(high) - tent_integral(low), low.dtype) / step, pixels < stop
