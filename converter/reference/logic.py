"""Comparisons, logical ops, and questions about a tensor's values."""

from collections.abc import Callable
from functools import partial

import numpy as np

from paddleops.converter.dtypes import Array
from paddleops.converter.reference import computes
from paddleops.converter.reference.operands import promoted

Test = Callable[[Array, Array], Array]


def _compare(test: Test, x: Array, y: Array) -> Array:
    return test(*promoted(x, y))


_COMPARISONS: dict[str, Test] = {
    "equal": np.equal,
    "not_equal": np.not_equal,
    "less_than": np.less,
    "less_equal": np.less_equal,
    "greater_than": np.greater,
    "greater_equal": np.greater_equal,
}
for _type, _test in _COMPARISONS.items():
    computes(_type, keeps_lod="x")(partial(_compare, _test))


def _logical(test: Test, x: Array, y: Array) -> Array:
    return test(x != 0, y != 0)


for _type in ("logical_and", "logical_or", "logical_xor"):
    computes(_type, keeps_lod="x")(partial(_logical, getattr(np, _type)))


@computes("logical_not", keeps_lod="x")
def logical_not(x: Array) -> Array:
    return np.asarray(x == 0)
