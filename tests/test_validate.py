"""`validate` finds inputs by itself, catches wrong models, and passes right ones."""

import numpy as np
import pytest

import paddleops
from harness import array, floats
from paddleops.converter.loading import load
from paddleops.converter.validation.comparison import compare
from paddleops.converter.validation.search import find_samples
from paddleops.converter.validation.usage import Usage
from programs import convolution, pooling, step, var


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

    monkeypatch.setattr(sequence_pooling, "_padded", lambda pooled, *_: pooled + 1)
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
    program["vars"][0]["shape"] = [-1, 2, 1, -1]
    program["ops"][0]["attrs"] = {}
    with pytest.raises(paddleops.Error, match=r"(?s)--feed.*op 0 \(conv2d\)"):
        made_up_inputs(program)


def test_an_empty_check_says_so():
    report = paddleops.validate(convolution(), feeds={"x": np.zeros((1, 2, 4, 4))})
    assert report.ok
    assert "y is nearly constant" in report.notes[0]
    report = paddleops.validate(convolution(), feeds={"x": np.zeros((0, 2, 4, 4))})
    assert "nothing was detected" in report.notes[0]


@pytest.mark.parametrize(
    ("got", "want", "shaken", "verdict"),
    [
        ([1.00001, np.nan, np.inf], [1.0, np.nan, np.inf], [], "ok"),
        ([1.001], [1.0], [], "mismatch"),
        ([1.001], [1.0], [[1.0005]], "ok"),
        ([1.1], [1.0], [[1.0005]], "mismatch"),
        ([np.nan], [1.0], [[1.0]], "mismatch"),
        ([-np.inf], [np.inf], [[np.inf]], "mismatch"),
        ([0.51, 900.0], [0.5, 900.0], [], "mismatch"),
        ([2**60 + 1], [2**60], [], "mismatch"),
        ([1], [1.0], [], "mismatch"),
        ([2, 1, 3], [1, 2, 3], [[2, 1, 3]], "not judged"),
        ([0] * 9, [1] * 9, [[2] + [1] * 8], "mismatch"),
        ([1, 2], [1], [[1, 2]], "not judged"),
        ([1, 2], [1], [[1]], "mismatch"),
    ],
)
def test_verdicts(got, want, shaken, verdict):
    assert compare(array(got), array(want), lambda: list(map(array, shaken))).verdict == verdict
