"""Files for TensorRT hold only what its parser documents. They are run in ONNX Runtime."""

import re

import numpy as np
import onnx
import pytest
from onnx import TensorProto, numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

import paddleops
from paddleops.converter.export.build import build
from paddleops.converter.export.targets import PORTABLE, target_for
from paddleops.converter.reference import evaluate
from paddleops.converter.runtime.runner import Runner
from paddleops.converter.workarounds.tensorrt.operators import DTYPES, MOST_NMS_BOXES
from support.blocks import counted, number, old, program
from support.detection_data import boxes
from support.harness import assert_close, canonical, case, floats, ints, ragged, run, session
from support.programs import MODELS
from support.recordings import RECORDINGS

TENSORRT = target_for(target="tensorrt")
CONVERTED = [name for name, recording in RECORDINGS.items() if not recording.refused]
# These must not be refused.
PROMISED = re.compile("multiclass_nms|matrix_nms|fpn_proposals|slim-(ptq|qat)|-gru|viterbi")


def graphs_of(graph):
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs_of(attribute.g)


def nodes_of(model):
    return [node for graph in graphs_of(model.graph) for node in graph.node]


def assert_documented(model):
    """The file itself is read, apart from the converter's own checks."""
    assert not model.functions
    constants = {x.name: x for graph in graphs_of(model.graph) for x in graph.initializer}
    assert TensorProto.DOUBLE not in {x.data_type for x in constants.values()}
    for node in nodes_of(model):
        assert not node.domain
        assert node.op_type in {*DTYPES, "Constant"}
        if node.op_type.endswith("uantizeLinear"):
            scale, zero = (numpy_helper.to_array(constants[name]) for name in node.input[1:])
            assert (scale > 0).all()
            assert zero.dtype == np.int8
            assert not zero.any()


def assert_like_reference(one, dynamic=False):
    model = build(one.program(dynamic), TENSORRT).whole()
    assert_documented(model)
    results = run(session(model), one.feeds)
    for name, want in evaluate(one.program(False), one.feeds).items():
        assert_close(results[name], want, name)
    return model


@pytest.mark.slow
@pytest.mark.parametrize("name", CONVERTED)
def test_a_recorded_case_is_refused_or_gives_paddles_results(name):
    recording = RECORDINGS[name]
    try:
        model = paddleops.convert(recording.model, target="tensorrt")
    except paddleops.Error as error:
        refusal = str(error)
    else:
        assert_documented(model)
        recording.assert_reproduced_by(Runner(model).run)
        return
    assert re.search("--target tensorrt cannot take it.*(--outputs|--drop-nms)", refusal)
    assert not PROMISED.search(name)


class TopK(OpRun):
    """It puts the last of equal elements first, as TensorRT may."""

    def _run(self, x, k, axis=-1, largest=1, sorted=1):
        assert axis == -1
        keys = np.flip(-x if largest else x, -1)
        order = x.shape[-1] - 1 - np.argsort(keys, kind="stable")[..., : k[0]]
        return np.take_along_axis(x, order, -1), order


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize("k", [1, 7, 38, 40])
def test_ties_do_not_depend_on_the_order_that_top_k_gives_them(k, largest):
    x = np.array([-np.inf, 0, 1, 2, np.inf, np.nan], np.float32)[ints(3, 40, high=6)]
    one = canonical("topk", x, k, largest=largest, fetch=(1, 1))
    model = build(one.program(False), TENSORRT).whole()
    values, indices = ReferenceEvaluator(model, new_ops=[TopK]).run(None, one.feeds)
    ranks = np.nan_to_num(x, nan=9, posinf=8, neginf=-8)
    want = np.argsort(-ranks if largest else ranks, kind="stable")[:, :k]
    np.testing.assert_array_equal(indices, want)
    np.testing.assert_array_equal(values, np.take_along_axis(x, want, -1))


@pytest.mark.parametrize("length", [0, 1, 5, 3840, 4097])
def test_a_sort_of_unbounded_length_has_no_top_k(length):
    x = ints(length, 2, high=50).astype(np.float32)
    one = canonical("argsort", x, axis=0, descending=True, fetch=(1, 1))
    model = assert_like_reference(one, dynamic=True)
    assert "TopK" not in {node.op_type for node in nodes_of(model)}


