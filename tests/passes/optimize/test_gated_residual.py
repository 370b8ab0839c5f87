from paddleops.converter.toolkit import op
from support.harness import floats
from support.rewriting import rewritten_model, rewritten_ops

X = floats(2, 3, 4, 4)


def gate(x):
    return op.Sigmoid(op.GlobalAveragePool(x))


def test_the_sum_is_made_on_the_gate():
    assert rewritten_ops(lambda x: x * gate(x) + x, X) == "GlobalAveragePool Sigmoid Add Mul"
    assert rewritten_model(lambda x: x + gate(x) * x, X[:0]).graph.node[-1].op_type == "Mul"


def test_a_gate_of_full_size_stays():
    assert rewritten_ops(lambda x: x + x * op.Sigmoid(x), X) == "Sigmoid Mul Add"


def test_a_factor_that_could_cancel_stays():
    assert rewritten_ops(lambda x: x + x * op.GlobalAveragePool(x), X).endswith("Mul Add")


def test_a_product_with_another_reader_stays():
    assert rewritten_ops(lambda x: (x + x * gate(x), x * gate(x)), X).endswith("Mul Add")
