"""On a mismatch, `validate` names the op at fault and saves it."""

import json
import runpy
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner

import paddleops
from paddleops.cli import main
from paddleops.converter.ops import Lowering
from support.harness import floats
from support.programs import CORPUS, ROOT, convolution, pooling, saved, step, var


@pytest.fixture
def break_lowering(monkeypatch):
    def apply(op_type):
        sound = Lowering.call

        def call(self, op, function, given):
            result = sound(self, op, function, given)
            return (result * 1.01).with_lod(result.lod) if op.type == op_type else result

        monkeypatch.setattr(Lowering, "call", call)

    return apply


def rerun(culprit, folder):
    return paddleops.validate(culprit.saved, feeds=dict(np.load(folder / "inputs.npz")))


def test_the_first_op_that_differs_is_named_in_the_users_file():
    model = paddleops.convert(convolution())
    (conv,) = (node for node in model.graph.node if node.op_type == "Conv")
    (pads,) = (attribute for attribute in conv.attribute if attribute.name == "pads")
    pads.ints[:] = [2, 1, 0, 1]
    culprit = paddleops.validate(convolution(), model).culprit
    assert (culprit.place, culprit.type, culprit.variable) == ("the program, op 0", "conv2d", "c")
    assert culprit.attributes == {"paddings": [1, 1]}
    assert culprit.operands["w"] == "float32[4, 2, 3, 3]"
    assert culprit.error > culprit.tolerance > 0


def test_a_right_model_has_no_culprit_and_saves_nothing(tmp_path):
    assert paddleops.validate(convolution(), save_culprit=tmp_path).culprit is None
    assert not list(tmp_path.iterdir())


def test_an_op_that_fails_to_run_is_named():
    def program(shape):
        ops = [
            step("sin", {"X": "x"}, {"Out": "a"}),
            step("reshape2", {"X": "a"}, {"Out": "b"}, shape=shape),
            step("cos", {"X": "b"}, {"Out": "y"}),
        ]
        return {"vars": [var("x", [-1, 4])], "ops": ops}

    culprit = paddleops.validate(program([-1, 2]), paddleops.convert(program([-1, 7]))).culprit
    assert culprit.type == "reshape2"
    assert "the model failed" in culprit.detail


def test_an_op_whose_result_was_dropped_is_offered_too():
    def program(scale):
        ops = [
            step("scale", {"X": "x"}, {"Out": "a"}, scale=scale),
            step("sin", {"X": "a"}, {"Out": "y"}),
        ]
        return {"vars": [var("x", [-1, 4])], "ops": ops}

    culprit = paddleops.validate(program(2), paddleops.convert(program(1))).culprit
    assert (culprit.type, culprit.merged_with) == ("sin", ("the program, op 0 (scale)",))


def test_in_another_converters_file_a_name_may_mean_a_later_value():
    def program(names, last):
        pairs = zip(["sin", "cos", "exp", last], ["x", *names], names, strict=False)
        ops = [step(op_type, {"X": x}, {"Out": y}) for op_type, x, y in pairs]
        return {"vars": [var("x", [-1, 4])], "ops": ops}

    model = paddleops.convert(program(["t", "a", "c", "y"], "sqrt"))
    model.producer_name = "another converter"
    assert paddleops.validate(program(["a", "b", "c", "y"], "tanh"), model).culprit.type == "tanh"


@pytest.mark.parametrize(
    ("source", "op_type", "old_type"),
    [
        (convolution(), "conv2d", "conv2d"),
        (pooling(), "sequence_pool", "sequence_pool"),
        (CORPUS / "core-conv2d-saved-depthwise", "depthwise_conv2d", "depthwise_conv2d"),
        (CORPUS / "ops-2x-linear-3d", "add", "elementwise_add"),
        (CORPUS / "ops-3x-linear-3d", "add", "elementwise_add"),
    ],
)
def test_the_saved_op_shows_the_fault(source, op_type, old_type, break_lowering, tmp_path):
    break_lowering(op_type)
    culprit = paddleops.validate(source, save_culprit=tmp_path).culprit
    assert culprit.reproduces
    # An op that the model has merged with the next is saved with it.
    assert json.loads((tmp_path / "program.json").read_text())["ops"][0]["type"] == old_type
    assert not rerun(culprit, tmp_path).ok


def test_a_fault_that_is_only_in_the_file_is_said_not_to_reproduce(tmp_path):
    changed = convolution()
    changed["vars"][1]["value"] = floats(4, 2, 3, 3)[::-1]
    report = paddleops.validate(convolution(), paddleops.convert(changed), save_culprit=tmp_path)
    assert report.culprit.reproduces is False
    assert rerun(report.culprit, tmp_path).ok


def test_an_op_with_no_old_spelling_is_not_saved(break_lowering, monkeypatch, tmp_path):
    break_lowering("add")
    monkeypatch.setattr(
        "paddleops.converter.validation.culprit.to_program_json.spelling_table", dict
    )
    report = paddleops.validate(CORPUS / "ops-3x-linear-3d", save_culprit=tmp_path)
    assert report.culprit.saved is None
    assert "program.json cannot spell" in report.notes[-1]


def test_the_source_is_never_overwritten(break_lowering, tmp_path):
    break_lowering("conv2d")
    with pytest.raises(paddleops.Error, match="one of the input files"):
        paddleops.validate(saved(convolution(), tmp_path), save_culprit=tmp_path)


def test_only_an_earlier_culprit_is_replaced(break_lowering, tmp_path):
    break_lowering("conv2d")
    for _ in range(2):
        assert paddleops.validate(convolution(), save_culprit=tmp_path / "bug").culprit.saved
    other = saved({"ops": []}, tmp_path)
    with pytest.raises(paddleops.Error, match="not an earlier culprit"):
        paddleops.validate(convolution(), save_culprit=tmp_path)
    assert json.loads(other.read_text()) == {"ops": []}


def test_the_command_prints_all_of_it(break_lowering, tmp_path):
    source, feeds = saved(convolution(), tmp_path), {"x": floats(1, 2, 4, 4)}
    np.savez(tmp_path / "in.npz", **feeds)
    np.savez(tmp_path / "out.npz", *paddleops.run_reference(source, feeds).values())
    break_lowering("maxout")
    files = {"--feed": "in.npz", "--expect": "out.npz", "--save-culprit": "bug"}
    command = ["validate", str(source), *(f"{k}={tmp_path / name}" for k, name in files.items())]
    result = CliRunner().invoke(main, command)
    assert result.exit_code == 1
    assert "op 1 (maxout)" in result.output
    assert "groups = 2" in result.output
    culprit = json.loads(CliRunner().invoke(main, [*command, "--json"]).output)["culprit"]
    assert (culprit["attributes"], culprit["reproduces"]) == ({"groups": 2}, True)


@pytest.mark.slow
def test_broken_lowerings_are_caught_and_placed():
    outcomes = runpy.run_path(str(ROOT / "benchmarks" / "mutation.py"))["outcomes"]
    cases = ["core-chain-saved-attention", "core-conv2d-saved-depthwise", "ops-3x-linear-3d"]
    found = Counter(
        outcome
        for case in cases
        for _, is_harmful, outcome in outcomes(CORPUS / case, count=4, seed=0)
        if is_harmful
    )
    assert found.total() >= 8
    assert set(found) <= {"placed", "among the merged"}
