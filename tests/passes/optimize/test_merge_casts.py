import numpy as np
import pytest

from paddleops.converter.toolkit import cast
from support.rewriting import rewritten_ops


@pytest.mark.parametrize(
    ("number", "dtypes", "ops"),
    [
        (7, "int32 int64 int32", "Identity"),
        (0.1, "float16 float32 float16", "Identity"),
        (True, "bool int64 float32", "Cast"),
        (0.1, "float32 float16 float32", "Cast Cast"),
        (2**40, "int64 int32 int64", "Cast Cast"),
        (2**53 + 1, "int64 float64 int64", "Cast Cast"),
        (2**24 + 1, "int32 float32 int32", "Cast Cast"),
        (-1, "int8 uint8 int32", "Cast Cast"),
    ],
)
def test_only_a_cast_that_loses_nothing_goes(number, dtypes, ops):
    first, middle, last = map(np.dtype, dtypes.split())
    assert rewritten_ops(lambda x: cast(cast(x, middle), last), np.array([number], first)) == ops
