"""Greedy suppression of overlapping boxes, which the NMS and proposal ops share.

Boxes come in groups, each best first. A group is one image, or one class of one image.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from paddleops.converter.base.dtypes import BOOL, FLOAT32, INT32, INT64
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import with_shape
from paddleops.converter.ops.detection._polygons import Polygons
from paddleops.converter.ops.detection.boxes import area_unless_flipped, edges_of, shared_sides
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    branch,
    broadcast_to,
    cast,
    constant,
    full,
    loop,
    op,
    slice_axis,
    unsqueeze,
)
from paddleops.converter.toolkit.elementary import any_true
from paddleops.converter.toolkit.sorting import among, cap_count, flat, pick, true_positions


def edges_and_area(boxes: Value, extra: int) -> list[Value]:
    edges = edges_of(boxes)
    return [*edges, area_unless_flipped(edges, extra)]


def overlap(first: Sequence[Value], second: Sequence[Value], extra: int) -> tuple[Value, Value]:
    """Intersection over union, and where it is to be taken as 0 since the boxes lie apart.

    Boxes are given as their edges and their area.
    """
    gaps = [first[0] > second[2], first[1] > second[3], first[2] < second[0], first[3] < second[1]]
    width, height = shared_sides(first, second)
    shared = (width + extra) * (height + extra)
    return shared / (first[4] + second[4] - shared), reduce(op.Or, gaps)


@dataclass(frozen=True)
class Suppression:
    """Of a group, it looks at `candidates` and stops after `limit` survivors. Negative is all."""

    threshold: float
    eta: float = 1.0
    extra: int = 0
    limit: int = -1
    candidates: int = -1

    def survivors(self, boxes: Value, groups: Segments) -> Value:
        """A mask over the boxes, which are polygons if they have over 4 coordinates."""
        if isinstance(boxes.shape[1], int) and boxes.shape[1] > 4:
            return self._surviving_polygons(boxes, groups)
        if not current().target.varying_sizes:
            length = cap_count(groups.longest, self.candidates)
            is_box = arange(length) < unsqueeze(groups.lengths, 1)
            kept = self.padded_survivors(groups.pad(boxes, length), is_box)
            # A last column stands for the boxes that are not looked at.
            kept = op.Concat(kept, full([groups.count, 1], False, BOOL), axis=1)
            return pick(flat(kept), groups.ids * (length + 1) + op.Min(groups.positions, length))
        kept = self._surviving_rows(boxes, groups)
        nothing, marks = full([boxes.shape[0]], False, BOOL), full(kept.shape, True, BOOL)
        return op.ScatterElements(nothing, kept, marks)

    def padded_survivors(self, boxes: Value, is_box: Value) -> Value:
        """What is left of a mask over [groups, places, 4] boxes. No size depends on the data."""
        measures = edges_and_area(boxes, self.extra)
        if not self._suits_native(boxes):
            return self._greedy_mask(measures, is_box)

        def count(marks: Value) -> Value:
            return op.ReduceSum(op.Where(is_box, cast(marks, INT64), 0), [1], keepdims=1)

        is_unsafe = self._misleads_native(boxes, count)
        if (most := current().target.most_nms_boxes) is not None:
            is_unsafe |= count(is_box) > most
        priority = cast(boxes.shape[1] - arange(boxes.shape[1]), FLOAT32)
        pairs = self._native(self._widened(boxes), op.Where(is_box & ~is_unsafe, priority, 0))
        ones = full([pairs.shape[0]], 1, INT32)
        kept = op.ScatterND(full(is_box.shape, 0, INT32), pairs, ones) > 0
        return with_shape(kept | self._greedy_mask(measures, is_box & is_unsafe), is_box.shape)

    def _surviving_polygons(self, boxes: Value, groups: Segments) -> Value:
        """Each step keeps the best waiting polygon of every group, and drops those that it covers.

        So it compares the same pairs as Paddle, and no more than one for each polygon at a time.
        """
        polygons, ids = Polygons.of(boxes), groups.ids

        def step(_: Value, waiting: Value, kept: Value, worst: Value, bound: Value) -> list[Value]:
            owners = pick(ids, waiting)
            is_best = owners > slice_axis(op.Concat([-1], owners, axis=0), 0, owners.shape[0])
            best, others = pick(waiting, true_positions(is_best)), true_positions(~is_best)
            rivals = pick(best, pick(op.CumSum(cast(is_best, INT64), 0), others) - 1)
            waiting = pick(waiting, others)
            iou = polygons.iou(waiting, rivals)
            if self.eta < 1:
                bound = op.Where(bound > 0.5, bound * self.eta, bound)
                iou = op.Max(pick(worst, waiting), iou)
                worst = op.ScatterElements(worst, waiting, iou)
            kept = op.ScatterElements(kept, best, full(best.shape, True, BOOL))
            return [pick(waiting, true_positions(iou <= bound)), kept, worst, bound]

        count = boxes.shape[0]
        state = [
            true_positions(groups.positions < cap_count(count, self.candidates)),
            full([count], False, BOOL),
            full([count], -np.inf, boxes.dtype),
            constant(self.threshold, boxes.dtype),
        ]
        trips = cap_count(count, self.limit)
        return loop(step, state, trips=trips, proceed=lambda waiting, *_: waiting.shape[0] > 0)[1]

    def _surviving_rows(self, boxes: Value, groups: Segments) -> Value:
        places = arange(cap_count(groups.longest, self.candidates))
        # Each group's rows, side by side. What follows its last box is any box.
        rows = op.Min(unsqueeze(groups.starts, 1) + places, boxes.shape[0] - 1)
        # Ranks stand in for scores, so that no runtime has a tie to break. Padding has 0 or less.
        priority = cast(unsqueeze(groups.lengths, 1), FLOAT32) - cast(places, FLOAT32)
        if not self._suits_native(boxes):
            return self._one_by_one(boxes, rows, priority > 0)
        is_unsafe = self._misleads_native(boxes, lambda marks: among(groups, marks).lengths)
        safe_priority = priority * unsqueeze(cast(~is_unsafe, FLOAT32), 1)
        pairs = self._native(op.Gather(self._widened(boxes), rows), safe_priority)
        kept = op.GatherND(rows, pairs)

        def with_the_unsafe() -> list[Value]:
            unsafe = true_positions(is_unsafe)
            more = self._one_by_one(boxes, op.Gather(rows, unsafe), op.Gather(priority, unsafe) > 0)
            return [op.Concat(kept, more, axis=0)]

        return branch(any_true(is_unsafe), with_the_unsafe, lambda: [kept])[0]

    def _suits_native(self, boxes: Value) -> bool:
        is_adaptive = self.eta < 1 and self.threshold > 0.5
        return not is_adaptive and boxes.dtype == FLOAT32 and 0 < self.threshold <= 1

    def _most_kept(self, table: Value) -> Dim:
        return self.limit if self.limit >= 0 else table.shape[1]

    def _widened(self, boxes: Value) -> Value:
        return boxes + np.array([0, 0, self.extra, self.extra])

    def _native(self, boxes: Value, priority: Value) -> Value:
        """The group and the place of each survivor."""
        selected = op.NonMaxSuppression(
            boxes,
            unsqueeze(priority, 1),
            [self._most_kept(boxes)],
            constant([self.threshold], FLOAT32),
            constant([0.5]),
            shape=[None, 3],
        )
        return op.Gather(selected, [0, 2], axis=1)

    def _misleads_native(self, boxes: Value, count: Callable[[Value], Value]) -> Value:
        """The groups in which ONNX's overlap might decide otherwise than Paddle's.

        ONNX rights a flipped box, and never suppresses by the 0 / 0 of two empty ones. It also
        lets pixel boxes overlap across a gap of under 1, which can decide only for two thin ones.
        `count` sums a number for each box over each group.
        """
        left, top, right, bottom = edges_of(boxes)
        width, height = right - left, bottom - top
        narrowest = op.Min(width, height)
        is_sound = (narrowest >= 0) & (width * height < np.inf)
        is_thin = narrowest <= self.extra * (1 / self.threshold - 1)
        # One unsound box is as bad as two thin ones.
        is_unsafe = count(op.Where(is_sound, cast(is_thin, INT64), 2)) > 1
        if self.extra and self.threshold >= 0.5:
            # Clipping leaves many thin boxes. But across a gap, two that each
            # reach a whole number overlap by under a half.
            is_adrift = (op.Ceil(left) > right) | (op.Ceil(top) > bottom)
            is_unsafe &= count(is_adrift | ~is_sound) > 0
        return is_unsafe

    def _one_by_one(self, boxes: Value, rows: Value, is_box: Value) -> Value:
        measures = [op.Gather(x, rows) for x in edges_and_area(boxes, self.extra)]
        kept = self._greedy_mask(measures, is_box)
        return pick(flat(rows), true_positions(kept))

    def _greedy_mask(self, measures: Sequence[Value], is_box: Value) -> Value:
        """Each step keeps the best remaining box of every group."""
        shape, dtype = measures[0].shape, measures[0].dtype
        places = arange(shape[1])

        def step(_: Value, remains: Value, kept: Value, worst: Value, bound: Value) -> list[Value]:
            first = op.ArgMax(cast(remains, FLOAT32), axis=1)  # CUDA has it for floats alone
            is_best = remains & op.Equal(places, first)
            best = [op.GatherElements(x, first, axis=1) for x in measures]
            iou, is_apart = overlap(measures, best, self.extra)
            iou, remains = op.Where(is_apart, 0, iou), op.Xor(remains, is_best)
            if self.eta < 1:
                # A lowered threshold also applies to the boxes that were kept before.
                bound = op.Where(bound > 0.5, bound * self.eta, bound)
                worst = op.Max(worst, iou)
                remains &= worst <= bound
            return [*map(sized, [remains & (iou <= bound), kept | is_best, worst]), bound]

        def sized(x: Value) -> Value:
            return x if current().target.varying_sizes else with_shape(x, shape)

        worst, bound = (constant(x, dtype) for x in (-np.inf, self.threshold))
        return loop(
            step,
            [sized(is_box), sized(is_box & False), broadcast_to(worst, shape), bound],
            trips=self._most_kept(measures[0]),
            proceed=lambda remains, *_: any_true(remains),
        )[1]
