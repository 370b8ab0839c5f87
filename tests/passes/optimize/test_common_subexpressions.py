from paddleops.converter.toolkit import op, transpose
from support.harness import floats
from support.rewriting import rewritten_ops

X = floats(2, 3)


def test_nodes_that_another_rule_makes_equal_are_one():
    def model(x):
        same = transpose(transpose(x, [1, 0]), [1, 0])
        return op.CumSum(x, 0) * op.CumSum(same, 0)

    assert rewritten_ops(model, X) == "CumSum Mul"


def test_nodes_with_other_attributes_are_two():
    ops = rewritten_ops(lambda x: op.CumSum(x, 0) * op.CumSum(x, 0, reverse=1), X)
    assert ops == "CumSum CumSum Mul"
