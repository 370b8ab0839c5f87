import pytest

from paddleops.converter.toolkit import op, reshape, transpose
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


PLANES = floats(2, 3, 4, 5)


def as_rows(planes):
    batch, anchors, classes, cells = planes.shape
    return reshape(transpose(planes, [0, 1, 3, 2]), [batch, anchors * cells, classes])


@pytest.mark.parametrize("order", [[0, 2, 1], [2, 1, 0], [1, 2, 0]])
@pytest.mark.parametrize("dynamic", [(), (0,), (3,), (0, 3)])
@pytest.mark.parametrize("planes", [PLANES, PLANES[:0], PLANES[:, :1]])
def test_one_transpose_is_left(planes, dynamic, order):
    ops = rewritten_ops(lambda x: transpose(as_rows(x), order), planes, dynamic=dynamic)
    assert ops.count("Transpose") <= 1


def test_a_reshape_that_cuts_across_axes_stays_between_them():
    def model(x):
        return transpose(reshape(transpose(x, [0, 1, 3, 2]), [2, 10, 6]), [0, 2, 1])

    assert rewritten_ops(model, PLANES, dynamic=()) == "Transpose Reshape Transpose"


def test_rows_that_are_read_elsewhere_are_not_made_twice():
    def model(x):
        return as_rows(x), transpose(as_rows(x), [0, 2, 1])

    assert rewritten_ops(model, PLANES) == "Transpose Reshape Transpose"
