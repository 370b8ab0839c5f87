"""`--target opencv`. The `runtimes` group adds the real OpenCV, of release 4 or 5."""

import numpy as np
import pytest

import paddleops
from paddleops.converter.runtime.engines import ENGINES, EngineSession
from support.harness import floats, run, session
from support.programs import recorded_feeds, step, var
from support.recordings import RECORDINGS

IMAGE = floats(1, 4, 7, 6, low=-3, high=3)


def in_onnxruntime(model, feeds):
    return run(session(model), feeds)


def in_opencv(model, feeds):
    pytest.importorskip("cv2")
    return EngineSession(model, ENGINES["opencv"]).run(feeds)


in_each_runtime = pytest.mark.parametrize("runtime", [in_onnxruntime, in_opencv])


def unary(op_type, source="x", result="y", **attrs):
    return step(op_type, {"X": source}, {"Out": result}, **attrs)


def program_of(*ops, shape=IMAGE.shape, dtype="float32"):
    kernel = var("w", [4, 1, 3, 3], persistable=True, value=floats(4, 1, 3, 3).tolist())
    return {"vars": [var("x", list(shape), dtype=dtype), kernel], "ops": list(ops)}


def pooled(kind, **attrs):
    return unary("pool2d", pooling_type=kind, ksize=[3, 3], strides=[2, 2], **attrs)


def transposed(**attrs):
    return step("conv2d_transpose", {"Input": "x", "Filter": "w"}, {"Output": "y"}, **attrs)


def reduced(op_type, result, dim):
    return unary(op_type, "x", result, dim=dim, reduce_all=not dim)


FORMS = {
    "average that counts padding": [pooled("avg", paddings=[1, 1], exclusive=False)],
    "pool with ceil_mode": [pooled("max", ceil_mode=True)],
    "dilated transposed convolution": [transposed(dilations=[2, 2])],
    "uneven transposed convolution": [transposed(strides=[2, 2], paddings=[1, 0, 0, 1])],
    "cubic resize": [unary("bicubic_interp_v2", out_h=9, out_w=4, align_corners=False)],
    "nearest resize": [unary("nearest_interp_v2", out_h=10, out_w=11, align_corners=True)],
    "cast that truncates": [unary("cast", in_dtype=5, out_dtype=2)],
    "cast to bool": [unary("relu", "x", "t"), unary("cast", "t", in_dtype=5, out_dtype=0)],
    "several new axes": [unary("unsqueeze2", axes=[1, 3])],
    "reversal": [unary("flip", axis=[3])],
    "large softplus": [unary("scale", "x", "t", scale=100.0), unary("softplus", "t")],
    "result of no axes": [reduced("reduce_max", "y", [])],
    "computed vector": [
        reduced("reduce_mean", "row", [0, 1, 2]),
        step("elementwise_sub", {"X": "x", "Y": "row"}, {"Out": "y"}),
    ],
    "input in a concatenation": [
        unary("relu", "x", "t"),
        step("concat", {"X": ["t", "x"]}, {"Out": "y"}, axis=0),
    ],
    "constant result": [step("shape", {"Input": "x"}, {"Out": "y"})],
}


@in_each_runtime
@pytest.mark.parametrize("form", FORMS)
def test_forms_that_opencv_gets_wrong_are_avoided(form, runtime):
    program, feeds = program_of(*FORMS[form]), {"x": IMAGE}
    got = runtime(paddleops.convert(program, target="opencv"), feeds)["y"]
    want = paddleops.run_reference(program, feeds)["y"]
    np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-5, strict=True)


def assert_reproduces(name, runtime, **flags):
    def convert_and_run(feeds):
        shapes = {name: x.shape for name, x in feeds.items()}
        return runtime(paddleops.convert(recording.model, input_shapes=shapes, **flags), feeds)

    recording = RECORDINGS[name]
    recording.assert_reproduced_by(convert_and_run)


@in_each_runtime
@pytest.mark.parametrize(
    "name",
    [
        "detection-yolo_box-threshold",
        "ops-3x-gru-bidirectional-two-layers",
        "slim-ptq2x-cnn",
        "slim-qat1x-abs_max",
    ],
)
def test_recorded_cases(name, runtime):
    assert_reproduces(name, runtime, target="opencv")


@in_each_runtime
def test_a_portable_yolo_head(runtime):
    assert_reproduces("detection-yolo_box-threshold", runtime, portable=True)


def test_fp16_is_refused():
    with pytest.raises(paddleops.Error, match="leave out --fp16"):
        paddleops.convert(program_of(transposed()), target="opencv", fp16=True)


def test_nms_is_refused_with_the_way_out():
    recording = RECORDINGS["detection-multiclass_nms-plain"]
    feeds = recorded_feeds(np.load(recording.folder / "run0.npz"))
    shapes = {name: x.shape for name, x in feeds.items()}
    with pytest.raises(paddleops.Error, match=r"\(multiclass_nms\).*--drop-nms"):
        paddleops.convert(recording.model, target="opencv", input_shapes=shapes)


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (program_of(unary("relu"), shape=[-1, 3]), "--input-shape x=N,3"),
        (program_of(unary("relu"), shape=[0, 3]), "has no elements"),
        (program_of(unary("relu"), dtype="float64"), r"\(relu\).*not in float64"),
        (program_of(unary("scale", scale=3.0), dtype="int64"), "rounds large ones"),
        (
            program_of(step("where_index", {"Condition": "x"}, {"Out": "y"})),
            r"\(where_index\).*NonZero.*--outputs",
        ),
    ],
)
def test_refusals(program, message):
    with pytest.raises(paddleops.Error, match=message):
        paddleops.convert(program, target="opencv")
