"""The op tables at other opsets, and what a user sees of `--opset`."""

import zlib

import numpy as np
import onnx
import pytest

import paddleops
from paddleops.converter.export.build import OpsetTooLow, build
from paddleops.converter.export.targets import target_for
from paddleops.converter.passes.opsets import OPSETS
from paddleops.converter.reference import evaluate
from support.harness import assert_close, canonical, floats, ints, run, session, table_cases

CASES = {name: case for name, case in table_cases().items() if not case.refused}
# One case of each op runs always, and the rest with the slow tests.
FIRSTS = set({case.name: name for name, case in reversed(CASES.items())}.values())


def runs_of(name):
    """Opset 11 takes every decomposition. Others differ from it or 18 mostly in spelling."""
    yield pytest.param(name, 11, True, marks=() if name in FIRSTS else pytest.mark.slow)
    if other := {0: (13, False), 1: (21, True)}.get(zlib.crc32(name.encode()) % 3):
        yield pytest.param(name, *other, marks=pytest.mark.slow)


RUNS = [each for name in CASES for each in runs_of(name)]
MAY_BE_REFUSED = "DFT|a diagonal|DequantizeLinear has no|a tensor array|last operand at run time"


def check_at(case, opset, is_dynamic):
    model = build(
        case.program(is_dynamic), target_for(opset=opset, portable=not is_dynamic)
    ).whole()
    onnx.checker.check_model(model, full_check=True)
    for owner in [model, *model.functions]:
        assert {entry.domain: entry.version for entry in owner.opset_import}[""] == opset
    results = run(session(model), case.feeds)
    for name, want in evaluate(case.program(False), case.feeds).items():
        assert_close(results[name], want, name)


@pytest.mark.parametrize(("name", "opset", "is_dynamic"), RUNS)
def test_case(name, opset, is_dynamic):
    try:
        check_at(CASES[name], opset, is_dynamic)
    except OpsetTooLow as refusal:
        assert any(reason in str(refusal) for reason in MAY_BE_REFUSED.split("|"))
        check_at(CASES[name], refusal.lowest, is_dynamic)


@pytest.mark.parametrize("opset", OPSETS)
def test_every_opset_loads(opset):
    for family in ("grid_sample", "layer_norm", "sequence_softmax", "softmax"):
        check_at(next(case for case in CASES.values() if case.name == family), opset, True)


@pytest.mark.parametrize("sampling_ratio", [-1, 1, 2])
def test_roi_align_does_not_widen_thin_boxes(sampling_ratio):
    corners = floats(40, 2, low=-1, high=8)
    sides = np.where(ints(40, 2, high=2), floats(40, 2, low=0.01, high=1), np.float32(4.5))
    boxes, counts = np.hstack([corners, corners + sides]), np.array([15, 25], np.int32)
    options = {"pooled_height": 2, "pooled_width": 3, "sampling_ratio": sampling_ratio}
    case = canonical("roi_align", floats(2, 3, 9, 8), boxes, counts, aligned=True, **options)
    check_at(case, 13, True)


def test_an_opset_past_an_ops_last_kernel_is_refused():
    case = next(case for case in CASES.values() if case.name == "roi_align")
    with pytest.raises(paddleops.Error, match=r"roi_align.*use --opset 21"):
        build(case.program(False), target_for(opset=22))


def fourier_program():
    return {
        "vars": [{"name": "x", "dtype": "float32", "shape": [2, -1]}],
        "ops": [
            {
                "type": "fft_r2c",
                "inputs": {"X": "x"},
                "outputs": {"Out": "spectrum"},
                "attrs": {
                    "axes": [1],
                    "normalization": "backward",
                    "forward": True,
                    "onesided": True,
                },
            },
            {"type": "real", "inputs": {"X": "spectrum"}},
        ],
    }


def test_a_refusal_names_the_op_and_the_lowest_opset():
    with pytest.raises(paddleops.Error, match=r"(?s)fft_r2c.*DFT.*use --opset 17"):
        paddleops.convert(fourier_program(), opset=13)


@pytest.mark.parametrize("opset", [OPSETS[0] - 1, OPSETS[-1] + 1])
def test_an_opset_out_of_range_is_refused(opset):
    with pytest.raises(paddleops.Error, match="the opset must be from 11 to"):
        paddleops.convert(fourier_program(), opset=opset)


@pytest.mark.parametrize(("opset", "ir_version"), [(11, 6), (13, 7), (18, 8), (21, 10)])
def test_the_lowest_ir_version_is_stated(opset, ir_version):
    program = canonical("relu", floats(2)).program(False)
    assert build(program, target_for(opset=opset)).proto.ir_version == ir_version
