import pytest

from paddleops.converter.export.targets import PORTABLE
from paddleops.converter.toolkit import op
from support.harness import floats
from support.rewriting import rewritten_ops, terms, upsample

X, TOP = floats(3, 4, 6, 8), floats(3, 48, 3, 4)


def level(x, top, bias=None):
    wide = op.Conv(x, floats(48, x.shape[1], 1, 1), bias)
    gated = wide + wide * op.Sigmoid(op.GlobalAveragePool(wide))
    total = gated + upsample(top)
    return op.Conv(total, floats(5, 48, 3, 3) / 40, terms(5), pads=[1] * 4), total


def result(x, top, bias=None):
    return level(x, top, bias)[0]


@pytest.mark.parametrize("dynamic", [(), (0, 2, 3)])
@pytest.mark.parametrize(
    "maps",
    [(X, TOP), (X[:0], TOP[:0]), (X[:, :, :1], TOP), (X[:1], TOP), (X, TOP[:1])],
    ids=["plain", "no images", "one row", "one lateral", "one top"],
)
def test_the_wide_map_is_never_made(maps, dynamic):
    ops = rewritten_ops(result, *maps, dynamic=dynamic).split()
    assert "Scan" in ops
    assert "Resize" not in ops
    assert ops.index("GlobalAveragePool") < ops.index("Conv")


def test_it_stays_where_it_would_not_gain_or_not_load():
    assert "Scan" not in rewritten_ops(level, X, TOP)
    assert "Scan" not in rewritten_ops(result, floats(3, 20, 6, 8), TOP)
    assert "Scan" not in rewritten_ops(result, X, TOP, target=PORTABLE)


def test_a_bias_would_not_reach_the_padding():
    assert "Scan" not in rewritten_ops(lambda x, top: result(x, top, terms(48)), X, TOP)
