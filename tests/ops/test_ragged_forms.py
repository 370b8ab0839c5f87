"""Ops that choose a form by the batch at hand give the same results in each."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from paddleops.converter.export.build import build
from paddleops.converter.export.targets import target_for
from paddleops.converter.reference import evaluate
from support.harness import assert_close, case, check, floats, ints, ragged, run, session, weight

SIZE = 96
WIDE = [0, *range(1, 6)] * 14 + [0]


def offsets(lengths):
    return np.cumsum([0, *lengths])


def gru(lengths, *, initial=False, **attrs):
    rows = floats(sum(lengths), 3 * SIZE)
    if initial:
        attrs["H0"] = floats(len(lengths), SIZE)
    return case(
        "gru",
        Input=ragged(rows, offsets(lengths)),
        Weight=weight(floats(SIZE, 3 * SIZE, low=-0.1, high=0.1)),
        Bias=weight(floats(1, 3 * SIZE)),
        **attrs,
    )


@pytest.mark.parametrize(
    "form", [{}, {"is_reverse": True, "initial": True}, {"origin_mode": True, "activation": "relu"}]
)
def test_a_wide_batch_of_a_gru(form):
    check(gru(WIDE, **form))


@pytest.mark.parametrize("opset", [11, 13, 23])
def test_a_wide_batch_in_other_opsets(opset):
    example = gru(WIDE, is_reverse=True)
    program = example.program(True)
    results = run(session(build(program, target_for(opset=opset)).whole()), example.feeds)
    for name, want in evaluate(program, example.feeds).items():
        assert_close(results[name], want)


@pytest.mark.parametrize(
    ("lengths", "has_node"), [(WIDE, False), ([*WIDE, 100], True), ([3, 4], True), ([9], True)]
)
def test_only_a_wide_batch_goes_without_the_gru_node(lengths, has_node, tmp_path):
    example, options = gru(lengths), onnxruntime.SessionOptions()
    options.enable_profiling, options.profile_file_prefix = True, str(tmp_path / "profile")
    model = build(example.program(True)).whole().SerializeToString()
    runner = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    run(runner, example.feeds)
    events = json.loads(Path(runner.end_profiling()).read_text())
    assert any(event["args"].get("op_name") == "GRU" for event in events) == has_node


def test_the_forms_of_a_gru_share_their_weights():
    weights = build(gru(WIDE).program(True)).weights.values()
    assert sum(each.size for each in weights) < 1.02 * 3 * SIZE * (3 * SIZE + SIZE)


@pytest.mark.parametrize("tags", [1, 3, 17])
@pytest.mark.parametrize("lengths", [[1], [60], [60, 0, 1, 7]], ids=str)
def test_a_crf_breaks_ties_alike_alone_and_in_a_batch(tags, lengths):
    emission = ragged(ints(sum(lengths), tags, high=2, dtype="float32"), offsets(lengths))
    transition = weight(ints(tags + 2, tags, high=2, dtype="float32"))
    check(case("crf_decoding", Emission=emission, Transition=transition))
