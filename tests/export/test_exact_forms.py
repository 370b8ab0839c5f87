"""Tails, and the sign of zero: what an absolute tolerance cannot see."""

import numpy as np
import pytest

import paddleops
from support.harness import array, run, session
from support.programs import step, var

TAIL = array([-14.0, -16, -20, -25, -22, -19, -60])
SIGMOID = 1 / (1 + np.exp(-TAIL.astype(float)))


def unary(op_type, x, y, **attrs):
    return step(op_type, {"X": x}, {"Out": y}, **attrs)


def product(x, y, result):
    return step("elementwise_mul", {"X": x, "Y": y}, {"Out": result})


def converted(ops, **options):
    return paddleops.convert({"vars": [var("x", [-1])], "ops": ops, "fetch": ["y"]}, **options)


def result(ops, x, **options):
    return run(session(converted(ops, **options)), {"x": x})["y"]


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize(
    ("ops", "want"),
    [
        ([unary("sigmoid", "x", "y")], SIGMOID),
        ([unary("sigmoid", "x", "p"), unary("log", "p", "y")], np.log(SIGMOID)),
        ([unary("sigmoid", "x", "p"), unary("scale", "p", "y", scale=3)], 3 * SIGMOID),
        (
            [unary("sigmoid", "x", "p"), unary("sqrt", "p", "q"), product("p", "q", "y")],
            SIGMOID**1.5,
        ),
        (
            [unary("sigmoid", "x", "p"), product("x", "p", "g"), unary("reciprocal", "g", "y")],
            1 / (TAIL * SIGMOID),
        ),
        ([unary("swish", "x", "g"), unary("reciprocal", "g", "y")], 1 / (TAIL * SIGMOID)),
        ([unary("softplus", "x", "y")], np.log1p(np.exp(TAIL.astype(float)))),
    ],
)
def test_small_results_keep_their_digits(ops, want, portable):
    np.testing.assert_allclose(result(ops, TAIL, portable=portable), want, rtol=1e-5)


def test_small_scores_keep_their_order():
    ops = [unary("sigmoid", "x", "p"), step("top_k", {"X": "p"}, {"Out": "v", "Indices": "y"}, k=2)]
    assert result(ops, array([-25.0, -22, -19, -20])).tolist() == [2, 3]


@pytest.mark.parametrize(
    "ops",
    [
        [unary("swish", "x", "y")],
        [unary("sigmoid", "x", "p"), product("x", "p", "y")],
        [
            unary("sigmoid", "x", "p"),
            unary("scale", "p", "q", scale=-1, bias=1),
            product("q", "x", "y"),
        ],
    ],
)
def test_gates_keep_the_fast_node(ops):
    op_types = {node.op_type for node in converted(ops).graph.node}
    assert "Sigmoid" in op_types and "Exp" not in op_types


@pytest.mark.parametrize(
    ("attrs", "want"),
    [
        ({"scale": -1}, [np.inf, np.inf]),
        ({"scale": 2}, [np.inf, np.inf]),
        ({"scale": 1}, [np.inf, np.inf]),
        ({"scale": -1, "bias_after_scale": False}, [-np.inf, -np.inf]),
        ({"scale": 2, "bias": -0.0}, [-np.inf, np.inf]),
    ],
)
def test_scale_gives_zero_paddles_sign(attrs, want):
    ops, zeros = (
        [unary("scale", "x", "s", **attrs), unary("reciprocal", "s", "y")],
        array([-0.0, 0]),
    )
    assert result(ops, zeros).tolist() == want
    program = {"vars": [var("x", [-1])], "ops": ops}
    assert paddleops.run_reference(program, {"x": zeros})["y"].tolist() == want


def test_a_negated_zero_is_output_as_in_paddle():
    assert not np.signbit(result([unary("scale", "x", "y", scale=-1)], array([-0.0, 0]))).any()
