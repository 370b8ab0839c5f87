"""Arithmetic on boxes, whose last axis is (xmin, ymin, xmax, ymax).

Pixel boxes include their far edge, so a side is `high - low + extra`, with 1 for `extra`.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import INT64, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    cast,
    constant,
    fail_if,
    op,
    product,
    require_equal,
    reshape,
    slice_axis,
    split_axis,
    squeeze,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.elementary import round_ties_away
from paddleops.converter.toolkit.indices import fail_index_if


def require_boxes(boxes: Value, slot: str, *ranks: int, coordinates: int = 4) -> None:
    wanted = " or ".join(map(str, ranks))
    require(boxes.rank in ranks, f"{slot} must have rank {wanted}, not {boxes.rank}")
    require(is_float(boxes.dtype), f"{slot} must have a float dtype, not {boxes.dtype}")
    width = boxes.shape[-1]
    fits = isinstance(width, Value) or width == coordinates
    require(fits, f"{slot} must have {coordinates} coordinates, not {width}")


def split_last(x: Value, parts: int, width: int) -> tuple[Value, ...]:
    return split_axis(x, [width] * parts, -1)


def edges_of(boxes: Value) -> list[Value]:
    return [squeeze(edge, boxes.rank - 1) for edge in split_last(boxes, 4, 1)]


def centres_and_sides(boxes: Value, extra: int) -> tuple[Value, Value]:
    low, high = split_last(boxes, 2, 2)
    sides = high - low + extra
    return low + sides * 0.5, sides


def decoded(priors: Value, deltas: Value, extra: int, log_limit: float | None = None) -> Value:
    """The priors, moved and scaled. `log_limit` bounds the logarithm of the scale."""
    centres, sides = centres_and_sides(priors, extra)
    shifts, log_scales = split_last(deltas, 2, 2)
    if log_limit is not None:
        log_scales = op.Min(log_scales, log_limit)
    centres, halves = shifts * sides + centres, op.Exp(log_scales) * sides * 0.5
    return op.Concat(centres - halves, centres + halves - extra, axis=-1)


def clipped(boxes: Value, sizes: Value, extra: int) -> Value:
    """Boxes inside images, whose sizes have (height, width) at the start of the last axis."""
    return op.Max(op.Min(boxes, op.Gather(sizes, [1, 0, 1, 0], axis=-1) - extra), 0)


def original_sizes(im_info: Value) -> Value:
    """(height, width) before the resize, from rows of (height, width, scale)."""
    require_im_info(im_info)
    im_info = require_shape(im_info, [im_info.shape[0], 3], "ImInfo")
    return round_ties_away(slice_axis(im_info, 0, 2, 1) / slice_axis(im_info, 2, 3, 1))


def require_im_info(im_info: Value) -> None:
    fits = im_info.rank == 2 and (isinstance(im_info.shape[1], Value) or im_info.shape[1] == 3)
    require(fits, "ImInfo must have a row of (height, width, scale) for each image")


def first_images(rows: Value, count: Dim, slot: str) -> Value:
    """A row for each of `count` images. Paddle ignores any further rows."""
    if rows.shape[0] == count:
        return rows
    rows = fail_if(rows, rows.shape[0] < count, f"{slot} must have a row for each image")
    return slice_axis(rows, 0, count)


def images_of(boxes: Value, counts: Value | None) -> Segments:
    """Which boxes belong to which image: by their counts if given, else by their LoD."""
    if counts is None:
        return Segments.of(boxes)
    counts = reshape(cast(counts, INT64), [-1])
    counts = fail_index_if(counts, counts < 0, "a number of RoIs is negative")
    images = Segments.from_lengths(counts)
    message = "the numbers of RoIs in the images must add up to the number of RoIs"
    return Segments(
        require_equal(images.offsets, images.rows, boxes.shape[0], message), boxes.shape[0]
    )


@lowers("box_coder")
def box_coder(
    prior_box: Value,
    prior_box_var: Value | None,
    target_box: Value,
    *,
    code_type: Literal["encode_center_size", "decode_center_size"] = "encode_center_size",
    box_normalized: bool = True,
    axis: Literal[0, 1] = 0,
    variance: Sequence[float] = (),
) -> Value:
    require_boxes(prior_box, "PriorBox", 2)
    require(len(variance) in (0, 4), f"variance must have 4 entries, not {len(variance)}")
    require(prior_box_var is None or not variance, "it takes PriorBoxVar or variance, not both")
    if prior_box_var is not None:
        prior_box_var = require_shape(prior_box_var, prior_box.shape, "PriorBoxVar")
    scales = constant(variance or 1 if prior_box_var is None else prior_box_var, target_box.dtype)
    extra = int(not box_normalized)
    if code_type == "encode_center_size":
        require_boxes(target_box, "TargetBox", 2)
        return (_encoded(prior_box, target_box, extra) / scales).with_lod(target_box.lod)
    require_boxes(target_box, "TargetBox", 3)
    message = "PriorBox must have a box for each place on the other axis of TargetBox"
    prior_box = require_equal(prior_box, prior_box.shape[0], target_box.shape[1 - axis], message)
    if axis == 0:
        return decoded(prior_box, target_box * scales, extra).with_lod(target_box.lod)
    scales = unsqueeze(scales, 1) if scales.rank == 2 else scales
    return decoded(unsqueeze(prior_box, 1), target_box * scales, extra).with_lod(prior_box.lod)


def _encoded(priors: Value, targets: Value, extra: int) -> Value:
    centres, sides = centres_and_sides(priors, extra)
    low, high = split_last(unsqueeze(targets, 1), 2, 2)
    # Unlike a prior's centre, a target's ignores the extra pixel.
    shifts = ((low + high) * 0.5 - centres) / sides
    return op.Concat(shifts, op.Log(op.Abs((high - low + extra) / sides)), axis=-1)


@lowers("box_clip", keeps_lod="input")
def box_clip(input: Value, im_info: Value) -> Value:
    require(input.rank >= 2, f"Input must have rank 2 or more, not {input.rank}")
    images = Segments.of(input)
    im_info = first_images(im_info, images.count, "ImInfo")
    sizes = images.spread(cast(original_sizes(im_info), input.dtype))
    boxes = reshape(input, [input.shape[0], product(input.shape[1:]) // 4, 4])
    return reshape(clipped(boxes, unsqueeze(sizes, 1), 1), input.shape)


@lowers("box_decoder_and_assign", keeps_lod="target_box", discontinuous=True)
def box_decoder_and_assign(
    prior_box: Value,
    prior_box_var: Value,
    target_box: Value,
    box_score: Value,
    *,
    box_clip: float = 4.135,
) -> tuple[Value, Value]:
    require_boxes(prior_box, "PriorBox", 2)
    require(box_score.rank == 2, f"BoxScore must have rank 2, not {box_score.rank}")
    rows, classes = box_score.shape
    prior_box = require_shape(prior_box, [rows, 4], "PriorBox")
    target_box = require_shape(target_box, [rows, classes * 4], "TargetBox")
    deltas = reshape(target_box, [rows, classes, 4]) * reshape(prior_box_var, [4])
    priors = unsqueeze(prior_box, 1)
    boxes = decoded(priors, deltas, 1, box_clip)
    # The prior takes the background's place, and wins only if no class scores above -1.
    scores = op.Where((arange(classes) > 0) & (box_score > -1), box_score, -1)
    choices = op.Concat(priors, slice_axis(boxes, 1, classes, 1), axis=1)
    best = op.ArgMax(scores, axis=1, keepdims=0) + arange(rows) * classes
    assigned = op.Gather(reshape(choices, [rows * classes, 4]), best)
    return reshape(boxes, [rows, classes * 4]), assigned.with_lod(prior_box.lod)


@lowers("iou_similarity", keeps_lod="x")
def iou_similarity(x: Value, y: Value, *, box_normalized: bool = True) -> Value:
    require_boxes(x, "X", 2)
    require_boxes(y, "Y", 2)
    extra = int(not box_normalized)
    first, second = split_last(x, 4, 1), edges_of(y)
    width, height = (op.Max(side + extra, 0) for side in shared_sides(first, second))
    shared = width * height
    return shared / (area(first, extra) + area(second, extra) - shared + 1e-10)


def shared_sides(first: Sequence[Value], second: Sequence[Value]) -> list[Value]:
    """The intersection's width and height, for boxes that are given as their four edges."""
    return [op.Min(first[i + 2], second[i + 2]) - op.Max(first[i], second[i]) for i in (0, 1)]


def area(edges: Sequence[Value], extra: int) -> Value:
    left, top, right, bottom = edges
    return (right - left + extra) * (bottom - top + extra)


def area_unless_flipped(edges: Sequence[Value], extra: int) -> Value:
    left, top, right, bottom = edges
    return op.Where((right < left) | (bottom < top), 0, area(edges, extra))


def cell_positions(x: Value) -> Value:
    """[2, height, width]: the column and the row of each cell of a feature map."""
    height, width = x.shape[2:]
    is_column = np.reshape([1, 0], (2, 1, 1))
    columns, rows = arange(width, x.dtype), unsqueeze(arange(height, x.dtype), 1)
    return columns * is_column + rows * (1 - is_column)


@lowers("polygon_box_transform")
def polygon_box_transform(input: Value) -> Value:
    require(input.rank == 4, f"Input must have rank 4, not {input.rank}")
    batch, channels, height, width = input.shape
    is_paired = isinstance(channels, Value) or channels % 2 == 0
    require(is_paired, f"Input must have an even number of channels, not {channels}")
    points = reshape(input, [batch, channels // 2, 2, height, width])
    return reshape(cell_positions(input) * 4 - points, input.shape)
