import pytest

from paddleops.converter.toolkit import op
from support.harness import floats
from support.rewriting import rewritten_ops, terms

IMAGES, FILTER = floats(2, 4, 6, 6), floats(6, 4, 3, 3) / 4
SCALE, SHIFT = terms(4, 1, 1), terms(4, 1, 1, seed=1)


@pytest.mark.parametrize("groups", [1, 2, 4])
def test_a_convolution_without_padding_takes_in_a_scale_and_a_shift(groups):
    def model(x):
        weight = floats(8, 4 // groups, 3, 2) / 4
        return op.Conv(x * SCALE + SHIFT, weight, terms(8), group=groups, dilations=[2, 1]) * 2

    assert rewritten_ops(model, IMAGES) == "Conv"


def test_padding_is_scaled_and_never_shifted():
    assert rewritten_ops(lambda x: op.Conv(x * SCALE, FILTER, pads=[0, 0, 0, 1]), IMAGES) == "Conv"
    assert rewritten_ops(lambda x: op.Conv(x + 1, FILTER, pads=[0, 0, 0, 1]), IMAGES) == "Add Conv"


def test_a_transposed_convolution_takes_in_only_a_scale():
    weight = floats(4, 3, 2, 2)
    assert rewritten_ops(lambda x: op.ConvTranspose(x * SCALE, weight), IMAGES) == "ConvTranspose"
    assert rewritten_ops(lambda x: op.ConvTranspose(x + 1, weight), IMAGES) == "Add ConvTranspose"


def test_a_matrix_product_takes_in_a_scale_of_its_columns():
    assert rewritten_ops(lambda x: (x * terms(6)) @ floats(6, 6), IMAGES) == "MatMul"
    assert rewritten_ops(lambda x: (x * terms(6, 1)) @ floats(6, 6), IMAGES) == "Mul MatMul"


def test_a_large_mean_is_still_subtracted_first():
    assert rewritten_ops(lambda x: op.Conv((x - 1e4) * 2, FILTER), IMAGES + 1e4) == "Sub Conv"
