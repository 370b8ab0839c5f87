"""Ranking boxes and suppressing those that overlap, which every NMS and proposal op shares.

Candidates are held as [groups, ranks], best first and padded: a group is one class of one image.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from paddleops.converter.dtypes import BOOL, FLOAT32, INT32, INT64
from paddleops.converter.graph import (
    Dim,
    Value,
    arange,
    branch,
    cast,
    constant,
    emit,
    filled,
    loop,
    minimum,
    op,
    reshape,
    squeeze,
    unsqueeze,
)
from paddleops.converter.ops.boxes import area_unless_flipped, shared_sides, split_last

ABSENT = -np.inf  # the score of padding


def top(x: Value, count: Dim, *, largest: bool = True) -> tuple[Value, ...]:
    """The first values and their indices, along the last axis. Ties keep their order."""
    shape = [*x.shape[:-1], count]
    if count == 0:
        return filled(shape, 0, x.dtype), filled(shape, 0, INT64)
    return emit("TopK", [x, [count]], {"largest": int(largest)}, shapes=[shape, shape])


def ascending(keys: Value) -> Value:
    """The indices that sort a vector."""
    return top(keys, keys.shape[0], largest=False)[1]


def backwards(vector: Value) -> Value:
    return op.Gather(vector, -1 - arange(vector.shape[0]))


def flat(x: Value) -> Value:
    return reshape(x, [-1])


def true_positions(mask: Value) -> Value:
    """Positions in the flattened mask."""
    return squeeze(op.NonZero(flat(mask)), 0)


def count_true(mask: Value) -> Value:
    """Along the last axis."""
    return cast(op.ReduceSum(cast(mask, INT32), [mask.rank - 1], keepdims=0), INT64)


def most_true(mask: Value) -> Value:
    return op.ReduceMax(op.Concat(flat(count_true(mask)), [0], axis=0), keepdims=0)


def ranked(scores: Value, threshold: float, limit: int) -> tuple[Value, ...]:
    """The best scores above the threshold, and their indices. A negative limit is none."""
    passes = scores > threshold
    count = most_true(passes)
    return top(op.Where(passes, scores, ABSENT), minimum(count, limit) if limit >= 0 else count)


def edges_of(boxes: Value) -> list[Value]:
    return [squeeze(edge, boxes.rank - 1) for edge in split_last(boxes, 4, 1)]


def overlap(first: Sequence[Value], second: Sequence[Value], extra: int) -> tuple[Value, Value]:
    """Intersection over union, and where it is to be taken as 0 since the boxes lie apart."""
    gaps = [first[0] > second[2], first[1] > second[3], first[2] < second[0], first[3] < second[1]]
    width, height = shared_sides(first, second)
    shared = (width + extra) * (height + extra)
    union = area_unless_flipped(first, extra) + area_unless_flipped(second, extra) - shared
    return shared / union, reduce(op.Or, gaps)


@dataclass(frozen=True)
class Suppression:
    """Greedy NMS. It stops after `limit` survivors in a group, unless that is negative."""

    threshold: float
    eta: float = 1.0
    extra: int = 0
    limit: int = -1

    def survivors(self, boxes: Value, is_candidate: Value) -> Value:
        """A mask over [groups, ranks]."""
        is_adaptive = self.eta < 1 and self.threshold > 0.5
        if is_adaptive or boxes.dtype != FLOAT32 or not 0 < self.threshold <= 1:
            return self._one_by_one(boxes, is_candidate)
        kept = self._native(boxes, is_candidate)
        is_unsafe = self._misleads_native(boxes, is_candidate)

        def corrected() -> list[Value]:
            groups = true_positions(is_unsafe)
            exact = self._one_by_one(op.Gather(boxes, groups), op.Gather(is_candidate, groups))
            return [op.ScatterND(kept, unsqueeze(groups, 1), exact)]

        return branch(count_true(is_unsafe) > 0, corrected, lambda: [kept])[0]

    def _native(self, boxes: Value, is_candidate: Value) -> Value:
        groups, ranks = is_candidate.shape
        # Ranks stand in for scores, so that no runtime has a tie to break.
        priority = cast(is_candidate, FLOAT32) * cast(ranks - arange(ranks), FLOAT32)
        selected = op.NonMaxSuppression(
            boxes + np.array([0, 0, self.extra, self.extra]),
            unsqueeze(priority, 1),
            [self.limit if self.limit >= 0 else ranks],
            constant([self.threshold], FLOAT32),
            constant([0.5]),
            shape=[None, 3],
        )
        marks = filled([selected.shape[0]], True, BOOL)
        return squeeze(op.ScatterND(filled([groups, 1, ranks], False, BOOL), selected, marks), 1)

    def _misleads_native(self, boxes: Value, is_candidate: Value) -> Value:
        """The groups in which ONNX's overlap might decide otherwise than Paddle's.

        ONNX rights a flipped box, and never suppresses by the 0 / 0 of two empty ones. It also
        lets pixel boxes overlap across a gap of under 1, which can decide only for two thin ones.
        """
        left, top_edge, right, bottom = edges_of(boxes)
        width, height = right - left, bottom - top_edge
        narrowest = op.Min(width, height)
        is_sound = (narrowest >= 0) & (width * height < np.inf)
        is_thin = is_candidate & (narrowest <= self.extra * (1 / self.threshold - 1))
        has_thin_pair = count_true(is_thin) > 1
        return has_thin_pair | (count_true(is_candidate & ~is_sound) > 0)

    def _one_by_one(self, boxes: Value, is_candidate: Value) -> Value:
        """Each step keeps the best remaining box of every group."""
        edges, places = edges_of(boxes), arange(is_candidate.shape[1])

        def step(_: Value, remains: Value, kept: Value, worst: Value, bound: Value) -> list[Value]:
            first = op.ArgMax(cast(remains, INT32), axis=1)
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

        shape, dtype = is_candidate.shape, boxes.dtype
        nothing, worst = filled(shape, False, BOOL), filled(shape, -np.inf, dtype)
        return loop(
            step,
            [is_candidate, nothing, worst, constant(self.threshold, dtype)],
            trips=self.limit if self.limit >= 0 else shape[1],
            proceed=lambda remains, *_: count_true(flat(remains)) > 0,
        )[1]
