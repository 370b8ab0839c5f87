"""`--fp16`: what is halved, what keeps its range, and what `validate` makes of it."""

import json

import numpy as np
import onnx
import pytest

import paddleops
from paddleops.converter.validation.verdict.fp16_emulation import with_real_rounding
from support.harness import floats
from support.programs import CORPUS, recorded_feeds, step, var


def layers(*more_ops, fetch="h", **weights):
    """A matrix product, `h`, and more ops after it."""
    weights = {"w": floats(32, 32) / 4, **weights}
    declared = [
        var(name, list(x.shape), persistable=True, value=x.tolist()) for name, x in weights.items()
    ]
    product = step("matmul_v2", {"X": "x", "Y": "w"}, {"Out": "h"})
    ops = [product, *more_ops]
    return {"vars": [var("x", [-1, 32]), *declared], "ops": ops, "fetch": fetch}


def run_as_on_a_gpu(model, feeds):
    onnx.checker.check_model(model, full_check=True)
    return paddleops.Session(with_real_rounding(model)).run(feeds)


@pytest.mark.parametrize("opset", [11, 18])
def test_weights_are_halved_and_the_interface_is_not(opset):
    program = layers(
        step("relu", {"X": "h"}, {"Out": "r"}),
        step("matmul_v2", {"X": "r", "Y": "v"}, {"Out": "y"}),
        fetch="y",
        v=floats(32, 512),
    )
    full, half = (paddleops.convert(program, opset=opset, fp16=fp16) for fp16 in (False, True))
    assert half.ByteSize() < 0.52 * full.ByteSize()
    assert (half.graph.input, half.graph.output) == (full.graph.input, full.graph.output)
    assert [node.op_type for node in half.graph.node] == "Cast MatMul Relu MatMul Cast".split()
    feeds = {"x": floats(3, 32)}
    want = paddleops.run_reference(program, feeds)["y"]
    np.testing.assert_allclose(run_as_on_a_gpu(half, feeds)["y"], want, atol=0.05)


@pytest.mark.parametrize(
    ("last", "weights"),
    [
        (step("elementwise_mul", {"X": "h", "Y": "h"}, {"Out": "y"}), {}),
        (step("scale", {"X": "h"}, {"Out": "y"}, bias=-1e9), {}),
        (step("reduce_sum", {"X": "h"}, {"Out": "y"}, reduce_all=True), {}),
        (step("matmul_v2", {"X": "h", "Y": "v"}, {"Out": "y"}), {"v": np.full((32, 4), 1e6, "f")}),
        (step("matmul_v2", {"X": "h", "Y": "v"}, {"Out": "y"}), {"v": np.full((32, 4), 1e-9, "f")}),
    ],
)
def test_ops_that_need_the_range_keep_it(last, weights):
    program = layers(last, fetch="y", w=np.ones((32, 32), np.float32), **weights)
    feeds = {"x": np.full((8, 32), 100, np.float32)}
    got = run_as_on_a_gpu(paddleops.convert(program, fp16=True), feeds)["y"]
    np.testing.assert_allclose(got, paddleops.run_reference(program, feeds)["y"], rtol=2e-3)


def overflowing():
    """`h` is beyond float16's range, and `y` is back within it."""
    shrink = step("matmul_v2", {"X": "r", "Y": "v"}, {"Out": "y"})
    weights = {"w": np.full((32, 32), 5000, "f"), "v": np.full((32, 2), [1e-4, 2e-4], "f")}
    program = layers(step("relu", {"X": "h"}, {"Out": "r"}), shrink, fetch="y", **weights)
    return program, {"x": np.ones((2, 32), np.float32)}


@pytest.mark.parametrize("is_behind_a_choice", [False, True])
def test_validate_finds_an_overflow_that_the_cpu_hides(is_behind_a_choice):
    program, feeds = overflowing()
    if is_behind_a_choice:
        program["ops"].append(step("arg_max", {"X": "y"}, {"Out": "best"}, axis=1))
        program["fetch"] = "best"
    report = paddleops.validate(program, paddleops.convert(program, fp16=True), feeds)
    assert not report.ok
    assert "overflows float16" in report.rows[0].detail


@pytest.mark.parametrize("last", ["softmax", "tanh", "sigmoid"])
def test_an_overflow_is_named_whatever_follows_it(last):
    weight = np.full((32, 2), [4375, 1], "f")  # the first sum is 140,000
    program = layers(step(last, {"X": "h"}, {"Out": "y"}), fetch="y", w=weight)
    model = paddleops.convert(program, fp16=True)
    (row,) = paddleops.validate(program, model, {"x": np.ones((2, 32), "f")}).rows
    assert row.verdict == "mismatch"
    assert "h overflows float16" in row.detail


def test_an_input_beyond_the_range_is_named_and_a_nan_is_no_overflow():
    model = paddleops.convert(layers(), fp16=True)
    report = paddleops.validate(layers(), model, {"x": np.full((1, 32), 1e5, "f")})
    assert "x overflows float16" in report.rows[0].detail
    assert paddleops.validate(layers(), model, {"x": np.full((1, 32), np.nan, "f")}).ok


def test_the_emulation_rounds_as_float16_does():
    program = layers(w=np.eye(32, dtype="f"))
    x = floats(13, 32) * np.logspace(-8, 4, 13, dtype="f")[:, None]
    got = run_as_on_a_gpu(paddleops.convert(program, fp16=True), {"x": x})["h"]
    np.testing.assert_array_equal(got, x.astype(np.float16))


