"""Pooling the regions of a feature map to one size."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, INT64, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import require_small_table
from paddleops.converter.ops import lowers
from paddleops.converter.ops.detection.boxes import (
    centres_and_sides,
    images_of,
    require_boxes,
    split_last,
)
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    cast,
    op,
    require_equal,
    reshape,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.elementary import round_ties_away


def owners_of(
    x: Value, boxes: Value, boxes_num: Value | None, *pooled: int, coordinates: int = 4
) -> Value:
    """The image of each box, once the operands are checked."""
    require(x.rank == 4, f"X must have rank 4, not {x.rank}")
    require(is_float(x.dtype), f"X must have a float dtype, not {x.dtype}")
    require_boxes(boxes, "ROIs", 2, coordinates=coordinates)
    require(min(pooled) >= 1, "the result's height and width must be at least 1")
    images = images_of(boxes, boxes_num)
    message = "X and ROIs must have the same number of images"
    return require_equal(images.ids, images.count, x.shape[0], message)


@lowers("lengths_from_offsets", internal=True, roles={"offsets": "box_offsets"})
def lengths_from_offsets(offsets: Value) -> Value:
    offsets = reshape(cast(offsets, INT64), [-1])
    return Segments(offsets, op.Gather(offsets, -1)).lengths


@lowers("roi_align")
def roi_align(
    x: Value,
    boxes: Value,
    boxes_num: Value | None = None,
    *,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = False,
    nan_if_empty: bool = True,
) -> Value:
    owners = owners_of(x, boxes, boxes_num, pooled_height, pooled_width)
    is_empty = None
    if aligned and sampling_ratio <= 0:
        # A box with no area gets no samples, and the mean of none is NaN in Paddle.
        _, sides = centres_and_sides(boxes * spatial_scale - 0.5, 0)
        is_empty = ~op.And(*(side > 0 for side in split_last(sides, 2, 1)))
        boxes = op.Where(is_empty, 0, boxes)
    pooled = op.RoiAlign(
        x,
        boxes,
        owners,
        output_height=pooled_height,
        output_width=pooled_width,
        spatial_scale=spatial_scale,
        sampling_ratio=max(sampling_ratio, 0),
        coordinate_transformation_mode="half_pixel" if aligned else "output_half_pixel",
        shape=[boxes.shape[0], x.shape[1], pooled_height, pooled_width],
    )
    if is_empty is None:
        return pooled
    if not nan_if_empty:
        return op.Where(unsqueeze(is_empty, 2, 3), 0, pooled)
    return pooled + unsqueeze(op.Where(is_empty, cast(np.nan, x.dtype), 0), 2, 3)


@lowers("roi_pool", discontinuous=True)
def roi_pool(
    x: Value,
    boxes: Value,
    boxes_num: Value | None = None,
    *,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
) -> Value:
    owners = owners_of(x, boxes, boxes_num, pooled_height, pooled_width)
    return op.MaxRoiPool(
        x,
        op.Concat(unsqueeze(cast(owners, boxes.dtype), 1), boxes, axis=1),
        pooled_shape=[pooled_height, pooled_width],
        spatial_scale=spatial_scale,
        shape=[boxes.shape[0], x.shape[1], pooled_height, pooled_width],
    )


@lowers("psroi_pool")
def psroi_pool(
    x: Value,
    boxes: Value,
    boxes_num: Value | None = None,
    *,
    pooled_height: int = 1,
    pooled_width: int = 1,
    output_channels: int = 1,
    spatial_scale: float = 1.0,
) -> Value:
    owners = owners_of(x, boxes, boxes_num, pooled_height, pooled_width)
    batch, channels, height, width = x.shape
    bins = pooled_height * pooled_width
    message = "X must have output_channels * pooled_height * pooled_width channels"
    x = require_equal(x, channels, output_channels * bins, message)

    planes = reshape(x, [batch, output_channels, bins, height, width])
    planes = op.Pad(transpose(planes, [0, 2, 3, 4, 1]), [0, 0, 1, 1, 0, 0, 0, 0, 0, 0])
    require_small_table(bins)
    plane = unsqueeze(owners * bins, 1, 2) + np.arange(bins).reshape(pooled_height, pooled_width)
    boxes = require_shape(boxes, [boxes.shape[0], 4], "ROIs")
    edges = split_last((round_ties_away(boxes) + np.array([0, 0, 1, 1])) * spatial_scale, 4, 1)
    left, right = (unsqueeze(end, 1) for end in _bins(edges[0], edges[2], pooled_width, width))
    top, bottom = (unsqueeze(end, 2) for end in _bins(edges[1], edges[3], pooled_height, height))

    def summed(terms: Value) -> Value:
        # A table of summed areas, in float64 since its entries are subtracted from one another.
        table = reshape(op.CumSum(op.CumSum(cast(terms, FLOAT64), 2), 3), [-1, output_channels])

        def up_to(row: Value, column: Value) -> Value:
            return op.Gather(table, (plane * (height + 1) + row) * (width + 1) + column)

        return (up_to(bottom, right) - up_to(bottom, left)) - (up_to(top, right) - up_to(top, left))

    # An infinity would spoil the rest of the table, so they are counted apart. NaN counts as both.
    is_high, is_low = ~(planes < np.inf), ~(planes > -np.inf)
    cells = op.Max(cast((bottom - top) * (right - left), FLOAT64), 1)
    means = cast(summed(op.Where(is_high | is_low, 0, planes)) / unsqueeze(cells, 3), x.dtype)
    means = op.Where(summed(is_high) > 0, np.inf, means)
    return transpose(op.Where(summed(is_low) > 0, means - np.inf, means), [0, 3, 1, 2])


def _bins(start: Value, end: Value, count: int, size: Dim) -> list[Value]:
    """[RoIs, count]: where each bin starts and ends on one axis."""
    step, places = op.Max(end - start, 0.1) / count, np.arange(count)
    bounds = op.Floor(step * places + start), op.Ceil(step * (places + 1) + start)
    return [cast(op.Clip(bound, 0, cast(size, bound.dtype)), INT64) for bound in bounds]
