"""RoiAlign with half-pixel boxes, from the older op, which widens every box to one pixel."""

from collections.abc import Sequence
from itertools import product as combinations

import numpy as np

from paddleops.converter.base.limits import require_small_table
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.opsets.table import below
from paddleops.converter.toolkit.shapes import arange, broadcast_to, reshape, transpose, unsqueeze
from paddleops.converter.toolkit.sorting import ascending_order

Span = tuple[Value, Value]  # where each box starts and ends on one axis


@below(
    16,
    "RoiAlign",
    when=lambda node: node.attributes["coordinate_transformation_mode"] == "half_pixel",
)
def _roi_align(
    x: Value,
    boxes: Value,
    owners: Value,
    *,
    output_height: int,
    output_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    coordinate_transformation_mode: str,
) -> Value:
    """A side under one pixel has one sample in a bin, so each bin becomes a box around it."""
    # With a fixed ratio, every sample is first a bin of its own.
    ratio, count = max(sampling_ratio, 1), boxes.shape[0]
    bins = output_height * ratio, output_width * ratio
    left, top, right, bottom = (op.Gather(boxes * spatial_scale - 0.5, i, axis=1) for i in range(4))
    is_flat, is_narrow = bottom - top < 1, right - left < 1
    groups, parts = [], []
    for are_thin in combinations((False, True), repeat=2):
        flat, narrow = are_thin
        is_member = (is_flat if flat else ~is_flat) & (is_narrow if narrow else ~is_narrow)
        members = op.Compress(arange(count), is_member, axis=0)
        spans = [
            (op.Gather(start, members), op.Gather(end, members))
            for start, end in ((top, bottom), (left, right))
        ]
        cuts = [size if is_thin else 1 for size, is_thin in zip(bins, are_thin, strict=True)]
        spans = [
            _samples(span, size) if is_thin else span
            for span, size, is_thin in zip(spans, bins, are_thin, strict=True)
        ]
        groups.append(members)
        parts.append(_pooled(x, spans, op.Gather(owners, members), bins, cuts, sampling_ratio))
    pooled = op.Gather(op.Concat(*parts, axis=0), ascending_order(op.Concat(*groups, axis=0)))
    if ratio == 1:
        return pooled
    samples = reshape(pooled, [count, x.shape[1], output_height, ratio, output_width, ratio])
    return op.ReduceSum(samples, [3, 5], keepdims=0) / ratio**2


def _samples(span: Span, bins: int) -> Span:
    """[boxes, bins] of empty spans, which the op widens so that a sample is at the centre."""
    start, end = (unsqueeze(edge, 1) for edge in span)
    require_small_table(bins)
    edges = start + (end - start) * ((np.arange(bins) + 0.5) / bins) - 0.5
    return edges, edges


def _pooled(
    x: Value,
    spans: Sequence[Span],
    owners: Value,
    bins: Sequence[int],
    cuts: Sequence[int],
    sampling_ratio: int,
) -> Value:
    """Boxes that are cut into a grid of pieces, pooled piece by piece and joined again."""
    count, (down, across) = owners.shape[0], cuts
    top, bottom = (reshape(edge, [count, down, 1]) for edge in spans[0])
    left, right = (reshape(edge, [count, 1, across]) for edge in spans[1])

    def per_piece(values: Value) -> Value:
        return reshape(broadcast_to(values, [count, down, across]), [count * down * across])

    corners = [unsqueeze(per_piece(edge), 1) for edge in (left, top, right, bottom)]
    height, width = bins[0] // down, bins[1] // across
    pieces = op.RoiAlign(
        x,
        op.Concat(*corners, axis=1),
        per_piece(unsqueeze(owners, 1, 2)),
        output_height=height,
        output_width=width,
        sampling_ratio=min(sampling_ratio, 1),
        coordinate_transformation_mode="output_half_pixel",
    )
    if down == across == 1:
        return pieces
    grid = reshape(pieces, [count, down, across, x.shape[1], height, width])
    return reshape(transpose(grid, [0, 3, 1, 4, 2, 5]), [count, x.shape[1], *bins])