@pytest.mark.parametrize("size", [1, 1e-4])
@pytest.mark.parametrize(
    "choice",
    [
        step("arg_max", {"X": "h"}, {"Out": "y"}, axis=1),
        step("top_k_v2", {"X": "h"}, {"Out": "best", "Indices": "y"}, k=3),
        step("sign", {"X": "h"}, {"Out": "y"}),
    ],
)
def test_negated_weights_are_caught_before_a_choice(choice, size):
    right, wrong = (layers(choice, fetch="y", w=floats(32, 32) * s) for s in (size, -size))
    assert paddleops.validate(right, paddleops.convert(right, fp16=True)).ok
    report = paddleops.validate(right, paddleops.convert(wrong, fp16=True))
    assert report.rows[0].verdict == "mismatch"
    assert report.culprit.type == "matmul_v2"


def detector(weight):
    anchors = [10, 13, 16, 30]
    ops = [
        step("conv2d", {"Input": "image", "Filter": "w"}, {"Output": "head"}, strides=[8, 8]),
        step(
            "yolo_box",
            {"X": "head", "ImgSize": "im_size"},
            {"Boxes": "boxes", "Scores": "by_box"},
            anchors=anchors,
            class_num=3,
            conf_thresh=0.3,
            downsample_ratio=8,
        ),
        step("transpose2", {"X": "by_box"}, {"Out": "scores"}, axis=[0, 2, 1]),
        step(
            "multiclass_nms",
            {"BBoxes": "boxes", "Scores": "scores"},
            {"Out": "y"},
            score_threshold=0.1,
            nms_top_k=50,
            keep_top_k=20,
            normalized=False,
        ),
    ]
    feeds = [var("image", [-1, 3, 64, 64]), var("im_size", [-1, 2], "int32")]
    return {"vars": [*feeds, var("w", [16, 3, 3, 3], value=weight)], "ops": ops, "fetch": "y"}


def test_a_detector_with_shuffled_weights_is_caught():
    weight = floats(16, 3, 3, 3) / 4
    assert paddleops.validate(detector(weight), paddleops.convert(detector(weight), fp16=True)).ok
    wrong = paddleops.convert(detector(weight[::-1]), fp16=True)
    report = paddleops.validate(detector(weight), wrong)
    assert (report.ok, report.culprit.type) == (False, "conv2d")


def test_an_error_that_piles_up_before_a_choice_is_a_mismatch():
    """Each op is right, but float16 loses the small difference between two large products."""
    program = layers(
        step("matmul_v2", {"X": "x", "Y": "v"}, {"Out": "g"}),
        step("elementwise_sub", {"X": "h", "Y": "g"}, {"Out": "gap"}),
        step("arg_max", {"X": "gap"}, {"Out": "y"}, axis=1),
        fetch="y",
        w=floats(32, 32) * 100,
        v=floats(32, 32) * 100 + floats(32, 32, seed=1) / 100,
    )
    (row,) = paddleops.validate(program, paddleops.convert(program, fp16=True)).rows
    assert row.verdict == "mismatch"
    assert "gap, which decides it" in row.detail


def test_validate_reports_the_cost_and_fails_on_a_wrong_model():
    model = paddleops.convert(layers(), fp16=True)
    report = paddleops.validate(layers(), model)
    assert report.ok
    assert "real float16 rounding" in report.ways
    assert 1e-5 < report.rows[0].error < 0.02
    assert not paddleops.validate(layers(w=floats(32, 32) / 3), model).ok


def test_a_wrong_class_among_thousands_is_a_mismatch():
    def classifier(winner):
        weight = np.zeros((32, 2000), np.float32)
        weight[:, winner] = 1
        return layers(step("softmax", {"X": "h"}, {"Out": "y"}), fetch="y", w=weight)

    model, feeds = paddleops.convert(classifier(0), fp16=True), {"x": np.ones((1, 32), "f")}
    assert not paddleops.validate(classifier(1), model, feeds).ok


def test_a_tipped_choice_is_judged_by_what_leads_to_it():
    """Two columns of the weight differ by less than float16 can hold."""
    weight = np.ones((32, 2), np.float32) + np.float32([0, 1e-4])
    program = layers(step("arg_max", {"X": "h"}, {"Out": "y"}, axis=1), fetch="y", w=weight)
    feeds = {"x": np.ones((2, 32), np.float32)}
    report = paddleops.validate(program, paddleops.convert(program, fp16=True), feeds)
    assert report.ok
    assert "op by op all 2 tensors agree" in report.rows[0].detail


@pytest.mark.parametrize(
    "name",
    [
        "control-1x-nested-dynamic-rnn",
        "control-static_rnn-two-memories",
        "core-chain-saved-attention",
        "detection-multiclass_nms-plain",
        "models-1x-senta-cnn",
        "models-1x-simnet-lstm",
        "ops-3x-gru-bidirectional-two-layers",
        "slim-ptq2x-cnn",
    ],
)
def test_lod_loops_and_suppression_give_paddles_results(name):
    case = json.loads((CORPUS / name / "case.json").read_text())
    model = paddleops.convert(CORPUS / name / case["model"], fp16=True)
    with np.load(CORPUS / name / "run0.npz") as run:
        feeds, want = recorded_feeds(run), run["out:0"]
    got = next(iter(run_as_on_a_gpu(model, feeds).values()))
    np.testing.assert_allclose(np.concatenate(got) if isinstance(got, list) else got, want, 0, 0.01)


def test_paddle2onnxs_flag():
    model = paddleops.export(CORPUS / "ops-3x-linear-3d", export_fp16_model=True)
    dtypes = {x.data_type for x in onnx.load_from_string(model).graph.initializer}
    assert onnx.TensorProto.FLOAT16 in dtypes


def test_an_op_that_reads_a_rounded_output_is_not_held_to_float32():
    source = CORPUS / "control-dynamic_rnn-empty"
    assert paddleops.validate(source, paddleops.convert(source, fp16=True)).ok
