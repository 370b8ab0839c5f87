"""The dtype in which Paddle 3 combines two tensors."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, DType, is_float, is_integer
from paddleops.converter.base.errors import require


def promoted_dtype(x: DType, y: DType, x_is_0d: bool, y_is_0d: bool) -> DType:
    """A 0-D tensor counts as a number: it widens the other only to a higher kind."""
    if x == y:
        return x
    if "c" in (x.kind, y.kind):
        return np.promote_types(x, y)
    if _kind(x) != _kind(y):
        require(x_is_0d or y_is_0d, f"its operands have the dtypes {x} and {y}: cast one of them")
        return max(x, y, key=_kind)
    if x_is_0d != y_is_0d:
        return y if x_is_0d else x
    if is_float(x):
        return FLOAT32 if x.itemsize == y.itemsize else max(x, y, key=lambda d: d.itemsize)
    return np.promote_types(x, y)


def _kind(dtype: DType) -> int:
    return 2 if is_float(dtype) else 1 if is_integer(dtype) else 0
