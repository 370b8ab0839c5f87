"""`validate` finds inputs by itself, catches wrong models, and passes right ones."""

import numpy as np
import onnx
import pytest
from click.testing import CliRunner

import paddleops
from paddleops.cli import main
from paddleops.converter.loading import load
from paddleops.converter.validation.dataflow import Usage
from paddleops.converter.validation.inputs.search import find_samples
from paddleops.converter.validation.verdict import intermediates
from paddleops.converter.validation.verdict.comparison import Spread, compare
from support.harness import array, floats
from support.programs import convolution, pooling, saved, step, var


def made_up_inputs(source):
    program = load(source)
    return [sample.feeds for sample in find_samples(program, Usage(program))]


def test_a_right_model_passes_in_both_ways_at_several_sizes():
    report = paddleops.validate(pooling())
    assert report.ok
    assert report.ways == ("standard operators", "Python custom ops")
    assert [row.name for row in report.rows] == ["weights", "total", "weights.lod0"]
    assert all(len(row.shapes) == 3 and row.error <= row.tolerance for row in report.rows)


def test_one_slightly_changed_weight_is_caught():
    changed = convolution()
    changed["vars"][1]["value"][3][1][2][0] += 0.01
    (row,) = paddleops.validate(convolution(), paddleops.convert(changed)).rows
    assert not row.ok
    assert row.error > row.tolerance


@pytest.mark.parametrize(
    ("attrs", "detail"),
    [({"paddings": [2, 0, 1, 1]}, "differ; at"), ({"paddings": [0, 0]}, "the shape is")],
)
def test_a_changed_attribute_is_caught(attrs, detail):
    changed = convolution()
    changed["ops"][0]["attrs"] = attrs
    report = paddleops.validate(convolution(), paddleops.convert(changed))
    assert not report.ok
    assert detail in report.rows[0].detail


def test_a_wrong_custom_op_is_caught_though_its_body_is_right(monkeypatch):
    from paddleops.custom_ops import sequence_pooling

    monkeypatch.setattr(sequence_pooling, "_pad_empty", lambda pooled, *_: pooled + 1)
    assert "with Python custom ops" in paddleops.validate(pooling()).rows[1].detail


def test_a_model_that_has_one_size_built_in_is_caught():
    fixed = convolution()
    fixed["vars"][0]["shape"][0] = 2
    assert not paddleops.validate(convolution(), paddleops.convert(fixed)).ok


def test_another_model_altogether_is_a_mismatch():
    assert not paddleops.validate(convolution(), paddleops.convert({**convolution(), "fetch": "c"}))


def test_ids_span_their_table_and_sequences_are_uneven():
    program = {
        "vars": [
            var("ids", [-1, 1], "int64", lod_level=1),
            var("table", [7, 2], value=floats(7, 2)),
        ],
        "ops": [step("lookup_table", {"Ids": "ids", "W": "table"}, {"Out": "y"})],
    }
    samples = made_up_inputs(program)
    assert set(np.concatenate([feeds["ids"] for feeds in samples]).flat) == set(range(7))
    assert all(len(set(np.diff(feeds["ids.lod0"]))) > 1 for feeds in samples[:2])


def test_sizes_are_found_that_the_model_accepts():
    program = convolution()
    program["vars"][0]["shape"] = [-1] * 4
    assert [feeds["x"].shape[1] for feeds in made_up_inputs(program)] == [2, 2, 2]


def test_sizes_that_must_agree_between_feeds_are_found():
    program = {
        "vars": [var("x", [-1, -1], lod_level=1), var("g", [-1, 5])],
        "ops": [step("sequence_avg_pool_grad", {"X": "x", "Out@GRAD": "g"}, {"X@GRAD": "y"})],
    }
    assert paddleops.validate(program).ok


def test_where_no_input_suits_it_asks_for_some():
    program = convolution()
    program["vars"][0]["shape"] = [-1, 2, 1, 5]
    program["ops"][0]["attrs"] = {}
    with pytest.raises(paddleops.Error, match=r"(?s)--feed.*op 0 \(conv2d\)"):
        made_up_inputs(program)


def test_an_empty_check_says_so():
    report = paddleops.validate(convolution(), feeds={"x": np.zeros((1, 2, 4, 4))})
    assert report.ok
    assert "y is nearly constant" in report.notes[0]
    report = paddleops.validate(convolution(), feeds={"x": np.zeros((0, 2, 4, 4))})
    assert "y is empty in every run" in report.notes[0]


def test_a_detector_that_finds_nothing_says_so():
    program = {
        "vars": [var("boxes", [-1, 5, 4]), var("scores", [-1, 2, 5])],
        "ops": [step("multiclass_nms", {"BBoxes": "boxes", "Scores": "scores"}, {"Out": "y"})],
    }
    program["ops"][0]["attrs"] = {"score_threshold": 99, "nms_top_k": 5, "keep_top_k": 5}
    assert "y has no detections in any run" in paddleops.validate(program).notes[0]


