"""The sizes of made-up inputs: found, given with `input_shapes`, or too large."""

import pytest

import paddleops
from support.harness import floats
from support.programs import convolution, step, var


def test_a_reflected_padding_gets_an_input_that_is_long_enough():
    ops = [
        step("unsqueeze2", {"X": "x"}, {"Out": "image"}, axes=[0, 1]),
        step("pad2d", {"X": "image"}, {"Out": "y"}, paddings=[3, 3, 0, 0], mode="reflect"),
    ]
    assert paddleops.validate({"vars": [var("x", [-1, 8])], "ops": ops}).ok


def test_the_states_of_an_rnn_follow_the_batch():
    shapes = {"w": [20, 4], "r": [20, 5], "b": [20], "d": [20]}
    weights = [var(name, shape, value=floats(*shape)) for name, shape in shapes.items()]
    ops = [
        step("transpose2", {"X": "x"}, {"Out": "steps"}, axis=[1, 0, 2]),
        step(
            "rnn",
            {"Input": "steps", "PreState": ["h", "c"], "WeightList": list(shapes)},
            {"Out": "y", "State": ["last_h", "last_c"]},
            mode="LSTM",
            input_size=4,
            hidden_size=5,
            is_test=True,
        ),
    ]
    feeds = [var("x", [-1, -1, 4]), var("h", [-1] * 3), var("c", [-1] * 3)]
    report = paddleops.validate({"vars": [*feeds, *weights], "ops": ops, "fetch": "last_h"})
    assert report.ok
    assert report.rows[0].shapes == ((1, 2, 5), (1, 3, 5), (1, 1, 5))


def test_offsets_that_are_fed_beside_boxes_span_them():
    feeds = [var("x", [-1, 2, 8, 8]), var("rois", [-1, 4]), var("starts", [-1], "int64")]
    inputs = {"X": "x", "ROIs": "rois", "RoisLod": "starts"}
    align = step("roi_align", inputs, {"Out": "y"}, pooled_height=2, pooled_width=2)
    assert paddleops.validate({"vars": feeds, "ops": [align]}).ok


def test_given_sizes_are_used_and_the_others_still_vary():
    report = paddleops.validate(convolution(), input_shapes={"x": [-1, 2, 5, 7]})
    assert report.ok
    assert report.rows[0].shapes == ((2, 2, 5, 7), (3, 2, 5, 7), (1, 2, 5, 7))


def declared(*shape):
    program = convolution()
    program["vars"][0]["shape"] = list(shape)
    return program


def test_a_huge_declared_input_is_refused_and_can_be_replaced():
    huge = declared(1, 2, 1_000_000, 1_000_000)
    with pytest.raises(paddleops.Error, match=r"'x'.*too large.*--input-shape"):
        paddleops.validate(huge)
    assert paddleops.validate(huge, input_shapes={"x": [1, 2, 8, 8]}).ok


def test_a_moderate_input_with_huge_results_is_refused():
    program = {
        "vars": [var("x", [1, 3_000_000])],
        "ops": [step("matmul_v2", {"X": "x", "Y": "x"}, {"Out": "y"}, trans_x=True)],
    }
    with pytest.raises(paddleops.Error, match="too large"):
        paddleops.validate(program)


def test_converting_to_a_huge_size_does_not_run_it(caplog):
    paddleops.convert(declared(1, 2, 8, 8), input_shapes={"x": [1, 2, 1_000_000, 1_000_000]})
    assert "it was not checked" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"input_shapes": {"z": [1]}}, "no input 'z'"),
        ({"input_shapes": {"x": [1, 2]}}, "has rank 2"),
        ({"input_shapes": {"x": [1, 3, 8, 8]}}, "the model takes only"),
        ({"input_shapes": {"x": [1, 2, 10**6, 10**6]}}, "too large"),
        ({"input_shapes": {"x": [1, 2, 8, 8]}, "feeds": {}}, "not both"),
    ],
)
def test_sizes_that_cannot_be_used_are_refused(options, message):
    with pytest.raises(paddleops.Error, match=message):
        paddleops.validate(convolution(), paddleops.convert(convolution()), **options)


def test_a_cache_gets_the_sizes_of_the_rows_that_join_it():
    program = {
        "vars": [var("x", [1, 5, -1, 7]), var("cache", [-1, -1, -1, -1])],
        "ops": [
            step("split", {"X": "cache"}, {"Out": ["keys", "values"]}, num=2, axis=3),
            step("concat", {"X": ["keys", "x"]}, {"Out": "y"}, axis=2),
        ],
        "fetch": ["y"],
    }
    assert paddleops.validate(program).ok
