"""An error names whoever is at fault, and what a model says of it names no folder."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import paddleops
from paddleops.converter.base.errors import InternalError
from paddleops.converter.export.build import build
from paddleops.converter.ops.elementwise import activations
from paddleops.converter.reference import evaluate
from support import blocks
from support.blocks import old, when
from support.harness import array, floats, run, session
from support.programs import pooling, step, var


def test_a_bug_of_ours_is_reported_as_one(monkeypatch):
    monkeypatch.delattr(activations, "is_float")
    program = {"vars": [var("x", [2])], "ops": [step("relu", {"X": "x"}, {"Out": "y"})]}
    with pytest.raises(
        InternalError, match=r"(?s)has a bug.*relu.*PADDLEOPS_TRACEBACK=1"
    ) as caught:
        paddleops.convert(program)
    assert isinstance(caught.value.__cause__, NameError)


def test_a_variable_may_have_a_hash_in_its_name():
    ops = [step("relu", {"X": "x"}, {"Out": "a#1"}), step("exp", {"X": "a#1"}, {"Out": "y"})]
    program = {"vars": [var("x", [2])], "ops": ops}
    assert paddleops.convert(program).graph.node[0].output == ["a#1"]
    model = paddleops.convert(program, outputs=["a#1"])
    assert paddleops.Session(model).run({"x": array([-1.0, 2])})["a#1"].tolist() == [0, 2]


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("offsets", [[], [1], [0, 3, 1, 2]])
def test_bad_offsets_name_their_input(offsets, portable):
    runner = session(paddleops.convert(pooling(), portable=portable))
    with pytest.raises(Exception, match=r"x\.lod0: offsets must start at 0"):
        run(runner, {"x": floats(2, 1), "x.lod0": np.array(offsets, "int64")})


def in_a_branch(*ops):
    """`y` is `x`, and the ops run if `go` is set."""
    placed = [replace(op, place=f"/home/me/model.pdmodel, op {n}") for n, op in enumerate(ops)]
    steps = [old("assign", "x -> y"), when("go", *placed)]
    return blocks.program("branch", steps, "y", **fed(True)).program(False)


def fed(go, ok=True):
    return {"x": array([1.0, 2]), "go": array([go]), "ok": array([ok])}


def test_a_branch_that_is_sure_to_fail_names_no_folder():
    three = old("fill_constant", "-> three", shape=[3], value=1.0, dtype=5)
    model = build(in_a_branch(three, old("dot", "X=x Y=three -> y"))).whole()
    assert b"/home/me" not in model.SerializeToString()
    assert paddleops.Session(model).run(fed(False))["y"].tolist() == [1, 2]
    with pytest.raises(paddleops.Error, match="dot: its operands must have the same shape"):
        paddleops.Session(model).run(fed(True))


@pytest.mark.parametrize("way", ["model", "reference"])
def test_an_assertion_in_a_branch_is_kept(way):
    program = in_a_branch(old("assert", "Cond=ok Data=x ->", summarize=20))
    model = paddleops.Session(build(program).whole())
    compute = model.run if way == "model" else partial(evaluate, program)
    assert compute(fed(go=True))["y"].tolist() == [1, 2]
    assert compute(fed(go=False, ok=False))["y"].tolist() == [1, 2]
    with pytest.raises(paddleops.Error, match=r"assert\)?: the condition is false"):
        compute(fed(go=True, ok=False))
