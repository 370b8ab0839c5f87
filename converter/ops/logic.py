"""Comparisons, logical ops, and questions about a tensor's values."""

from collections.abc import Callable
from functools import partial

from paddleops.converter.dtypes import BOOL
from paddleops.converter.graph import Value, cast, op
from paddleops.converter.ops import lowers
from paddleops.converter.ops.operands import as_number, promoted

Test = Callable[[Value, Value], Value]


def _compare(test: Test, x: Value, y: Value) -> Value:
    return test(*map(as_number, promoted(x, y)))


_COMPARISONS: dict[str, Test] = {
    "equal": op.Equal,
    "not_equal": lambda x, y: ~op.Equal(x, y),
    "less_than": op.Less,
    "less_equal": op.LessOrEqual,
    "greater_than": op.Greater,
    "greater_equal": op.GreaterOrEqual,
}
for _type, _test in _COMPARISONS.items():
    lowers(_type, keeps_lod="x")(partial(_compare, _test))


def _logical(test: Test, x: Value, y: Value) -> Value:
    return test(cast(x, BOOL), cast(y, BOOL))


for _type, _test in {"logical_and": op.And, "logical_or": op.Or, "logical_xor": op.Xor}.items():
    lowers(_type, keeps_lod="x")(partial(_logical, _test))


@lowers("logical_not", keeps_lod="x")
def logical_not(x: Value) -> Value:
    return ~cast(x, BOOL)
