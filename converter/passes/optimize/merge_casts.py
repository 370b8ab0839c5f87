"""A Cast that loses nothing is needless before another."""

import numpy as np

from paddleops.converter.base.dtypes import DType, is_float, is_integer
from paddleops.converter.graph.replay import Step
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.shapes import cast

OP_TYPES = ("Cast",)


def rewrite(step: Step) -> list[Value] | None:
    (middle,), (result,) = step.node.operands, step.results
    if middle.node.op_type != "Cast" or middle.node.name or result is None:
        return None
    (x,) = middle.node.operands
    # Out of range, runtimes cast a float and an integer differently: so the end must fit as well.
    is_exact = _holds(middle.dtype, x.dtype) and _holds(result.dtype, x.dtype)
    return [cast(x, result.dtype)] if is_exact else None


def _holds(wide: DType, narrow: DType) -> bool:
    if is_integer(narrow) and is_float(wide) and wide.itemsize <= narrow.itemsize:
        return False  # NumPy calls int64 to float64 safe
    return bool(np.can_cast(narrow, wide))
