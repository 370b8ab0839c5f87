"""An empty axis gives an answer or an error, and never kills the process."""

import subprocess
import sys

import numpy as np
import pytest

import paddleops
from paddleops.converter.export.build import build
from paddleops.converter.export.targets import PORTABLE, target_for
from support.harness import assert_close, canonical, floats, ints, run, session, weight
from support.programs import ROOT

PARTS = 8  # so that workers can share the sweep


@pytest.mark.slow
@pytest.mark.parametrize("part", range(PARTS))
def test_no_case_dies_of_an_empty_axis(part):
    sweep = [sys.executable, "-m", "tools.empty_axes", str(part), str(PARTS)]
    ended = subprocess.run(
        sweep, cwd=ROOT / "tests", capture_output=True, text=True, timeout=900, check=False
    )
    lines = ended.stdout.splitlines()
    assert ended.returncode == 0, f"{lines[-1:]}\n{ended.stderr[-1000:]}"
    assert len(lines) > 500


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("shape", [(0, 3, 4), (2, 3, 0), (2, 0, 4)])
def test_einsum_answers(shape, portable):
    operands = [floats(2, 3, 4), floats(2, 3, 4)]
    case = canonical("einsum", operands, equation="bnc,bkc->bnk", dynamic="all")
    runner = session(build(case.program(True), target_for(portable=portable)).whole())
    (got,) = run(runner, dict.fromkeys(case.feeds, floats(*shape))).values()
    assert_close(got, np.zeros((*shape[:2], shape[1]), "float32"))


def test_a_portable_topk_of_no_rows_answers():
    case = canonical("topk", floats(2, 5), 3)
    runner = session(build(case.program(True), PORTABLE).whole())
    assert [x.shape for x in run(runner, {"in0": floats(0, 5)}).values()] == [(0, 3)]


def test_the_error_names_the_op():
    terms = weight(floats(4)), weight(floats(4))
    image = floats(1, 2, 3, 4)
    case = canonical("group_norm", image, *terms, groups=2, data_format="NHWC", dynamic=(0, 1, 2))
    model = build(case.program(True)).whole()
    with pytest.raises(paddleops.Error, match="group_norm: an axis is empty"):
        paddleops.Session(model).run({"in0": floats(1, 0, 3, 4)})


@pytest.mark.parametrize("op_type", ["divide", "remainder", "floor_divide"])
def test_an_integer_zero_divides_nothing(op_type):
    case = canonical(op_type, ints(3), ints(3, low=1))
    model = build(case.program(True)).whole()
    with pytest.raises(paddleops.Error, match=f"{op_type}: an integer is divided by zero"):
        paddleops.Session(model).run({"in0": ints(3), "in1": np.array([1, 0, 1])})