def test_a_picture_size_that_only_a_dense_layer_fixes_is_found():
    program = {
        "vars": [var("img", [-1, 1, -1, -1]), var("w", [784, 2], value=floats(784, 2))],
        "ops": [step("mul", {"X": "img", "Y": "w"}, {"Out": "y"})],
    }
    assert {feeds["img"].shape[2:] for feeds in made_up_inputs(program)} == {(28, 28)}


def test_a_pair_beside_a_picture_is_its_size_whatever_its_name():
    program = convolution()
    program["vars"].append(var("input_1", [-1, 2]))
    program |= {"feed": ["x", "input_1"]}
    feeds = made_up_inputs(program)[0]
    assert tuple(feeds["input_1"][0]) == feeds["x"].shape[2:]


@pytest.mark.parametrize(
    ("got", "want", "shaken", "verdict", "unjudged"),
    [
        ([1.00001, np.nan, np.inf], [1.0, np.nan, np.inf], [], "ok", 0),
        ([1.001], [1.0], [], "mismatch", 0),
        ([1.001], [1.0], [[1.005]], "ok", 0),
        ([1.1], [1.0], [[1.005]], "mismatch", 0),
        ([np.nan], [1.0], [[1.0]], "mismatch", 0),
        ([-np.inf], [np.inf], [[np.inf]], "mismatch", 0),
        ([0.51, 900.0], [0.5, 900.0], [], "mismatch", 0),
        ([0.51, 900.0], [0.5, 900.0], [[0.5, 900.1]], "mismatch", 0),
        ([2**60 + 1], [2**60], [], "mismatch", 0),
        ([1], [1.0], [], "mismatch", 0),
        ([2, 1], [1, 2], [[2, 1]], "not judged", 2),
        ([2, 1, 3, 4], [1, 2, 3, 4], [[2, 1, 3, 4]], "ok", 2),
        ([2, 1, 3, 5], [1, 2, 3, 4], [[2, 1, 3, 4]], "mismatch", 0),
        ([121.0, 5, 7], [120.0, 5, 7], [[121.0, 5, 7]], "ok", 1),
        ([1, 2], [1], [[1, 2]], "not judged", 0),
        ([1, 2, 3], [1], [[1, 2]], "mismatch", 0),
        ([1, 2], [1], [[1]], "mismatch", 0),
    ],
)
def test_verdicts(got, want, shaken, verdict, unjudged):
    spread = Spread(array(want), list(map(array, shaken)), margin=0.25)
    result = compare(array(got), array(want), [spread])
    assert (result.verdict, result.unjudged) == (verdict, unjudged)


def near_ties():
    """softplus(x) is softplus(-x) + x, and so only rounding tells the two columns apart."""
    return {
        "vars": [var("x", [200, 1])],
        "ops": [
            step("softplus", {"X": "x"}, {"Out": "up"}),
            step("scale", {"X": "x"}, {"Out": "minus"}, scale=-1),
            step("softplus", {"X": "minus"}, {"Out": "down"}),
            step("elementwise_add", {"X": "down", "Y": "x"}, {"Out": "same"}),
            step("concat", {"X": ["up", "same"]}, {"Out": "pair"}, axis=1),
            step("arg_max", {"X": "pair"}, {"Out": "y"}, axis=1),
        ],
    }


def test_near_ties_are_settled_op_by_op():
    (row,) = paddleops.validate(near_ties()).rows
    assert (row.verdict, row.unjudged) == ("ok", 0)
    assert "op by op" in row.detail


def test_near_ties_are_set_aside_where_the_ops_cannot_be_followed():
    (row,) = paddleops.validate(near_ties(), as_foreign(paddleops.convert(near_ties()))).rows
    assert row.ok
    assert row.unjudged > 0


def test_near_ties_do_not_excuse_a_fault():
    changed = near_ties()
    changed["ops"][-1]["type"] = "arg_min"
    report = paddleops.validate(near_ties(), paddleops.convert(changed))
    assert not report.ok
    assert report.culprit.type == "arg_max"


def noisy(scale):
    return {
        "vars": [var("x", [4, 8])],
        "ops": [
            step("gaussian_random", {}, {"Out": "noise"}, shape=[4, 8]),
            step("elementwise_add", {"X": "x", "Y": "noise"}, {"Out": "sum"}),
            step("scale", {"X": "sum"}, {"Out": "y"}, scale=scale),
        ],
    }


def test_what_follows_a_random_op_is_judged_on_the_models_own_draws():
    (row,) = paddleops.validate(noisy(2)).rows
    assert row.verdict == "ok"
    assert "all 3 tensors agree" in row.detail
    report = paddleops.validate(noisy(2), paddleops.convert(noisy(3)))
    assert (report.ok, report.culprit.type) == (False, "scale")


