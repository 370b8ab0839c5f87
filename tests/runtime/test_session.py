"""`paddleops.Session`, and the choice of provider."""

import numpy as np
import onnxruntime
import pytest

import paddleops
from paddleops.converter.runtime import providers
from support.harness import floats
from support.programs import convolution, pooling

HAS_CUDA = providers.CUDA in onnxruntime.get_available_providers()


def as_lists(nested):
    return [as_lists(item) for item in nested] if isinstance(nested, list) else nested.tolist()


@pytest.mark.parametrize("custom_ops", [False, True])
@pytest.mark.parametrize(
    "feeds",
    [
        {"x": [[2, 2], [], [5]]},
        {"x": ([[2.0], [2.0]], np.zeros((0, 1)), np.array([5], np.int32))},
        {"x": np.array([[2.0], [2.0], [5.0]]), "x.lod0": [0, 2, 2, 3]},
    ],
)
def test_ragged_lists_go_in_and_come_out(feeds, custom_ops):
    results = paddleops.Session(paddleops.convert(pooling()), custom_ops=custom_ops).run(feeds)
    assert list(results) == ["weights", "total"]
    assert as_lists(results["weights"]) == [[[0.5], [0.5]], [], [[1.0]]]
    assert results["total"].tolist() == [[4], [0], [5]]


def test_two_levels_nest():
    results = paddleops.Session(paddleops.convert(pooling(2))).run({"x": [[[1, 1], [3]], [], [[]]]})
    assert as_lists(results["weights"]) == [[[[0.5], [0.5]], [[1.0]]], [], [[]]]
    assert as_lists(results["total"]) == [[[2], [3]], [], [[0]]]


def test_an_empty_batch():
    results = paddleops.Session(paddleops.convert(pooling())).run({"x": []})
    assert (results["weights"], results["total"].shape) == ([], (0, 1))


def test_a_ragged_input_whose_offsets_the_model_does_not_need():
    program = convolution()
    program["vars"][0]["lod_level"] = 1
    clips = [floats(2, 2, 3, 3), floats(1, 2, 3, 3)]
    assert paddleops.Session(paddleops.convert(program)).run({"x": clips})["y"].shape == (
        3,
        2,
        3,
        3,
    )


@pytest.mark.parametrize(
    ("feeds", "message"),
    [
        ({}, r"the input 'x', float32\[x_dim0, 1\], is missing"),
        ({"xx": [[1]]}, "no input 'xx'. Did you mean 'x'"),
        ({"x": [1, 2]}, "the input 'x': it must be a list of sequences"),
        ({"x": [["a"]]}, "it must hold float32 numbers"),
        ({"x": [[[1, 2]], [[3]]]}, "its rows differ in shape"),
        ({"x": [[[1, 2]]]}, r"it has the shape \[1, 2\]"),
        ({"x": floats(2, 1)}, "'x.lod0', which has 'x''s offsets, is missing"),
        ({"x": floats(2, 1), "x.lod0": [0, 3]}, "offsets must start at 0.*end at 2"),
        ({"x": floats(2, 1), "x.lod0": [0, 0.5, 2]}, "0.5 is not one"),
    ],
)
def test_bad_inputs_are_named(feeds, message):
    with pytest.raises(paddleops.Error, match=message):
        paddleops.Session(paddleops.convert(pooling())).run(feeds)


ROWS = floats(3, 2, 3, 3)


@pytest.mark.parametrize(
    ("levels", "feeds", "message"),
    [
        (1, {"x": ROWS, "x.lod0": [0, 3], "x.lod1": [0, 1, 3]}, "no input 'x.lod1'.*1 LoD level"),
        (1, {"x": [ROWS], "x.lod1": [0, 1, 3]}, "no input 'x.lod1'"),
        (1, {"x": ROWS, "x.lod00": [0, 3]}, "its offsets are 'x.lod0'"),
        (1, {"x": ROWS, "x.lod0": [0, 4]}, "'x.lod0': offsets must.*end at 3"),
        (2, {"x": ROWS, "x.lod0": [0, 2], "x.lod1": [0, 3]}, "'x.lod0': offsets must.*end at 1"),
        (2, {"x": ROWS, "x.lod0": [0, 1]}, "'x.lod1'.* is missing"),
        (2, {"x": [[ROWS]], "x.lod0": [0, 0, 1]}, "the input 'x': it has the shape"),
        (0, [ROWS], "the inputs must be a dict"),
    ],
)
def test_nothing_that_is_fed_is_dropped(levels, feeds, message):
    """This program reads no offsets, so only the check of the inputs can find these."""
    program = convolution()
    program["vars"][0]["lod_level"] = levels
    with pytest.raises(paddleops.Error, match=message):
        paddleops.Session(paddleops.convert(program)).run(feeds)
    with pytest.raises(paddleops.Error, match=message):
        paddleops.run_reference(program, feeds)
    with pytest.raises(paddleops.Error, match=message):
        paddleops.validate(program, feeds=feeds)


def test_a_file_that_is_no_model(tmp_path):
    with pytest.raises(paddleops.Error, match="no such ONNX file"):
        paddleops.Session(tmp_path / "model.onnx")
    (tmp_path / "model.onnx").write_text("text")
    with pytest.raises(paddleops.Error, match="cannot load it"):
        paddleops.Session(tmp_path / "model.onnx")


@pytest.mark.skipif(HAS_CUDA, reason="needs an onnxruntime without CUDA")
def test_a_missing_provider_says_how_to_get_it():
    with pytest.raises(paddleops.Error, match=r"(?s)no CUDAExecutionProvider.*onnxruntime-gpu"):
        paddleops.Session(paddleops.convert(pooling()), "cuda")
    with pytest.raises(paddleops.Error, match="Did you mean 'cuda'"):
        paddleops.validate(pooling(), provider="cudaa")


@pytest.mark.skipif(HAS_CUDA, reason="needs an onnxruntime without CUDA")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_does_not_start_is_no_quiet_fall_back(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [providers.CUDA])
    with pytest.raises(paddleops.Error, match="did not start"):
        paddleops.Session(paddleops.convert(pooling()), "cuda")


@pytest.mark.skipif(not HAS_CUDA, reason="needs a GPU and onnxruntime-gpu")
@pytest.mark.parametrize("program", [convolution(), pooling()])
def test_validation_on_cuda(program):
    assert paddleops.validate(program, provider="cuda").ok


@pytest.mark.skipif(not HAS_CUDA, reason="needs a GPU and onnxruntime-gpu")
def test_bad_offsets_raise_on_cuda():
    model = paddleops.convert(pooling()).SerializeToString()
    bare = onnxruntime.InferenceSession(model, providers=[providers.CUDA])
    with pytest.raises(Exception, match=r"x\.lod0: offsets"):
        bare.run(None, {"x": floats(3, 1), "x.lod0": np.array([0, 2])})
