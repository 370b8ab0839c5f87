"""What conversion knows of shapes, and what it leaves to run time."""

import numpy as np
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import Fail

import paddleops
from support.harness import assert_close, floats, run, session


def _op(op_type, inputs, result, **attrs):
    slot = "Y" if op_type == "stack" else "Out"
    return {"type": op_type, "inputs": inputs, "outputs": {slot: result}, "attrs": attrs}


def _program(shape, *ops):
    return {"vars": [{"name": "x", "dtype": "float32", "shape": shape}], "ops": list(ops)}


def _size(axis, name):
    bounds = {"axes": [0], "starts": [axis], "ends": [axis + 1], "decrease_axis": [0]}
    return _op("slice", {"Input": "sizes"}, name, **bounds)


def test_shape_arithmetic_leaves_no_nodes():
    program = _program(
        [-1, 6, 4],
        _op("shape", {"Input": "x"}, "sizes"),
        _size(0, "batch"),
        _size(1, "rows"),
        _size(2, "columns"),
        _op("stack", {"X": ["columns", "batch", "rows"]}, "target"),
        _op("reshape2", {"X": "x", "Shape": "target"}, "y"),
    )
    graph = paddleops.convert(program).graph
    assert [node.op_type for node in graph.node] == ["Reshape"]
    assert [dim.dim_value for dim in graph.output[0].type.tensor_type.shape.dim] == [4, 0, 6]


@pytest.mark.parametrize("axes", [[2, -1], []])
@pytest.mark.parametrize("after", ["assign", "relu", "scale", "sigmoid", "softmax", "tanh"])
def test_a_squeeze_before_the_outputs_follows_the_sizes(axes, after):
    program = _program(
        [-1, 2, -1, -1],
        _op("squeeze2", {"X": "x"}, "first", axes=axes),
        _op("squeeze2", {"X": "first"}, "second", axes=[0]),
        _op("cast", {"X": "second"}, "wide", out_dtype=6),
        _op(after, {"X": "wide"}, "y"),
    )
    runner = session(paddleops.convert(program))
    for given, squeezed in [((3, 2, 1, 1), (3, 2)), ((1, 2, 1, 4), (2, 4)), ((3, 2, 5, 4),) * 2]:
        feeds = {"x": floats(*given)}
        y = run(runner, feeds)["y"]
        assert y.shape == squeezed
        assert_close(y, paddleops.run_reference(program, feeds)["y"])


@pytest.mark.parametrize(("axes", "good", "bad"), [([1], (3, 1), (3, 2)), ([], (3, 2), (3, 1))])
def test_any_other_squeeze_fails_where_its_rank_would_change(axes, good, bad):
    program = _program(
        [3, -1],
        _op("squeeze2", {"X": "x"}, "squeezed", axes=axes),
        _op("flip", {"X": "squeezed"}, "y", axis=[0]),
    )
    runner = session(paddleops.convert(program))
    assert_close(run(runner, {"x": floats(*good)})["y"], np.squeeze(floats(*good))[::-1])
    with pytest.raises(Fail, match=r"(?i)squeeze"):
        run(runner, {"x": floats(*bad)})
