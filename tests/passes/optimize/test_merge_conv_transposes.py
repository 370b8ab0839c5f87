import pytest

from paddleops.converter.toolkit import op
from support.harness import floats
from support.rewriting import rewritten_ops, terms

X = floats(2, 4, 3, 5)


def head(outputs=1, kernel=2, stride=2):
    def model(x):
        y = op.Relu(op.ConvTranspose(x, floats(4, 3, 2, 2), terms(3), strides=[2, 2]))
        weight = floats(3, outputs, kernel, kernel)
        return op.ConvTranspose(y, weight, terms(outputs), strides=[stride, stride])

    return model


@pytest.mark.parametrize("outputs", [1, 2])
@pytest.mark.parametrize("images", [X, X[:0]])
def test_two_become_pointwise(outputs, images):
    ops = rewritten_ops(head(outputs), images, dynamic=(0, 2, 3))
    assert ops == "Conv Relu Conv DepthToSpace"


@pytest.mark.parametrize("model", [head(outputs=3), head(kernel=3), head(kernel=1)])
def test_many_channels_overlaps_and_gaps_stay(model):
    assert rewritten_ops(model, X) == "ConvTranspose Relu ConvTranspose"
