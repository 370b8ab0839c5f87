from paddleops.converter.toolkit import op, reshape, squeeze, unsqueeze
from support.harness import floats
from support.rewriting import rewritten_ops

X = floats(2, 3, 4)


def test_reshapes_that_cancel_go():
    assert rewritten_ops(lambda x: -squeeze(unsqueeze(x, 1), 1), X) == "Neg"
    assert rewritten_ops(lambda x: -reshape(reshape(x, [x.shape[0], 12]), x.shape), X) == "Neg"


def test_reshapes_in_a_row_are_one():
    assert rewritten_ops(lambda x: unsqueeze(reshape(x, [6, 4]), 0), X, dynamic=()) == "Reshape"
    assert rewritten_ops(lambda x: op.Reshape(unsqueeze(x, 0), [-1, 2]), X) == "Reshape"


def test_a_target_that_copies_a_size_keeps_its_operand():
    assert rewritten_ops(lambda x: op.Reshape(unsqueeze(x, 0), [0, -1]), X) == "Unsqueeze Reshape"


def test_a_reshape_that_can_fail_stays():
    assert rewritten_ops(lambda x: op.Reshape(op.Reshape(x, [24]), [-1, 2]), X) == "Reshape Reshape"
