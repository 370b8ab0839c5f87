"""Greedy suppression of overlapping boxes, which the NMS and proposal ops share.

Boxes come in groups, each best first. A group is one image, or one class of one image.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from paddleops.converter.dtypes import BOOL, FLOAT32
from paddleops.converter.graph import (
    Segments,
    Value,
    arange,
    branch,
    cast,
    constant,
    filled,
    loop,
    op,
    unsqueeze,
)
from paddleops.converter.ops.boxes import area_unless_flipped, edges_of, shared_sides
from paddleops.converter.ops.picking import among, count_true, flat, pick, true_positions


def overlap(first: Sequence[Value], second: Sequence[Value], extra: int) -> tuple[Value, Value]:
    """Intersection over union, and where it is to be taken as 0 since the boxes lie apart."""
    gaps = [first[0] > second[2], first[1] > second[3], first[2] < second[0], first[3] < second[1]]
    width, height = shared_sides(first, second)
    shared = (width + extra) * (height + extra)
    union = area_unless_flipped(first, extra) + area_unless_flipped(second, extra) - shared
    return shared / union, reduce(op.Or, gaps)


@dataclass(frozen=True)
class Suppression:
    """It stops after `limit` survivors in a group, unless that is negative."""

    threshold: float
    eta: float = 1.0
    extra: int = 0
    limit: int = -1

    def survivors(self, boxes: Value, groups: Segments) -> Value:
        """A mask over the boxes."""
        is_adaptive = self.eta < 1 and self.threshold > 0.5
        if is_adaptive or boxes.dtype != FLOAT32 or not 0 < self.threshold <= 1:
            return self._one_by_one(boxes, groups)
        kept, is_unsafe = self._native(boxes, groups), self._misleads_native(boxes, groups)

        def corrected() -> list[Value]:
            rows = true_positions(groups.spread(is_unsafe))
            unsafe = Segments.from_lengths(pick(groups.lengths, true_positions(is_unsafe)))
            return [
                op.ScatterElements(kept, rows, self._one_by_one(op.Gather(boxes, rows), unsafe))
            ]

        return branch(count_true(is_unsafe) > 0, corrected, lambda: [kept])[0]

    def _native(self, boxes: Value, groups: Segments) -> Value:
        places = arange(groups.longest)
        # What follows a group's last box is any box, with a priority too low to be looked at.
        rows = op.Min(unsqueeze(groups.starts, 1) + places, boxes.shape[0] - 1)
        # Ranks stand in for scores, so that no runtime has a tie to break.
        priority = cast(unsqueeze(groups.lengths, 1, 2), FLOAT32) - cast(places, FLOAT32)
        selected = op.NonMaxSuppression(
            op.Gather(boxes + np.array([0, 0, self.extra, self.extra]), rows),
            priority,
            [self.limit if self.limit >= 0 else groups.longest],
            constant([self.threshold], FLOAT32),
            constant([0.5]),
            shape=[None, 3],
        )
        kept = pick(groups.starts, op.Gather(selected, 0, axis=1)) + op.Gather(selected, 2, axis=1)
        nothing, marks = filled([boxes.shape[0]], False, BOOL), filled(kept.shape, True, BOOL)
        return op.ScatterElements(nothing, kept, marks)

    def _misleads_native(self, boxes: Value, groups: Segments) -> Value:
        """The groups in which ONNX's overlap might decide otherwise than Paddle's.

        ONNX rights a flipped box, and never suppresses by the 0 / 0 of two empty ones. It also
        lets pixel boxes overlap across a gap of under 1, which can decide only for two thin ones.
        """
        left, top, right, bottom = edges_of(boxes)
        width, height = right - left, bottom - top
        narrowest = op.Min(width, height)
        is_sound = (narrowest >= 0) & (width * height < np.inf)
        is_thin = narrowest <= self.extra * (1 / self.threshold - 1)
        has_thin_pair = among(groups, is_thin).lengths > 1
        if self.extra and self.threshold >= 0.5:
            # Clipping leaves many thin boxes. But across a gap, two that each
            # reach a whole number overlap by under a half.
            is_adrift = (op.Ceil(left) > right) | (op.Ceil(top) > bottom)
            has_thin_pair &= among(groups, is_adrift).lengths > 0
        return has_thin_pair | (among(groups, ~is_sound).lengths > 0)

    def _one_by_one(self, boxes: Value, groups: Segments) -> Value:
        """Each step keeps the best remaining box of every group."""
        edges, places = edges_of(groups.pad(boxes, groups.longest)), arange(groups.longest)

        def step(_: Value, remains: Value, kept: Value, worst: Value, bound: Value) -> list[Value]:
            first = op.ArgMax(cast(remains, FLOAT32), axis=1)  # CUDA has it for floats alone
            is_best = remains & op.Equal(places, first)
            best = [op.GatherElements(edge, first, axis=1) for edge in edges]
            iou, is_apart = overlap(edges, best, self.extra)
            iou = op.Where(is_apart, 0, iou)
            if self.eta < 1:
                # A lowered threshold also applies to the boxes that were kept before.
                bound = op.Where(bound > 0.5, bound * self.eta, bound)
                worst = op.Max(worst, iou)
                remains &= worst <= bound
            return [remains & ~is_best & (iou <= bound), kept | is_best, worst, bound]

        is_box = places < unsqueeze(groups.lengths, 1)
        nothing, worst = (
            filled(is_box.shape, False, BOOL),
            filled(is_box.shape, -np.inf, boxes.dtype),
        )
        _, kept, _, _ = loop(
            step,
            [is_box, nothing, worst, constant(self.threshold, boxes.dtype)],
            trips=self.limit if self.limit >= 0 else groups.longest,
            proceed=lambda remains, *_: count_true(flat(remains)) > 0,
        )
        return groups.unpad(kept)
