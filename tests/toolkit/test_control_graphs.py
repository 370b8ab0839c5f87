"""The form of exported branches and loops, and how they fail at run time."""

import pytest

from paddleops.converter.export.build import build
from support.blocks import counted, number, old, program, when
from support.harness import run, session

DOUBLE = old("scale", "x -> x", scale=2.0)


def model_of(case):
    return build(case.program(True)).whole()


def nodes_of(case, op_type):
    return [node for node in model_of(case).graph.node if node.op_type == op_type]


def test_a_cond_is_one_if():
    ops = [
        when("flag", old("scale", "x -> yes", scale=2.0)),
        old("logical_not", "flag -> other"),
        when("other", old("scale", "x -> no", scale=3.0)),
        old("cast", "flag -> mask", out_dtype="int32"),
        old("select_input", "Mask=mask X=no,yes -> out"),
    ]
    (node,) = nodes_of(program("cond", ops, "out", flag=[True], x=[1.0, 2.0]), "If")
    assert len(node.output) == 1


def test_a_loop_carries_only_what_is_live():
    ops = counted("n", DOUBLE, old("scale", "y -> y", scale=2.0))
    (node,) = nodes_of(program("loop", ops, "x", n=[2], x=[1.0], y=[1.0]), "Loop")
    assert len(node.output) == 2  # x and the counter


def test_sizes_that_a_loop_keeps_are_declared():
    ops = counted("n", old("concat", "x,x -> x", axis=1))
    case = program("loop", ops, "x", n=[2], x=[[[1.0, 2.0, 3.0]]] * 2)
    model = model_of(case)
    fed, fetched = (
        v.type.tensor_type.shape.dim for v in (model.graph.input[1], *model.graph.output)
    )
    assert fetched[0] == fed[0]
    assert [dim.dim_value for dim in fetched[1:]] == [0, 3]


@pytest.mark.parametrize(
    ("ops", "message"),
    [
        ([when("flag", old("read_from_array", "X=list I=n -> x"))], "array is empty"),
        (counted("n", old("read_from_array", "X=list I=n -> x")), "array is empty"),
        (
            [
                number("zero", 0),
                old("write_to_array", "X=x I=zero -> list"),
                old("scale", "n -> back", scale=-1.0),
                old("read_from_array", "X=list I=back -> x"),
            ],
            "sequence index",
        ),
    ],
)
def test_a_path_fails_only_if_it_is_taken(ops, message):
    case = program("path", ops, "x", arrays="list", flag=[False], n=[0], x=[5.0])
    runner = session(model_of(case))
    assert list(run(runner, case.feeds).values()) == [5.0]
    with pytest.raises(Exception, match=message):
        run(runner, case.feeds | {"flag": ~case.feeds["flag"], "n": case.feeds["n"] + 1})
