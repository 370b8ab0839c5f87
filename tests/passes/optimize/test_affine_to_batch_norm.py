from paddleops.converter.toolkit import op
from support.harness import floats
from support.rewriting import rewritten_ops, terms

IMAGES = floats(2, 4, 6, 6)


def test_steps_before_a_padded_convolution_become_one():
    def model(x):
        return op.Conv((x * 0.5 + terms(4, 1, 1)) / 3, floats(6, 4, 3, 3) / 4, pads=[1] * 4)

    assert rewritten_ops(model, IMAGES) == "BatchNormalization Conv"


def test_other_steps_stay():
    assert rewritten_ops(lambda x: x * 2, IMAGES) == "Mul"
    assert rewritten_ops(lambda x: x * terms(6) + 1, IMAGES) == "Mul Add"
    assert rewritten_ops(lambda x: x * 2 + 1, IMAGES, dynamic=(1,)) == "Mul Add"
    assert rewritten_ops(lambda x: (x + 2.0**23) - 2.0**23, IMAGES) == "Add Sub"
