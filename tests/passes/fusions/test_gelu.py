import numpy as np
import pytest

from paddleops.converter.ops.elementwise.activations import gelu
from paddleops.converter.toolkit import op
from support.harness import floats
from support.rewriting import fused_ops

X = floats(3, 50) * 3
X[0, :3] = np.inf, -np.inf, np.nan


def bloom_gelu(x):
    return x * 0.5 * (1 + op.Tanh(0.79788456 * x * (1 + 0.044715 * x * x)))


@pytest.mark.parametrize("model", [gelu, lambda x: gelu(x, approximate=True), bloom_gelu])
@pytest.mark.parametrize("x", [X, X[:0]])
def test_each_spelling_is_one_node(model, x):
    assert fused_ops(model, x, opset=20) == ["Gelu"]


def test_it_stays_where_there_is_no_kernel():
    assert "Gelu" not in fused_ops(gelu, X, opset=19)
    assert "Gelu" not in fused_ops(gelu, X, portable=True)
    assert "Gelu" not in fused_ops(bloom_gelu, X.astype(np.float64))


def test_another_constant_is_another_function():
    assert "Gelu" not in fused_ops(lambda x: x * 0.5 * (op.Erf(x / 1.414) + 1), X)
