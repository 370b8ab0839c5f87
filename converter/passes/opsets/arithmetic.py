"""Element-wise ops and products that older opsets lack, or lack for some dtypes."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import INT64, is_float, is_integer
from paddleops.converter.base.errors import require
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Value
from paddleops.converter.passes.opsets.table import below
from paddleops.converter.toolkit.einsum import einsum_by_matmul
from paddleops.converter.toolkit.shapes import cast, unsqueeze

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
    terms = equation.partition("->")[0].split(",")
    has_diagonal = any(len(set(term)) < len(term) for term in terms)
    require(not has_diagonal, "a diagonal needs ONNX's Einsum, which opset 11 lacks")
    return einsum_by_matmul(operands, equation)
