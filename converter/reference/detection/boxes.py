"""Arithmetic on boxes. Pixel boxes include their far edge: `extra` is 1 for them, else 0."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.ragged import Ragged, offsets_of


def rounded(x: Array) -> Array:
    """Ties go away from zero."""
    return np.trunc(x + np.copysign(0.5, x).astype(x.dtype))


def sides_of(boxes: Array, extra: int) -> Array:
    require(boxes.shape[-1] == 4, f"a box must have 4 coordinates, not {boxes.shape[-1]}")
    return boxes[..., 2:] - boxes[..., :2] + extra


def areas_of(boxes: Array, extra: int) -> Array:
    """A flipped box has none."""
    return np.where((sides_of(boxes, 0) < 0).any(-1), 0, sides_of(boxes, extra).prod(-1))


def common_part(a: Array, b: Array) -> Array:
    """The intersection, which is flipped where there is none."""
    corners = [np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:])]
    return np.concatenate(corners, axis=-1)


def plain_iou(a: Array, b: Array, extra: int, epsilon: float = 0) -> Array:
    shared = sides_of(common_part(a, b), extra).clip(min=0).prod(-1)
    return shared / (sides_of(a, extra).prod(-1) + sides_of(b, extra).prod(-1) - shared + epsilon)


def apply_deltas(priors: Array, deltas: Array, extra: int, log_limit: float = np.inf) -> Array:
    sides = sides_of(priors, extra)
    centres = deltas[..., :2] * sides + (priors[..., :2] + sides / 2)
    sides = np.exp(np.minimum(deltas[..., 2:], log_limit)) * sides
    return np.concatenate([centres - sides / 2, centres + sides / 2 - extra], axis=-1)


def inside(boxes: Array, height: float, width: float, extra: int) -> Array:
    limits = np.array([width, height, width, height], boxes.dtype) - extra
    return np.minimum(boxes, limits).clip(min=0)


def inside_original(boxes: Array, im_info: Array) -> Array:
    """Pixel boxes, clipped to the image as it was before the resize."""
    height, width = rounded(im_info[:2] / im_info[2])
    return inside(boxes, height, width, 1)


def image_offsets(boxes: Ragged, counts: Array | None) -> Array:
    offsets = boxes.offsets if counts is None else offsets_of(counts.ravel())
    require((np.diff(offsets) >= 0).all(), "a number of RoIs is negative")
    message = "the numbers of RoIs in the images must add up to the number of RoIs"
    require(offsets[-1] == len(boxes.data), message)
    return offsets


def image_of_each(offsets: Array) -> Array:
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


@computes("box_coder")
def box_coder(
    prior_box: Ragged,
    prior_box_var: Array | None,
    target_box: Ragged,
    *,
    code_type: str = "encode_center_size",
    box_normalized: bool = True,
    axis: int = 0,
    variance: Sequence[float] = (),
) -> Ragged:
    priors, targets, extra = prior_box.data, target_box.data, 0 if box_normalized else 1
    if prior_box_var is not None:
        require_shape(prior_box_var, priors.shape, "PriorBoxVar")
    scales = np.array(variance or 1, priors.dtype) if prior_box_var is None else prior_box_var
    scales = np.broadcast_to(scales, priors.shape)
    if code_type.lower() == "encode_center_size":
        targets, sides = targets[:, None], sides_of(priors, extra)
        moves = (targets[..., :2] + targets[..., 2:]) / 2 - (priors[:, :2] + sides / 2)
        codes = [moves / sides, np.log(np.abs(sides_of(targets, extra) / sides))]
        return Ragged(np.concatenate(codes, axis=-1) / scales, target_box.lod)
    require(code_type.lower() == "decode_center_size", f"{code_type!r} is not a code_type")
    require(targets.ndim == 3, f"TargetBox must have rank 3, not {targets.ndim}")
    require_shape(targets, (*targets.shape[:2], 4), "TargetBox")
    require_shape(priors, (targets.shape[1 - axis], 4), "PriorBox")
    priors, scales = np.expand_dims(priors, axis), np.expand_dims(scales, axis)
    return Ragged(apply_deltas(priors, scales * targets, extra), (target_box, prior_box)[axis].lod)


@computes("box_clip", keeps_lod="input")
def box_clip(input: Ragged, im_info: Array) -> Array:
    require(len(im_info) >= len(input.lengths), "ImInfo must have a row for each image")
    require_shape(im_info, (len(im_info), 3), "ImInfo")
    result = np.empty_like(input.data)
    for image, (start, end) in enumerate(pairwise(input.offsets)):
        boxes = input.data[start:end]
        result[start:end] = inside_original(boxes.reshape(-1, 4), im_info[image]).reshape(
            boxes.shape
        )
    return result


@computes("box_decoder_and_assign", keeps_lod="target_box")
def box_decoder_and_assign(
    prior_box: Ragged,
    prior_box_var: Array,
    target_box: Array,
    box_score: Array,
    *,
    box_clip: float = 4.135,
) -> tuple[Array, Ragged]:
    require_shape(prior_box.data, (len(box_score), 4), "PriorBox")
    require_shape(target_box, (len(box_score), box_score.shape[1] * 4), "TargetBox")
    deltas = target_box.reshape(*box_score.shape, 4) * prior_box_var.reshape(4)
    boxes = apply_deltas(prior_box.data[:, None], deltas, 1, box_clip)
    assigned, best = prior_box.data.copy(), np.full(len(boxes), -1, box_score.dtype)
    for label in range(1, box_score.shape[1]):
        wins = box_score[:, label] > best
        assigned[wins], best[wins] = boxes[wins, label], box_score[wins, label]
    return boxes.reshape(target_box.shape), Ragged(assigned, prior_box.lod)


@computes("iou_similarity", keeps_lod="x")
def iou_similarity(x: Array, y: Array, *, box_normalized: bool = True) -> Array:
    return plain_iou(x[:, None], y, 0 if box_normalized else 1, 1e-10)


@computes("polygon_box_transform")
def polygon_box_transform(input: Array) -> Array:
    require(input.ndim == 4 and input.shape[1] % 2 == 0, "Input must be [N, 2 * points, H, W]")
    channel, row, column = np.indices(input.shape[1:])
    return 4 * np.where(channel % 2, row, column).astype(input.dtype) - input
