"""`--target openvino`. Most of these need the real one: `uv run --group runtimes pytest`."""

import numpy as np
import onnx
import pytest

import paddleops
from paddleops.converter.runtime import engines
from paddleops.converter.runtime.engines import ENGINES, EngineSession
from support.harness import floats, ints, run, session
from support.programs import CORPUS, command, convolution, step, var
from support.recordings import RECORDINGS
from tools.run_in_target import runner_in

OPENVINO = ENGINES["openvino"]
needs_openvino = pytest.mark.skipif(not OPENVINO.is_installed, reason="OpenVINO is not installed")

CASES = [
    "api-2x-amax-special",
    "api-2x-flow-list-pop",
    "api-2x-inv-forms",
    "api-2x-random-ranges",
    "control-3x-list-pop",
    "control-dynamic_rnn-empty",
    "detection-matrix_nms-gaussian",
    "detection-multiclass_nms-no-detections",
    "models-1x-seq2seq-attention-dynamic-rnn",
    "models-1x-simnet-lstm",
    "ops-2x-segment_sum-mean",
    "ops-3x-gru-bidirectional-two-layers",
    "ops-3x-rnn_wrapper-reverse",
    "ops-3x-viterbi_decode-plain",
    "releases-2.0.2-fluid-match_matrix_tensor-mm-dnn",
    "releases-3.0.0old-quant-fake_quantize_dequantize_abs_max",
    "sequence-lstm-reverse-peepholes-initial-state",
    "slim-fused1x-gru",
    "slim-ptq2x-cnn",
]


def in_onnxruntime(source):
    model = paddleops.convert(source, target="openvino")
    onnx.checker.check_model(model, full_check=True)
    assert "Sequence" not in " ".join(node.op_type for node in model.graph.node)
    runner = session(model)
    return lambda feeds: run(runner, feeds)


def in_openvino(source):
    return runner_in("openvino", source)


@pytest.fixture(params=[in_onnxruntime, pytest.param(in_openvino, marks=needs_openvino)])
def runtime(request):
    return request.param


def program_of(feeds, *ops):
    """All sizes are dynamic."""
    declared = [var(name, [-1] * x.ndim, x.dtype.name) for name, x in feeds.items()]
    return {"vars": declared, "ops": list(ops)}


def assert_matches_reference(runner, program, feeds):
    got = runner(feeds)
    for name, want in paddleops.run_reference(program, feeds).items():
        np.testing.assert_array_equal(got[name], want, strict=True)


@pytest.mark.parametrize("name", CASES)
def test_recorded_cases_match_paddle(name, runtime):
    RECORDINGS[name].assert_reproduced_by(runtime(RECORDINGS[name].model))


@pytest.mark.parametrize("count", [1, 40, 2500])
def test_equal_numbers_keep_their_order(count, runtime):
    feeds = {"x": np.round(floats(2, 3000))}
    top = step("top_k_v2", {"X": "x"}, {"Out": "values", "Indices": "places"}, k=count)
    program = program_of(feeds, top)
    assert_matches_reference(runtime(program), program, feeds)


@pytest.mark.parametrize("op_type", ["elementwise_mod", "elementwise_floordiv"])
def test_integers_above_2_to_the_24_divide_exactly(op_type, runtime):
    divisors = np.array([3, -7, 1000, 2**24 + 1, -(2**28) - 1] * 40)
    feeds = {"x": ints(200, low=-(2**30), high=2**30), "y": divisors}
    program = program_of(feeds, step(op_type, {"X": "x", "Y": "y"}, {"Out": "z"}))
    assert_matches_reference(runtime(program), program, feeds)


@needs_openvino
@pytest.mark.parametrize("bad", [4, -1])
def test_an_id_outside_its_table_is_an_error(bad):
    table = var("table", [4, 2], persistable=True, value=floats(4, 2).tolist())
    look_up = step("lookup_table_v2", {"Ids": "ids", "W": "table"}, {"Out": "y"})
    program = {"vars": [var("ids", [-1], "int64"), table], "ops": [look_up]}
    runner = in_openvino(program)
    with pytest.raises(paddleops.Error, match="OpenVINO failed while it ran the model"):
        runner({"ids": np.array([0, bad])})
    assert_matches_reference(runner, program, {"ids": np.array([3, 0])})


@needs_openvino
def test_bad_offsets_are_an_error():
    pool = step("sequence_pool", {"X": "x"}, {"Out": "y"}, pooltype="SUM")
    runner = in_openvino({"vars": [var("x", [-1, 2], lod_level=1)], "ops": [pool]})
    with pytest.raises(paddleops.Error, match="OpenVINO failed while it ran the model"):
        runner({"x": floats(3, 2), "x.lod0": np.array([0, 2])})


@pytest.mark.parametrize(
    ("dtype", "op", "message"),
    [
        ("float64", step("exp", {"X": "x"}, {"Out": "y"}), "exp.*'y' is float64.*without --target"),
        ("int64", step("scale", {"X": "x"}, {"Out": "y"}, scale=2.0**40), "scale.*64-bit integers"),
        ("float32", step("squeeze2", {"X": "x"}, {"Out": "y"}, axes=[0]), "squeeze.*--input-shape"),
    ],
)
def test_a_refusal_names_the_op_and_the_way_out(dtype, op, message):
    with pytest.raises(paddleops.Error, match=message):
        paddleops.convert({"vars": [var("x", [-1, 2], dtype)], "ops": [op]}, target="openvino")


@needs_openvino
def test_validate_runs_the_model_in_openvino(tmp_path):
    source, model = CORPUS / "ops-3x-topk-last", tmp_path / "model.onnx"
    assert command("convert", source, model, "--target", "openvino").exit_code == 0
    result = command("validate", source, model)
    assert result.exit_code == 0
    assert "as many with OpenVINO 20" in result.output


@needs_openvino
def test_validate_finds_what_only_openvino_gets_wrong():
    feeds = {"x": np.array([2**40, 1])}
    program = program_of(feeds, step("elementwise_add", {"X": "x", "Y": "x"}, {"Out": "y"}))
    report = paddleops.validate(program, paddleops.convert(program, target="openvino"), feeds)
    assert not report.ok
    assert "OpenVINO" in report.rows[0].detail


@pytest.mark.parametrize(
    ("target", "reason"),
    [("openvino", "OpenVINO is not installed"), ("cuda", "no CUDAExecutionProvider")],
)
def test_validate_says_that_the_runtime_is_missing(target, reason, monkeypatch):
    monkeypatch.setattr(engines, "find_spec", lambda module: None)
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    report = paddleops.validate(convolution(), paddleops.convert(convolution(), target=target))
    assert report.ok
    assert report.ways == ("standard operators",)
    assert any(f"--target {target}" in note and reason in note for note in report.notes)


def test_a_crash_of_the_runtime_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "openvino.py").write_text("import os; os._exit(70)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(paddleops.Error, match="crashed, with exit status 70, while it loaded"):
        EngineSession(paddleops.convert(convolution()), OPENVINO)
