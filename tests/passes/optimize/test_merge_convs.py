import pytest

from paddleops.converter.toolkit import op
from support.harness import floats
from support.rewriting import rewritten_ops, terms

X = floats(2, 4, 6, 5)


@pytest.mark.parametrize("first_bias", [None, terms(8)])
@pytest.mark.parametrize("second_bias", [None, terms(3)])
def test_a_pointwise_conv_joins_the_one_before(first_bias, second_bias):
    def model(x):
        y = op.Conv(x, floats(8, 4, 3, 2) / 4, first_bias, pads=[1, 0, 2, 1], strides=[2, 1])
        return op.Conv(y, floats(3, 8, 1, 1), second_bias)

    assert rewritten_ops(model, X) == "Conv"


def test_a_bottleneck_stays():
    def model(x):
        return op.Conv(op.Conv(x, floats(1, 4, 1, 1)), floats(8, 1, 1, 1))

    assert rewritten_ops(model, X) == "Conv Conv"


@pytest.mark.parametrize("attributes", [{"pads": [1, 0, 0, 0]}, {"strides": [2, 2]}])
def test_a_second_conv_that_pads_or_skips_stays(attributes):
    def model(x):
        return op.Conv(op.Conv(x, floats(8, 4, 1, 1), terms(8)), floats(2, 8, 1, 1), **attributes)

    assert rewritten_ops(model, X) == "Conv Conv"


def test_a_result_with_another_reader_stays():
    def model(x):
        y = op.Conv(x, floats(8, 4, 1, 1))
        return op.Conv(y, floats(2, 8, 1, 1)), y

    assert rewritten_ops(model, X) == "Conv Conv"
