"""Where Paddle raises, so do the model and the reference; and what is proven is not checked."""

import re

import onnxruntime
import pytest

import paddleops
from paddleops.converter.export.build import build
from paddleops.converter.export.targets import target_for
from paddleops.converter.reference import evaluate
from support.bad_inputs import BAD_INPUTS, halves, zeros
from support.blocks import old, program
from support.harness import MODES, canonical, check, floats, ints, run, session, weight

each_bad_input = pytest.mark.parametrize(
    ("cause", "case"), BAD_INPUTS, ids=[f"{n}-{c.name}" for n, (_, c) in enumerate(BAD_INPUTS)]
)
HAS_CUDA = "CUDAExecutionProvider" in onnxruntime.get_available_providers()


def assert_names(error, case, cause):
    assert re.search(f"{case.name}\\)?: .*({cause})", str(error.value)), str(error.value)


@each_bad_input
def test_the_reference_raises(cause, case):
    with pytest.raises(paddleops.Error) as error:
        evaluate(case.program(False), case.feeds)
    assert_names(error, case, cause)


@each_bad_input
@pytest.mark.parametrize("is_dynamic", [False, True])
def test_the_model_raises(cause, case, is_dynamic):
    """The cause is the name of a check, so no kernel's own error can pass for it."""
    targets = [(mode, "cpu") for mode in MODES] + [("plain", "cuda")] * HAS_CUDA
    for mode, provider in targets:
        with pytest.raises(Exception, match=cause) as error:
            model = build(case.program(is_dynamic), target_for(portable=mode == "portable")).whole()
            run(session(model, mode, provider=provider), case.feeds)
        assert_names(error, case, cause)


@each_bad_input
def test_the_model_raises_at_an_old_opset(cause, case):
    """ONNX Runtime fuses more Reshapes before opset 14, and must not take a check with them."""
    with pytest.raises(Exception, match=cause):
        run(session(build(case.program(True), target_for(opset=13)).whole()), case.feeds)


def node_types(case, is_dynamic=False, **options):
    model = build(case.program(is_dynamic), target_for(**options)).whole()
    return [node.op_type for node in model.graph.node]


@pytest.mark.parametrize("is_dynamic", [False, True])
def test_indices_from_a_ranking_are_not_checked(is_dynamic):
    ops = [old("top_k_v2", "x -> Out=best Indices=at", k=2), old("gather", "X=x Index=at -> out")]
    case = program("best", ops, "out", x=floats(5))
    assert node_types(case, is_dynamic)[-2:] == ["TopK", "Gather"]


def test_known_indices_and_sizes_are_not_checked():
    assert node_types(canonical("gather", floats(3, 2), weight([2, -3]))) == ["Gather"]
    loss = canonical("huber_loss", halves(3), halves(3), delta=1.0)
    assert "Reshape" not in node_types(loss)


def test_a_lookup_is_checked_in_few_nodes():
    lookup = canonical("embedding", ints(2, 3), weight(floats(10, 4)))
    check = ["Clip", "Sub", "Abs", "Cast", "ReduceSum", "Cast", "CumSum", "Add"]
    assert node_types(lookup) == [*check, "Gather"]
    assert node_types(lookup, portable=True) == ["Less", "Where", "Gather"]  # as OpenCV 4 takes


@pytest.mark.parametrize(
    "case",
    [
        canonical("scatter", halves(2), zeros(3), floats(3)),
        canonical("index_put", halves(2), [zeros(3)], floats(3)),
        canonical("put_along_axis", halves(2), zeros(3), floats(3), axis=0),
    ],
)
def test_the_last_writer_is_found_by_a_maximum(case):
    """Without one, repeated indices race on CUDA."""
    nodes = build(case.program(False)).whole().graph.node
    first = next(node for node in nodes if node.op_type == "ScatterElements")
    assert b"max" in [attribute.s for attribute in first.attribute]


def test_spare_image_sizes_are_ignored():
    """Paddle reads one for each image, where ONNX would broadcast the image against them."""
    head = floats(1, 2, 1, 1), floats(1, 8, 1, 1), floats(2, 2, low=20, high=30)
    anchors = weight([[0.0, 0, 9, 9], [5, 5, 40, 40]]), weight(halves(2, 4))
    limits = {"pre_nms_top_n": 9, "post_nms_top_n": 9, "nms_thresh": 0.5, "min_size": 0, "eta": 1}
    check(canonical("generate_proposals", *head, *anchors, **limits))
