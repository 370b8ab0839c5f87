"""The graph builder: what it knows, folds and leaves out."""

import numpy as np
import onnx
import pytest

import paddleops
from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT32, INT64
from paddleops.converter.export.targets import ONNX_RUNTIME
from paddleops.converter.graph.builder import Graph
from paddleops.converter.graph.folding import FOLDS
from paddleops.converter.graph.serialization import serialize
from paddleops.converter.graph.traced import Traced
from paddleops.converter.program.ir import Weight
from paddleops.converter.toolkit import branch, cast, constant, loop, numbers_of, op, reshape
from support.harness import array, assert_close, floats, ints, run, session

X, Y, POSITIVE = floats(2, 3), floats(3, seed=1), floats(2, 3, low=0.5)
SIGNED, DIVISORS = array([7, -7, 7, -7]), array([2, 2, -2, -2])
FOLDED = [
    *((name, [X], {}) for name in "Abs Ceil Cos Exp Floor Identity Neg Sign Sin Transpose".split()),
    *((name, [POSITIVE], {}) for name in ("Log", "Reciprocal", "Sqrt")),
    *((name, [X, Y], {}) for name in "Add Sub Mul Div Max Min MatMul".split()),
    *(
        (name, [SIGNED, array(7)], {})
        for name in "Equal Less LessOrEqual Greater GreaterOrEqual".split()
    ),
    *((f"Reduce{name}", [X, array([1])], {"keepdims": 0}) for name in "Max Min Prod Sum".split()),
    ("ReduceSum", [X], {}),
    ("And", [X > 0, Y > 0], {}),
    ("Or", [X > 0, Y > 0], {}),
    ("Xor", [X > 0, Y > 0], {}),
    ("Not", [X > 0], {}),
    ("Where", [X > 0, X, Y], {}),
    ("Pow", [POSITIVE, Y], {}),
    ("Round", [array([0.5, 1.5, -2.5])], {}),
    ("Div", [SIGNED, DIVISORS], {}),
    ("Mod", [SIGNED, DIVISORS], {}),
    ("Mod", [SIGNED, DIVISORS], {"fmod": 1}),
    ("Cast", [X], {"to": onnx.TensorProto.INT32}),
    ("Concat", [X, X], {"axis": -1}),
    ("Expand", [Y, array([2, 1])], {}),
    ("Gather", [X, array([[-1, 0]])], {"axis": 1}),
    ("Range", [array(5), array(-2), array(-3)], {}),
    ("Range", [array(0.0), array(1.0), array(0.3)], {}),
    ("Reshape", [X, array([0, -1, 1])], {}),
    ("Slice", [X, array([-1]), array([-9]), array([1]), array([-2])], {}),
    ("Slice", [X, array([-9]), array([-9]), array([1]), array([-1])], {}),
    ("Squeeze", [X[None], array([0])], {}),
    ("Tile", [X, array([2, 1])], {}),
    ("Unsqueeze", [X, array([-1, 0])], {}),
]


def built(function, *inputs):
    """The model of a function of Values, each input given as (dtype, shape)."""
    with Graph(ONNX_RUNTIME).building() as graph:
        values = {f"in{i}": graph.input(dtype, shape) for i, (dtype, shape) in enumerate(inputs)}
        result = function(*values.values())
    model = serialize(Traced(graph, values, {"out": result}, {})).whole()
    onnx.checker.check_model(model, full_check=True)
    return model


def result_of(model, *arrays):
    return run(session(model), {f"in{i}": x for i, x in enumerate(arrays)})["out"]


def node_types(model):
    return [node.op_type for node in model.graph.node]


@pytest.mark.parametrize(("op_type", "arrays", "attributes"), FOLDED)
def test_folding_agrees_with_onnx_runtime(op_type, arrays, attributes):
    def apply(*values):
        return getattr(op, op_type)(*values, **attributes)

    folded = built(lambda: apply(*map(constant, arrays)))
    assert node_types(folded) == ["Identity"]
    unfolded = built(
        lambda x: apply(x, *map(constant, arrays[1:])), (arrays[0].dtype, arrays[0].shape)
    )
    assert_close(result_of(folded), result_of(unfolded, arrays[0]))


def test_every_fold_is_tested():
    assert {op_type for op_type, _, _ in FOLDED} == set(FOLDS)


def test_folding_does_not_grow_the_file():
    assert node_types(built(lambda: op.Expand(constant(1.0), [1000, 1000]))) == ["Expand"]


def test_a_large_weight_is_read_only_when_it_is_written():
    reads = []
    weight = Weight(FLOAT32, (100,), lambda: reads.append(1) or np.ones(100, np.float32))
    with Graph(ONNX_RUNTIME).building() as graph:
        doubled = graph.weight(weight) * 2
    assert not reads
    assert doubled.constant.tolist() == [2] * 100


def test_repeated_and_unused_nodes_are_left_out():
    def function(x):
        op.Tanh(x)
        return op.Exp(x * 1) + op.Exp(cast(x, FLOAT32) + 0)

    assert node_types(built(function, (FLOAT32, [None]))) == ["Exp", "Add"]


def test_shape_arithmetic_on_known_sizes_leaves_no_node():
    def function(x):
        batch, channels, width = numbers_of(cast(op.Shape(x), INT32))
        assert (channels, width) == (6, 4)
        y = reshape(x, [batch, channels // 2, -1])
        assert y.shape == (x.shape[0], 3, 8)
        return y

    model = built(function, (FLOAT32, [None, 6, 4]))
    assert node_types(model) == ["Reshape"]
    assert result_of(model, floats(0, 6, 4)).shape == (0, 3, 8)


def test_a_loop_keeps_only_the_sizes_that_its_body_keeps():
    def function(x):
        (y,) = loop(
            lambda _, y: [op.Concat(y, y, axis=0)], [x], proceed=lambda y: y.shape[0] < constant(5)
        )
        assert y.shape[1] == 2
        assert not isinstance(y.shape[0], int)
        return y

    assert result_of(built(function, (INT64, [1, 2])), ints(1, 2)).shape == (8, 2)


def test_a_branch_that_is_not_taken_does_not_run():
    def function(x, index):
        return branch(index < 3, lambda: [op.Gather(x, index)], lambda: [constant(-1.0)])[0]

    model = built(function, (FLOAT32, [3]), (INT64, []))
    assert [result_of(model, Y, array(index)) for index in (1, 9)] == [Y[1], -1]


def test_a_dtype_without_a_kernel_is_widened_or_refused():
    model = built(lambda x: op.Where(x, ~x, x), (np.dtype(bool), [2]))
    assert result_of(model, array([True, False])).tolist() == [False, False]
    with pytest.raises(paddleops.Error, match="cannot compute GlobalLpPool in float64"):
        built(op.GlobalLpPool, (FLOAT64, [1, 1, 2, 2]))
