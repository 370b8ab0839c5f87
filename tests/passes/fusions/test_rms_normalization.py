import numpy as np
import pytest

from paddleops.converter.toolkit import op
from support.harness import floats
from support.rewriting import fused_ops, terms

X = floats(2, 3, 8)


def root(x, axes=(-1,), power=2):
    return op.Sqrt(op.ReduceMean(op.Pow(x, power), list(axes)) + 0.01)


@pytest.mark.parametrize(
    "model",
    [
        lambda x: op.Reciprocal(root(x)) * x * terms(8),
        lambda x: x / root(x),
        lambda x: x / op.Sqrt(op.ReduceMean(x * x, [1, 2]) + 1e-6) * terms(3, 8),
    ],
)
@pytest.mark.parametrize("x", [X, X[:0]])
def test_each_spelling_is_one_node(model, x):
    assert fused_ops(model, x) == ["RMSNormalization"]


def test_a_weight_along_another_axis_stays_outside():
    assert fused_ops(lambda x: x / root(x) * terms(3, 1), X) == ["RMSNormalization", "Mul"]


@pytest.mark.parametrize(
    ("model", "x"),
    [
        (lambda x: x / root(x, axes=[1]), X),
        (lambda x: x / root(x, power=4), X),
        (lambda x: -x / root(x), X),
        (lambda x: x / root(x), X.astype(np.float64)),
    ],
)
def test_others_stay(model, x):
    assert "RMSNormalization" not in fused_ops(model, x)
