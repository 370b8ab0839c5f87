"""CUDA kernels that differ from the CPU's at an edge."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, is_float
from paddleops.converter.graph.emit import constant, emit, emit_again, op
from paddleops.converter.graph.pattern import ANY, one_of, pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.shapes import full


def _ends_longer(pads: list[int]) -> bool:
    return any(end > start for start, end in zip(pads, pads[len(pads) // 2 :], strict=False))


@rewrites(pat.AveragePool(var.x, pads=var.pads, count_include_pad=1), when=_ends_longer)
def average_pool_with_even_pads(node: Node, x: Value, pads: list[int]) -> Value:
    """Releases before mid-2026 count only as much padding at the end as at the start.

    The rest is joined on by a Concat, since ONNX Runtime would fuse a Pad back into the node.
    """
    starts, ends = pads[: len(pads) // 2], pads[len(pads) // 2 :]
    for axis, (start, end) in enumerate(zip(starts, ends, strict=True), 2):
        if end > start:
            zeros = full([*x.shape[:axis], end - start, *x.shape[axis + 1 :]], 0, x.dtype)
            x = op.Concat(x, zeros, axis=axis)
    return op.AveragePool(x, **{**node.attributes, "pads": [*starts, *map(min, starts, ends)]})


@rewrites(
    pat.NonMaxSuppression(var.boxes, var.scores, ANY, var.limit.where(lambda x: x.weight), ...)
)
def keep_boxes_at_the_threshold(node: Node, boxes: Value, scores: Value, limit: Value) -> Value:
    """CUDA also suppresses at an overlap equal to the threshold, so there it needs the next float.

    That would shift the CPU's results. So the model finds out which kernel it has, from two boxes
    that overlap by a half.
    """
    assert limit.constant is not None
    threshold = np.float32(limit.constant.item())
    if threshold == 1:  # which cannot be raised, and is to suppress nothing
        boxes = full(boxes.shape, 0, FLOAT32)
    else:
        # With none of the real scores in it, the trial is not folded, and runs where they are.
        none = op.Slice(op.Reshape(scores, [-1]), [0], [0])
        ranks = op.Reshape(op.Concat(constant([2.0, 1.0]), none, axis=0), [1, 1, 2])
        pair = constant([[[0, 0, 1, 2], [0, 0, 1, 1]]], FLOAT32)
        trial = [pair, ranks, [2], constant([0.5])]
        (kept,) = emit(node.op_type, trial, shapes=[[None, 3]], pinned=True)
        by_count = np.array([0, np.nextafter(threshold, np.float32(1)), threshold], FLOAT32)
        limit = op.Gather(by_count, [kept.shape[0]])
    inputs = [boxes, scores, node.inputs[2], limit, *node.inputs[4:]]
    return emit(node.op_type, inputs, node.attributes, pinned=True)[0]


def _divides_by_magnitude(node: Node) -> bool:
    return is_float(node.operands[-1].dtype) and node.operands[-1].node.op_type == "Abs"


@rewrites(one_of(("Div", "Reciprocal"), ...), when=_divides_by_magnitude)
def divide_by_positive_zero(node: Node) -> Value:
    """CUDA's Abs gives -0 for 0, which would turn the sign of an infinite quotient."""
    size = node.operands[-1]
    return emit_again(node, [*node.inputs[:-1], op.Where(op.Equal(size, 0), 0, size)])


@rewrites(pat.Sign(var.x.where(lambda x: is_float(x.dtype))))
def sign_of_nan(x: Value) -> Value:
    """CUDA's Sign gives 0 for it."""
    return op.Where(op.IsNaN(x), x, emit("Sign", [x], pinned=True)[0])
