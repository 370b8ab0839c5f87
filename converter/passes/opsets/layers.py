"""Network layers that older opsets lack, or define otherwise."""

from typing import Any

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.opsets.table import below
from paddleops.converter.toolkit.grid_sample import sample_grid
from paddleops.converter.toolkit.shapes import move_axis


@below(17, "LayerNormalization")
def _layer_normalization(
    x: Value, scale: Value, bias: Value | None = None, *, axis: int, epsilon: float
) -> Value:
    """In the pattern that runtimes fuse again."""
    axes = range(axis % x.rank - x.rank, 0)
    centred = x - op.ReduceMean(x, list(axes))
    variance = op.ReduceMean(op.Pow(centred, 2), list(axes))
    y = centred / op.Sqrt(variance + epsilon) * scale
    return y if bias is None else y + bias


@below(16, "GridSample")
def _grid_sample(
    x: Value, grid: Value, *, mode: str, padding_mode: str, align_corners: int = 0
) -> Value:
    return sample_grid(x, grid, mode, padding_mode, bool(align_corners), "even")


@below(14, "HardSwish")
def _hard_swish(x: Value) -> Value:
    return x * op.HardSigmoid(x, alpha=1 / 6, beta=0.5)


def _is_along_inner_axis(node: Any) -> bool:
    """The old definition flattens the axis with all that follow it."""
    axis = node.attributes.get("axis", -1)
    return axis != -1 and (node.inputs[0].dims is None or axis != node.inputs[0].rank - 1)


@below(13, "Softmax", when=_is_along_inner_axis)
def _softmax(x: Value, *, axis: int) -> Value:
    return move_axis(op.Softmax(move_axis(x, axis, -1), axis=-1), -1, axis)


@below(13, "LogSoftmax", when=_is_along_inner_axis)
def _log_softmax(x: Value, *, axis: int) -> Value:
    return move_axis(op.LogSoftmax(move_axis(x, axis, -1), axis=-1), -1, axis)
