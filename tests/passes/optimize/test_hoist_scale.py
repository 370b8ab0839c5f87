from paddleops.converter.toolkit import op, transpose
from support.harness import floats
from support.rewriting import rewritten_ops, terms

X = floats(2, 5, 4)


def heads(x):
    return transpose(op.Reshape(x @ floats(4, 6) + terms(6), [0, 0, 2, 3]), [0, 2, 1, 3])


def test_the_scale_of_queries_goes_into_their_weights():
    assert rewritten_ops(lambda x: heads(x) / 8, X) == "MatMul Add Reshape Transpose"


def test_a_vector_does_not_move():
    assert rewritten_ops(lambda x: heads(x) * terms(3), X) == "MatMul Add Reshape Transpose Mul"


def test_heads_with_another_reader_stay():
    ops = rewritten_ops(lambda x: (heads(x) * 2, heads(x)), X)
    assert ops == "MatMul Add Reshape Transpose Mul"
