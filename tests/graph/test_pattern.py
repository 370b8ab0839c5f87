"""A pattern matches the expression that it is written as."""

import pytest

from paddleops.converter.base.dtypes import FLOAT32
from paddleops.converter.export.targets import ONNX_RUNTIME
from paddleops.converter.graph.builder import Graph
from paddleops.converter.graph.pattern import ANY, one_of, pat, var
from paddleops.converter.toolkit import emit, op


@pytest.fixture
def xy():
    with Graph(ONNX_RUNTIME).building() as graph:
        yield graph.input(FLOAT32, [2, 3]), graph.input(FLOAT32, [2, 3])


def test_names_stand_for_tensors_and_attributes(xy):
    x, y = xy
    pattern = pat.Transpose(var.inner(var.a - var.b), perm=var.order)
    found = pattern.match(op.Transpose(x - y, perm=[1, 0]).node)
    assert found == {"a": x, "b": y, "inner": x - y, "order": [1, 0]}
    assert pattern.match(op.Transpose(x - y).node) is None


def test_a_name_that_stands_twice_is_one_tensor(xy):
    x, y = xy
    silu = var.x * pat.Sigmoid(var.x)
    assert silu.match((x * op.Sigmoid(x)).node) == {"x": x}
    assert silu.match((y * op.Sigmoid(x)).node) is None


def test_only_add_and_mul_match_in_either_order(xy):
    x, y = xy
    assert (var.x * 2).match((2 * x).node) == {"x": x}
    assert (var.x - 2).match((2 - x).node) is None
    assert ((var.a + var.b) / var.a).match(((x + y) / y).node) == {"a": y, "b": x}


def test_numbers_attributes_and_tests_must_hold(xy):
    x, _ = xy
    assert (var.x + 1).match((x + 2).node) is None
    assert pat.Softmax(var.x, axis=1).match(op.Softmax(x, axis=0).node) is None
    assert pat.Softmax(var.x, axis=0).match(op.Softmax(x, axis=0).node)
    assert pat.Abs(var.x.where(lambda x: x.weight)).match(op.Abs(x).node) is None


def test_further_operands_match_only_an_ellipsis(xy):
    clip = op.Clip(xy[0], 0, 6).node
    assert pat.Clip(var.x).match(clip) is None
    assert one_of(["Relu", "Clip"], var.x, ...).match(clip)
    assert pat.Clip(var.x, ANY, ANY, ANY, ...).match(clip) is None


@pytest.mark.parametrize("pinned", [False, True])
def test_it_is_a_pin_and_not_a_name_that_protects_a_node(xy, pinned):
    (inner,) = emit("Abs", [xy[0]], name="magnitude", pinned=pinned)
    assert (pat.Abs(var.x).match(inner.node) is None) == pinned
    assert (pat.Exp(pat.Abs(var.x)).match(op.Exp(inner).node) is None) == pinned
