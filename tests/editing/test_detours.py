"""A refusal for unsupported ops says why, and offers only a cut that works."""

import pytest

import paddleops
from paddleops.converter.loading import load
from paddleops.converter.ops import Lowering
from support.programs import CORPUS


def program(steps, fetch, shape=(2, 3, 4)):
    ops = [{"type": name, "inputs": {"X": x}, "outputs": {"Out": y}} for name, x, y in steps]
    return {"vars": [{"name": "x", "dtype": "float32", "shape": shape}], "ops": ops, "fetch": fetch}


def refusal(source, **options):
    with pytest.raises(paddleops.Error, match="unsupported ops") as caught:
        paddleops.convert(source, **options)
    return str(caught.value)


def test_the_outputs_that_do_not_need_them_are_offered():
    source = program([("tanh", "x", "y"), ("warpctc", "y", "loss")], ["y", "loss"])
    assert "only training needs" in refusal(source)
    assert "--outputs y keeps" in refusal(source)
    assert paddleops.convert(source, outputs=["y"]).graph.output[0].name == "y"


def test_else_the_tensors_before_them():
    steps = [("tanh", "x", "a b"), ("zigzag", "a b", "c"), ("relu", "c", "y")]
    assert "--outputs 'a b' ends the model" in refusal(program(steps, ["y"]))
    assert "--outputs 'a b' ends the model" in refusal(program(steps, ["y"]), outputs=["c"])


def test_no_cut_is_offered_where_nothing_would_be_left():
    assert "--outputs" not in refusal(program([("zigzag", "x", "a"), ("relu", "a", "y")], ["y"]))


def test_drop_nms_is_offered_for_what_follows_the_nms():
    source = program([("tanh", "x", "boxes"), ("zigzag", "kept", "y")], ["y"])
    slots = {"inputs": {"BBoxes": "boxes", "Scores": "x"}, "outputs": {"Out": "kept"}}
    limits = {"score_threshold": 0.1, "nms_top_k": 5, "keep_top_k": 5}
    source["ops"].insert(1, {"type": "multiclass_nms", "attrs": limits, **slots})
    assert "--drop-nms ends" in refusal(source)
    assert len(paddleops.convert(source, drop_nms=True).graph.output) == 2


@pytest.mark.parametrize(
    ("op_type", "reason"),
    [("c_allreduce_sum", "other processes"), ("sparse_conv3d", "Sparse"), ("auc", "keeps counts")],
)
def test_an_op_that_is_left_out_on_purpose_says_why(op_type, reason):
    assert reason in refusal(program([(op_type, "x", "y")], ["y"]))


def test_a_near_name_is_suggested_only_in_a_typed_program(monkeypatch):
    assert "Did you mean 'tanh'" in refusal(program([("tnah", "x", "y")], ["y"]))
    saved = CORPUS / "api-1x-unary"
    op_type = load(saved).ops[0].type
    monkeypatch.delitem(Lowering.registry.definitions, op_type)
    assert "Did you mean" not in refusal(saved)
