"""Limits bound what all of a program's ops become together, and not only each op."""

import pytest

import paddleops
from paddleops.converter.base import limits
from support.programs import step, var


def added_to_x(ops):
    """The sum of x and each op's result, so that an output needs them all."""
    total = step("sum", {"X": ["x", *(op["outputs"]["Out"] for op in ops)]}, {"Out": "y"})
    return {"vars": [var("x", [1])], "ops": [*ops, total], "fetch": ["y"]}


def filled(name, number):
    return step("fill_constant", {}, {"Out": name}, shape=[2**22], value=number, dtype=5)


def test_folding_leaves_the_rest_to_the_runtime():
    program = added_to_x([filled(f"c{k}", k + 1) for k in range(50)])
    assert paddleops.convert(program, portable=True).ByteSize() < 40 * 2**20


def test_many_variants_of_one_large_constant_are_refused():
    program = added_to_x([step("scale", {"X": "c"}, {"Out": f"c{k}"}, scale=k) for k in range(50)])
    program["ops"].insert(0, filled("c", 1))
    with pytest.raises(paddleops.Error, match="bytes of constants in all, which is the limit"):
        paddleops.convert(program, portable=True)


def test_many_ops_of_many_nodes_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "NODES_IN_ALL", 1000)
    slots = dict.fromkeys(["Weight", "U", "V"], "x")
    ops = [step("spectral_norm", slots, {"Out": "x"}, power_iters=100)] * 5
    with pytest.raises(paddleops.Error, match="ONNX nodes in all, which is the limit"):
        paddleops.convert({"vars": [var("x", [1, 1])], "ops": ops})
