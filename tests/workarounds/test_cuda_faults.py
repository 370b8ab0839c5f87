"""Default files stay right with the faults of CUDA's kernels, which are imitated on the CPU."""

from functools import partial

import numpy as np
import pytest

from paddleops.converter.export.build import build
from paddleops.converter.export.targets import ONNX_RUNTIME, target_for
from paddleops.converter.loading import load
from paddleops.converter.reference import evaluate
from support.bad_inputs import BAD_INPUTS
from support.blocks import old, program
from support.cuda_faults import with_cuda_faults, without_cuda_workarounds
from support.harness import (
    RUNTIME,
    array,
    assert_close,
    canonical,
    case,
    floats,
    run,
    session,
    table_cases,
)
from support.recordings import RECORDINGS

FAULTY = with_cuda_faults(ONNX_RUNTIME)
LARGE = (1 << 60) + 1
WIDE = array([[LARGE, LARGE + 2, -LARGE], [-LARGE - 2, -3, LARGE + 1]])
TIED = [[2, 1, 2, 1, 2], [0, 0, 0, 3, 3]]
free = partial(canonical, dynamic="all")


def ranked(values, **attrs):
    return free("argsort", values, fetch=(1, 1), stable=True, **attrs)


def put(x, updates, reduce):
    index = np.zeros(updates.shape, "int64")
    return free("put_along_axis", x, index, updates, axis=1, reduce=reduce)


def boxes_that_overlap(threshold, second):
    boxes, scores = array([[[0.0, 0, 2, 4], second]]), array([[[0.9, 0.8]]])
    limits = {"score_threshold": 0.1, "nms_top_k": -1, "keep_top_k": -1, "background_label": -1}
    return case("multiclass_nms", BBoxes=boxes, Scores=scores, nms_threshold=threshold, **limits)


# Each goes wrong without its workaround.
HAZARDS = {
    "a check of no ids": free("embedding", np.zeros((0, 2), "int64"), floats(3, 2)),
    "the sum of an empty axis": free("sum", floats(2, 0, 3), [1]),
    "the sum of nothing": free("sum", floats(2, 0), [], keepdim=True),
    "the sum of an empty axis of eight": free("sum", floats(2, 0, *[1] * 6), [1]),
    "the sum of an empty axis that is fed": free("sum", floats(2, 0), [array(1)]),
    "the product of empty axes": free("prod", floats(0, 2, 0), [0, 2], keepdim=True),
    "any of nothing": free("any", np.zeros((2, 0), bool), [1]),
    "the norm of one element": free("p_norm", array([[-2.0], [3.0]]), porder=1.0, axis=1),
    "a sum of integers": free("sum", array([1 << 25, 1], "int32"), [0]),
    "a sum of large integers": free("sum", WIDE + (1 << 29), [1]),
    "the largest of a vector": free("max", WIDE[0], [0]),
    "the largest of each row": free("max", WIDE, [1]),
    "the least of each column": free("min", WIDE, [0]),
    "the largest int32": free("max", array([[(1 << 25) + 1, 0]], "int32"), [1]),
    **{f"ties in {t}": ranked(array(TIED, t)) for t in ("float32", "float64", "int64")},
    "ties down columns": ranked(array(TIED, "float32").T.copy(), axis=0, descending=True),
    "infinities": ranked(array([-np.inf, 1, np.nan, -np.inf, np.inf, -3e38]), descending=True),
    "float64 infinities": ranked(array([np.nan, np.inf, 1, -np.inf, 0, -2], "float64")),
    "the sign of NaN": free("sign", array([np.nan, -2.0])),
    "a sum that wraps": free("sum", array([2**31 - 1, 2], "int32"), dtype="int32"),
    **{f"scattered {how}": put(-WIDE, WIDE, how) for how in ("add", "amax", "amin")},
    "scattered int32": put(array([[1, 2]], "int32"), array([[1 << 25, 3]], "int32"), "add"),
    "scattered factors": put(array([[-2, 2]]), array([[3, 5]]), "mul"),
    "padding at the end": case(
        "pool2d",
        X=floats(1, 2, 4, 5),
        pooling_type="avg",
        ksize=[3, 3],
        strides=[2, 2],
        padding_algorithm="SAME",
        exclusive=False,
        release=(1, 8),
    ),
    "the place of a maximum": case(
        "max_pool2d_with_index", X=array([[[[0.0, 1], [1, 0]]]]), ksize=[2, 2]
    ),
    "an overlap at the threshold": boxes_that_overlap(0.5, [0, 0, 2, 2]),
    "a threshold of 1": boxes_that_overlap(1.0, [0, 0, 2, 4]),
    "the reciprocal of a magnitude": program(
        "reciprocal", [old("abs", "x -> a"), old("reciprocal", "a -> out")], "out", x=[0.0, -2.0]
    ),
}
TABLE = {
    name: each
    for name, each in table_cases().items()
    if not each.refused and each.first_runtime <= RUNTIME
}


def assert_right(case, target, is_dynamic=True):
    expected = evaluate(case.program(False), case.feeds)
    results = run(session(build(case.program(is_dynamic), target).whole()), case.feeds)
    for name, got in results.items():
        assert_close(got, expected[name], name)


@pytest.mark.parametrize("name", HAZARDS)
def test_a_hazard_is_avoided(name):
    for target in (ONNX_RUNTIME, FAULTY, target_for(opset=13)):
        assert_right(HAZARDS[name], target)
        assert_right(HAZARDS[name], target, is_dynamic=False)


@pytest.mark.skipif(RUNTIME < (1, 32), reason="the CPU's TopK misplaces NaN too")
@pytest.mark.parametrize("name", HAZARDS)
def test_the_imitation_shows_the_hazard(name):
    unmended = without_cuda_workarounds(ONNX_RUNTIME)
    assert_right(HAZARDS[name], unmended)
    with pytest.raises(Exception) as error:
        assert_right(HAZARDS[name], with_cuda_faults(unmended))
    assert error.type is AssertionError or "CUDA" in str(error.value)


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLE)
def test_table_case(name):
    assert_right(TABLE[name], FAULTY)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, x in RECORDINGS.items() if not x.refused])
def test_recorded_case(name):
    model = build(load(RECORDINGS[name].model), FAULTY).whole()
    RECORDINGS[name].assert_reproduced_by(partial(run, session(model)))


@pytest.mark.slow
@pytest.mark.parametrize(("cause", "bad"), BAD_INPUTS)
def test_bad_input(cause, bad):
    with pytest.raises(Exception, match=cause):
        run(session(build(bad.program(True), FAULTY).whole()), bad.feeds)
