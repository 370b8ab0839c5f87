"""Element-wise ops and products that older opsets lack, or lack for some dtypes."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from paddleops.converter.dtypes import INT64, is_float, is_integer
from paddleops.converter.errors import require
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.opsets.table import below
from paddleops.converter.graph.shapes import cast, product, reshape, squeeze, transpose, unsqueeze
from paddleops.converter.graph.value import Dim, Value

Binary = Callable[[Value, Value], Value]
_BIT_VALUES = np.left_shift(1, np.arange(64, dtype=INT64))  # the last is the sign's, and negative


def _on_integers(node: Any) -> bool:
    return is_integer(node.inputs[0].dtype)


@below(12, "GreaterOrEqual")
def _greater_or_equal(x: Value, y: Value) -> Value:
    return (x > y) | op.Equal(x, y) if is_float(x.dtype) else ~(x < y)


@below(12, "LessOrEqual")
def _less_or_equal(x: Value, y: Value) -> Value:
    return _greater_or_equal(y, x)


@below(12, "Max", when=_on_integers)
def _max(*operands: Value) -> Value:
    return reduce(lambda x, y: op.Where(x > y, x, y), operands)


@below(12, "Min", when=_on_integers)
def _min(*operands: Value) -> Value:
    return reduce(lambda x, y: op.Where(x < y, x, y), operands)


@below(12, "Clip", when=_on_integers)
def _clip(x: Value, low: Value | None = None, high: Value | None = None) -> Value:
    x = x if low is None else _max(x, low)
    return x if high is None else _min(x, high)


def _bitwise(combine: Binary, x: Value, y: Value) -> Value:
    bits = cast(combine(_bits(x), _bits(y)), INT64)
    # ONNX Runtime's ReduceSum rounds large integers.
    return cast(op.Gather(op.CumSum(bits * _BIT_VALUES, -1), 63, axis=-1), x.dtype)


def _bits(x: Value) -> Value:
    """Two's complement, as 64 bools on a new last axis."""
    wide = unsqueeze(cast(x, INT64), -1)
    is_negative = wide < 0
    unsigned = wide - cast(is_negative, INT64) * _BIT_VALUES[-1]
    return op.Concat(op.Equal(unsigned // _BIT_VALUES[:-1] % 2, 1), is_negative, axis=-1)


below(18, "BitwiseAnd")(partial(_bitwise, op.And))
below(18, "BitwiseOr")(partial(_bitwise, op.Or))
below(18, "BitwiseXor")(partial(_bitwise, op.Xor))


@below(12, "Einsum")
def _einsum(*operands: Value, equation: str) -> Value:
    """One batched product for each operand after the first. The labels are plain letters."""
    left, output = equation.split("->")
    terms = left.split(",")
    has_diagonal = any(len(set(term)) < len(term) for term in terms)
    require(not has_diagonal, "a diagonal needs ONNX's Einsum, which opset 11 lacks")
    x, labels = operands[0], terms[0]
    for position in range(1, len(terms)):
        later = "".join(terms[position + 1 :]) + output
        x, labels = _contracted(x, labels, operands[position], terms[position], later)
    return _arranged(x, labels, output)


def _contracted(x: Value, left: str, y: Value, right: str, kept: str) -> tuple[Value, str]:
    batch = "".join(label for label in left if label in right and label in kept)
    summed = "".join(label for label in left if label in right and label not in kept)
    for label in summed:
        x, y = _stretched(x, left.index(label), y, right.index(label))
    rows = "".join(label for label in left if label not in right and label in kept)
    columns = "".join(label for label in right if label not in left and label in kept)
    x, y = _arranged(x, left, batch + rows + summed), _arranged(y, right, batch + summed + columns)
    start = len(batch)
    x_split, y_split = start + len(rows), start + len(summed)
    result = _as_matrices(x, start, x_split) @ _as_matrices(y, start, y_split)
    shape = [*result.shape[:start], *x.shape[start:x_split], *y.shape[y_split:]]
    return reshape(result, shape), batch + rows + columns


def _stretched(x: Value, x_axis: int, y: Value, y_axis: int) -> tuple[Value, Value]:
    """Einsum broadcasts a summed axis that turns out to have size 1, and MatMul does not."""
    if x.shape[x_axis] == y.shape[y_axis]:
        return x, y

    def to_size(tensor: Value, axis: int, size: Dim) -> Value:
        shape = [None if i == axis else dim for i, dim in enumerate(tensor.shape)]
        return op.Expand(tensor, [size, *[1] * (tensor.rank - axis - 1)], shape=shape)

    return to_size(x, x_axis, y.shape[y_axis]), to_size(y, y_axis, x.shape[x_axis])


def _as_matrices(x: Value, start: int, split: int) -> Value:
    return reshape(x, [*x.shape[:start], product(x.shape[start:split]), product(x.shape[split:])])


def _arranged(x: Value, labels: str, wanted: str) -> Value:
    """x with its axes in the wanted order, summed over the others."""
    if others := [axis for axis, label in enumerate(labels) if label not in wanted]:
        x = squeeze(op.ReduceSum(x, others), *others)
    remaining = [label for label in labels if label in wanted]
    return transpose(x, map(remaining.index, wanted))
