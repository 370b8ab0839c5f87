"""What cannot be computed after a loop of no steps is an error, and never a stand-in's zeros."""

import pytest

import paddleops
from paddleops.converter.export.build import build
from support.blocks import counted, old, program

START = old("fill_constant", "-> s", shape=[], value=0.0, dtype="float64")
LOOP = counted("n", old("assign", "x -> s"))
TRANSPOSE = old("transpose2", "s -> s", axis=[1, 0])


@pytest.mark.parametrize(
    ("ops", "message"),
    [
        ([START, *LOOP], "still holds the number"),
        ([START, *LOOP, TRANSPOSE], "transpose2: a variable still holds the number"),
        (LOOP, "nothing has assigned"),
        ([*LOOP, TRANSPOSE], "transpose2: it reads a variable that nothing has assigned"),
    ],
)
def test_a_loop_that_takes_no_step(ops, message):
    case = program("no step", ops, "s", n=[0], x=[[1.0, 2.0]])
    session = paddleops.Session(build(case.program(True)).whole())
    with pytest.raises(paddleops.Error, match=message):
        session.run(case.feeds)
    assert session.run(case.feeds | {"n": case.feeds["n"] + 1})["s"].sum() == 3
