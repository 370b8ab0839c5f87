from paddleops.converter.toolkit import op, transpose
from support.harness import floats
from support.rewriting import rewritten_ops

X, TO_FIRST, TO_LAST = floats(2, 3, 4, 5), [0, 3, 1, 2], [0, 2, 3, 1]


def test_two_transposes_are_one():
    assert (
        rewritten_ops(lambda x: transpose(transpose(x, TO_FIRST), [1, 0, 2, 3]), X) == "Transpose"
    )


def test_a_change_of_layout_and_back_does_not_part_a_step_from_its_convolution():
    def model(x):
        channels_last = transpose(op.Conv(x, floats(2, 3, 1, 1)), TO_LAST)
        return transpose(channels_last, TO_FIRST) + floats(2, 1, 1)

    assert rewritten_ops(model, X) == "Conv"
