import numpy as np
import pytest

from paddleops.converter.ops.elementwise.activations import hardswish
from paddleops.converter.toolkit import op
from support.harness import floats
from support.rewriting import rewritten_ops

X = floats(2, 40) * 4


@pytest.mark.parametrize(
    "model",
    [
        hardswish,
        lambda x: op.HardSigmoid(x, alpha=0.1666667, beta=0.5) * x,
        lambda x: x * op.Clip(x + 3, 0, 6) / 6,
        lambda x: x * (op.Clip(x + 3, 0, 6) / 6),
    ],
)
def test_each_spelling_is_one_node(model):
    assert rewritten_ops(model, X) == "HardSwish"


@pytest.mark.parametrize(
    "model",
    [
        lambda x: hardswish(x, offset=2.0),
        lambda x: op.HardSigmoid(x, alpha=0.2, beta=0.5) * x,
        lambda x: -x * op.Clip(x + 3, 0, 6) / 6,
        lambda x: x * op.Clip(x + np.full((1, 1, 1), 3, np.float32), 0, 6) / 6,
    ],
)
def test_another_function_stays(model):
    assert "HardSwish" not in rewritten_ops(model, X)
