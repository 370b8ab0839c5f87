"""Tensors in the ONNX file have their Paddle variables' names."""

import onnx

import paddleops
from support.harness import array
from support.programs import convolution, step, var


def tensor_names(program, **options):
    model = paddleops.convert(program, **options)
    onnx.checker.check_model(model, full_check=True)
    return [name for node in model.graph.node for name in node.output]


def chain(*names):
    ops = [step("sin", {"X": x}, {"Out": y}) for x, y in zip(("x", *names), names, strict=False)]
    return {"vars": [var("x", [-1])], "ops": ops, "fetch": names[-1]}


def test_a_tensor_has_the_name_of_its_variable():
    assert "c" in tensor_names(convolution())


def test_values_that_share_a_name_are_numbered():
    assert tensor_names(chain("x", "h", "h", "y")) == ["x@1", "h@1", "h", "y"]


def test_a_new_name_for_an_output_wins():
    assert tensor_names(chain("h", "y"), rename={"y": "h"}) == ["h@1", "h"]


def test_a_variable_may_have_the_name_of_one_that_we_add():
    name = "align_axis#0"
    add = step("elementwise_add", {"X": "x", "Y": "y"}, {"Out": "z"}, axis=0)
    ops = [add, step("abs", {"X": name}, {"Out": "out"})]
    program = {"vars": [var("x", [1, 1]), var("y", [1]), var(name, [1])], "ops": ops}
    feeds = {"x": array([[1.0]]), "y": array([2.0]), name: array([-3.0])}
    assert paddleops.Session(paddleops.convert(program)).run(feeds)["out"].tolist() == [3]