def tied_scores(*shape):
    return (ints(*shape, high=8) / 8).astype(np.float32)


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("nms_top_k", [-1, 20])
@pytest.mark.parametrize("op_type", ["multiclass_nms3", "matrix_nms"])
def test_detections_with_equal_scores_come_in_paddles_order(op_type, nms_top_k, dynamic):
    operands = boxes(2, 50, size=40), tied_scores(2, 4, 50)
    limits = {"score_threshold": 0.2, "nms_top_k": nms_top_k, "keep_top_k": 9}
    assert_like_reference(canonical(op_type, *operands, fetch=(1, 1, 1), **limits), dynamic)


def test_more_boxes_than_the_nms_layer_looks_at_are_suppressed_without_it():
    count = MOST_NMS_BOXES + 1
    one = canonical("nms", boxes(count), threshold=0.3)
    model = assert_like_reference(one)
    (nms,) = (node for node in model.graph.node if node.op_type == "NonMaxSuppression")
    model.graph.output.append(onnx.ValueInfoProto(name=nms.output[0]))
    assert not len(run(session(model), one.feeds)[nms.output[0]])


def test_a_quantised_layer_reads_its_dequantisers_directly():
    recording = next(RECORDINGS[name] for name in CONVERTED if "ptq" in name)
    model = paddleops.convert(recording.model, target="tensorrt")
    makers = {name: node.op_type for node in model.graph.node for name in node.output}
    convs = [node for node in model.graph.node if node.op_type == "Conv"]
    assert convs
    assert {makers[name] for conv in convs for name in conv.input[:2]} == {"DequantizeLinear"}
    assert paddleops.validate(recording.folder, model).ok


def test_no_size_is_computed_from_data_just_to_check_it():
    one = case("sequence_softmax", X=ragged(floats(5), [0, 2, 5]))
    for target, is_checked in [(PORTABLE, True), (TENSORRT, False)]:
        names = [node.name for node in nodes_of(build(one.program(True), target).whole())]
        assert any("offsets must start at 0" in name for name in names) == is_checked


@pytest.mark.parametrize("steps", [1, 8, 9])
def test_a_short_loop_is_unrolled_so_that_its_tensors_may_grow(steps):
    ops = [number("n", steps), old("assign", "x -> y"), *counted("n", old("concat", "X=y,x -> y"))]
    one = program("growing", ops, "y", x=floats(2, 3))
    if steps <= 8:
        assert_like_reference(one)
    else:
        with pytest.raises(paddleops.Error, match=r"while.*same sizes at every step"):
            build(one.program(False), TENSORRT)


def test_a_portable_file_has_no_integer_clip():
    one = canonical("gather", floats(5, 2), ints(3, high=5), 0)
    assert "Clip" not in {n.op_type for n in nodes_of(build(one.program(True), PORTABLE).whole())}


@pytest.mark.parametrize(
    ("one", "message"),
    [
        (canonical("exp", floats(3, dtype="float64")), "exp.*float64.*--outputs"),
        (canonical("bitwise_and", ints(3), ints(3)), "bitwise_and.*has no BitwiseAnd"),
        (canonical("matmul", ints(3, 3), ints(3, 3)), "has no MatMul of int64"),
        (canonical("exp", floats(*[1] * 9)), "rank 9"),
        (
            canonical(
                "multiclass_nms3",
                floats(1, 5, 8),
                tied_scores(1, 2, 5),
                score_threshold=0.1,
                nms_top_k=5,
                keep_top_k=5,
            ),
            "multiclass_nms3.*--drop-nms",
        ),
    ],
)
def test_a_refusal_names_the_op_and_the_way_out(one, message):
    with pytest.raises(paddleops.Error, match=message):
        build(one.program(False), TENSORRT)


def test_a_later_opset_is_refused():
    with pytest.raises(paddleops.Error, match="opsets up to 20"):
        paddleops.convert(MODELS / "conv_maxout.json", target="tensorrt", opset=21)