def test_draws_of_another_distribution_are_caught():
    def program(std):
        draw = step("gaussian_random", {}, {"Out": "noise"}, shape=[40, 50], std=std)
        add = step("elementwise_add", {"X": "x", "Y": "noise"}, {"Out": "y"})
        return {"vars": [var("x", [40, 50])], "ops": [draw, add]}

    assert paddleops.validate(program(1.0)).ok
    report = paddleops.validate(program(1.0), paddleops.convert(program(3.0)))
    assert (report.ok, report.culprit.type) == (False, "gaussian_random")


def test_an_output_that_cannot_be_judged_does_not_pass(tmp_path):
    onnx.save(as_foreign(paddleops.convert(noisy(3))), tmp_path / "model.onnx")
    command = ["validate", str(saved(noisy(2), tmp_path)), str(tmp_path / "model.onnx")]
    result = CliRunner().invoke(main, command)
    assert result.exit_code == 1
    assert "NOT JUDGED: y" in result.output


def test_a_fault_is_caught_behind_a_choice_that_it_does_not_change():
    def program(scale):
        ops = [
            step("scale", {"X": "x"}, {"Out": "h"}, scale=scale),
            step("arg_max", {"X": "h"}, {"Out": "y"}, axis=1),
        ]
        return {"vars": [var("x", [-1, 8])], "ops": ops}

    report = paddleops.validate(program(2), paddleops.convert(program(3)))
    assert (report.ok, report.culprit.type) == (False, "scale")


def test_a_fault_is_caught_behind_a_constant_output():
    def program(scale):
        ops = [
            step("scale", {"X": "x"}, {"Out": "h"}, scale=scale, bias=-100),
            step("relu", {"X": "h"}, {"Out": "y"}),
        ]
        return {"vars": [var("x", [-1, 8])], "ops": ops}

    assert paddleops.validate(program(1)).ok
    assert not paddleops.validate(program(1), paddleops.convert(program(2))).ok


def as_foreign(model):
    """The model with another producer, and other names for all its tensors."""
    model = onnx.compose.add_prefix(model, "their_")
    model.producer_name = "another converter"
    del model.metadata_props[:]
    return model


def test_another_converters_names_and_integers_are_taken():
    def program(dtype, axis=1):
        ops = [step("arg_max", {"X": "x"}, {"Out": "y"}, axis=axis, dtype=dtype)]
        return {"vars": [var("x", [-1, 5, 5])], "ops": ops}

    report = paddleops.validate(program("int64"), as_foreign(paddleops.convert(program("int32"))))
    assert report.ok
    assert "output their_y was taken for y" in report.notes[1]
    assert "y is int32 in the model, and int64 in Paddle" in report.notes[2]
    assert not paddleops.validate(program("int64"), paddleops.convert(program("int32"))).ok
    wrong = as_foreign(paddleops.convert(program("int32", axis=2)))
    assert not paddleops.validate(program("int64"), wrong).ok


def test_another_converters_file_may_lack_offsets_and_fix_sizes():
    def program(rows, **lod):
        return {
            "vars": [var("x", [rows, 3], **lod)],
            "ops": [step("sin", {"X": "x"}, {"Out": "y"})],
        }

    model = as_foreign(paddleops.convert(program(7)))
    report = paddleops.validate(program(-1, lod_level=1), model)
    assert [(row.name, row.verdict) for row in report.rows] == [("y", "ok")]
    assert "the model gives no offsets, so y.lod0 was not compared" in report.notes
    assert "the model fixes the shape of x, to [7, 3]" in report.notes


def test_expected_outputs_outrank_the_reference():
    feeds = {"x": floats(1, 2, 4, 4)}
    (y,) = paddleops.run_reference(convolution(), feeds).values()
    assert paddleops.validate(convolution(), feeds=feeds, expect={"y": y}).ok
    report = paddleops.validate(convolution(), feeds=feeds, expect={"arr_0": y * 1.01})
    assert not report.ok
    assert "the reference differs from the expected y too" in report.notes[0]


@pytest.mark.parametrize(
    ("feeds", "message"), [(None, "give --feed"), ({"x": floats(1, 2, 4, 4)}, "no output 'z'")]
)
def test_expected_outputs_that_cannot_be_used_are_refused(feeds, message):
    with pytest.raises(paddleops.Error, match=message):
        paddleops.validate(convolution(), feeds=feeds, expect={"z": floats(1)})


def test_an_exposed_copy_that_fails_is_no_fault_of_the_model(monkeypatch):
    sound = intermediates._expose

    def exposed(model, node_count, wanted):
        return onnx.ModelProto() if node_count > 2 else sound(model, node_count, wanted)

    monkeypatch.setattr(intermediates, "_expose", exposed)
    assert paddleops.validate(near_ties()).ok
