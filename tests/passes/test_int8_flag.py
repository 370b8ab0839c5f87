"""`--int8` and `--calibrate`."""

import io
import json
import re

import numpy as np
import onnx
import pytest
from click.testing import CliRunner
from onnx import numpy_helper

import paddleops
from paddleops import cli
from support.harness import floats, run, session
from support.quantised import Net, optimised

WIDTH = 64
RUNS = [{"x": floats(2, WIDTH, 16, 16, seed=seed)} for seed in range(3)]
UNSEEN = {"x": floats(3, WIDTH, 12, 20, seed=9)}
ROWS = {"x": floats(5, 128)}


def conv(net, x, kernel=3, groups=1, gains=1):
    depth = WIDTH // groups
    weights = net.random(WIDTH, depth, kernel, kernel) * 2 / (kernel * depth**0.5)
    weights *= np.reshape(gains, (-1, 1, 1, 1))
    y = net.conv(x, net.weight(weights), paddings=[kernel // 2] * 2, groups=groups)
    return net.bias(y, net.random(WIDTH) / 4 * gains)


def residual_net():
    net = Net([-1, WIDTH, -1, -1])
    x = net.add("relu", {"X": conv(net, "x")})
    x = net.add("pool2d", {"X": x}, pooling_type="max", ksize=[2, 2], strides=[2, 2])
    y = conv(net, net.add("relu6", {"X": conv(net, x)}), 1)
    conv(net, net.add("relu", {"X": net.add("elementwise_add", {"X": x, "Y": y})}))
    return net


def hard_swish_net():
    """As in PP-OCRv4, a scale and a shift stand between each HardSwish and a padded Conv."""
    net, x = Net([-1, WIDTH, -1, -1]), "x"
    for groups in (1, WIDTH):
        x = net.add("hard_swish", {"X": conv(net, x, groups=groups)})
        x = net.add("scale", {"X": x}, scale=1.7, bias=0.31)
    conv(net, x)
    return net


def dense_net(width=128, lod_level=0):
    net, x = Net([-1, width], lod_level), "x"
    for _ in range(2):
        x = net.linear(x, net.weight(net.random(width, width) / width**0.5))
        x = net.add("tanh", {"X": net.bias(x, net.random(width))})
    if lod_level:
        net.add("sequence_pool", {"X": x}, pooltype="SUM")
    return net


def error_of(net, runner, feeds):
    got, want = run(runner, feeds)[net.output], net.reference(feeds)
    return np.linalg.norm(got - want) / np.linalg.norm(want)


@pytest.mark.parametrize("opset", [13, 18, 21])
def test_a_residual_net_is_integer_throughout(opset, tmp_path):
    net = residual_net()
    model = net.convert(int8=True, calibrate=RUNS, opset=opset)
    onnx.checker.check_model(model, full_check=True)
    assert model.ByteSize() < 0.3 * net.convert().ByteSize()
    runner, kernels = optimised(model, tmp_path)
    assert (kernels["QLinearConv"], kernels["QLinearAdd"]) == (4, 1)
    assert (kernels["QuantizeLinear"], kernels["DequantizeLinear"]) == (1, 1)
    assert error_of(net, runner, UNSEEN) < 0.05


def test_hard_swish_is_integer(tmp_path):
    net = hard_swish_net()
    runner, kernels = optimised(net.convert(int8=True, calibrate=RUNS), tmp_path)
    assert (kernels["QLinearConv"], kernels["QLinearMul"], kernels["QuantizeLinear"]) == (3, 2, 1)
    assert error_of(net, runner, UNSEEN) < 0.05


def test_matrix_products_need_no_data(tmp_path, caplog):
    net = dense_net()
    runner, kernels = optimised(net.convert(int8=True), tmp_path)
    assert kernels["DynamicQuantizeMatMul"] == 2
    assert error_of(net, runner, ROWS) < 0.02
    assert run(runner, {"x": ROWS["x"][:0]})[net.output].shape == (0, 128)
    assert "on made-up inputs" in caplog.text


def test_a_sensitive_layer_stays_float(tmp_path):
    net = Net([-1, WIDTH, -1, -1])
    # One scale cannot serve channels that differ so much, and the next layer needs them all.
    gains = np.float32([300, *[1] * (WIDTH - 1)])
    x = conv(net, conv(net, "x", gains=gains), 1, groups=WIDTH, gains=1 / gains)
    conv(net, net.add("relu", {"X": conv(net, x)}))
    runner, kernels = optimised(net.convert(int8=True, calibrate=RUNS), tmp_path)
    assert (kernels["Conv"], kernels["QLinearConv"]) == (2, 2)
    assert error_of(net, runner, UNSEEN) < 0.05


def test_a_layer_that_would_be_slower_stays_float(tmp_path):
    net = Net([-1, WIDTH, -1, -1])
    x = net.add("tanh", {"X": conv(net, "x")})
    conv(net, x, groups=WIDTH)
    _, kernels = optimised(net.convert(int8=True, calibrate=RUNS), tmp_path)
    assert (kernels["QLinearConv"], kernels["Conv"]) == (1, 1)


def test_a_class_is_judged_by_its_scores():
    net = dense_net()
    net.add("arg_max", {"X": net.output}, axis=1)
    model = net.convert(int8=True)
    assert "MatMulInteger" in {node.op_type for node in model.graph.node}
    assert net.validate(model).ok


def test_ragged_calibration_inputs():
    net, feeds = dense_net(lod_level=1), {**ROWS, "x.lod0": np.array([0, 2, 5])}
    assert error_of(net, session(net.convert(int8=True, calibrate=feeds)), feeds) < 0.02
    with pytest.raises(paddleops.Error, match=r"calibrate: .*'x.lod0'.* is missing"):
        net.convert(int8=True, calibrate=ROWS)
    with pytest.raises(paddleops.Error, match=r"'x.lod0': offsets must start at 0"):
        net.convert(int8=True, calibrate={**ROWS, "x.lod0": np.array([0, 9])})


@pytest.mark.parametrize("make", [residual_net, hard_swish_net, dense_net])
def test_a_portable_file_is_symmetric_qdq(make):
    net = make()
    calibration, feeds = (ROWS, ROWS) if make is dense_net else (RUNS, UNSEEN)
    model = net.convert(int8=True, calibrate=calibration, portable=True)
    stored = {x.name: numpy_helper.to_array(x) for x in model.graph.initializer}
    zeros = [stored[n.input[2]] for n in model.graph.node if n.op_type == "DequantizeLinear"]
    assert zeros and all(zero.dtype == np.int8 and not zero.any() for zero in zeros)
    assert not {node.op_type for node in model.graph.node} & {"MatMulInteger", "QLinearConv"}
    assert error_of(net, session(model), feeds) < 0.08
    assert net.validate(model).ok


@pytest.mark.parametrize("make", [residual_net, hard_swish_net])
def test_a_portable_file_in_openvino(make):
    openvino = pytest.importorskip("openvino")
    net, core = make(), openvino.Core()
    model = net.convert(int8=True, calibrate=RUNS, portable=True)
    compiled = core.compile_model(core.read_model(model.SerializeToString()), "CPU")
    got, want = compiled(UNSEEN)[0], net.reference(UNSEEN)
    assert np.linalg.norm(got - want) < 0.08 * np.linalg.norm(want)


def recurrent_net():
    """Nearly all its work is in a GRU."""
    net = Net([-1, 128], lod_level=1)
    gates = net.linear("x", net.weight(net.random(128, 3 * 1024) / 12))
    net.add("gru", {"Input": gates, "Weight": net.weight(net.random(1024, 3072) / 32)}, "Hidden")
    return net


def quantised_net():
    net = Net([-1, 128])
    net.linear(net.quantise("x", 1), net.quantised_weight(net.random(128, 128), axis=1))
    return net


@pytest.mark.parametrize(
    ("make", "keywords", "message"),
    [
        (residual_net, {}, "would gain nothing: without data.*--calibrate"),
        (lambda: dense_net(8), {}, "would gain nothing"),
        (lambda: dense_net(8), {"calibrate": {"x": floats(4, 8)}}, "nothing.*without --int8"),
        (recurrent_net, {}, "would gain nothing"),
        (quantised_net, {}, "quantised already"),
        (dense_net, {"fp16": True}, "either --int8 or --fp16"),
        (dense_net, {"opset": 12}, "needs --opset 13"),
        (dense_net, {"portable": True}, "for this target.*--calibrate"),
        (dense_net, {"target": "cuda"}, "slower than float on the target cuda"),
        (dense_net, {"int8": False, "calibrate": ROWS}, "--calibrate gives inputs for --int8"),
    ],
)
def test_refusals(make, keywords, message):
    with pytest.raises(paddleops.Error, match=message):
        make().convert(**{"int8": True, **keywords})


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": ROWS["x"]}, "no input 'X'. Did you mean 'x'"),
        ({}, "'x'.* is missing"),
        ({"x": floats(5, 7)}, r"'x': it has the shape \[5, 7\]"),
        ({"x": ROWS["x"][:0]}, "'x' is empty"),
        ({"x": ROWS["x"].astype(str)}, "the input 'x'"),
        ({"x": ROWS["x"].astype(np.complex64) + 1j}, "the input 'x'"),
        ({"x": np.uint8(ROWS["x"] > 0)}, "'x' is uint8.*float32"),
        ({"x": ROWS["x"] * np.nan}, "'x' has NaN"),
    ],
)
def test_a_bad_file_is_refused_by_name(arrays, message, tmp_path):
    np.savez(tmp_path / "a.npz", **ROWS)
    np.savez(tmp_path / "b.npz", **arrays)
    with pytest.raises(paddleops.Error, match=rf"b\.npz: .*{message}"):
        dense_net().convert(int8=True, calibrate=tmp_path)


def test_no_calibration_inputs_at_all(tmp_path):
    given = {tmp_path / "absent": "no such file", tmp_path: "has no .npz file", (): "no inputs"}
    for calibrate, message in given.items():
        with pytest.raises(paddleops.Error, match=message):
            dense_net().convert(int8=True, calibrate=calibrate)


def test_blank_calibration_inputs_are_refused():
    with pytest.raises(paddleops.Error, match="all one number"):
        residual_net().convert(int8=True, calibrate={"x": RUNS[0]["x"] * 0})


def test_the_command_reports_size_and_error(tmp_path):
    net = residual_net()
    (tmp_path / "program.json").write_text(json.dumps(net.program))
    np.savez(tmp_path / "params.npz", **net.params)
    np.savez(tmp_path / "inputs.npz", **RUNS[0])
    paths = [str(tmp_path / name) for name in ("program.json", "model.onnx")]
    flags = ["--params", tmp_path / "params.npz", "--calibrate", tmp_path / "inputs.npz"]
    result = CliRunner().invoke(cli.convert, [*paths, *flags, "--int8", "--validate"])
    assert result.exit_code == 0, result.output
    assert re.match(r"Quantised 4 of 4 layers: 0.46 MB .* 0.1\d MB .* \d\.\d%", result.stdout)
    assert not result.stderr


def test_a_terminal_shows_progress(monkeypatch):
    terminal = io.StringIO()
    monkeypatch.setattr(terminal, "isatty", lambda: True)
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    dense_net().convert(int8=True)
    assert "Finding sensitive layers" in terminal.getvalue()


@pytest.mark.parametrize("make", [residual_net, hard_swish_net, dense_net])
def test_validate_fails_a_model_with_any_layer_broken(make):
    net = make()
    # Made-up inputs are of another range than these.
    runs = None if make is dense_net else [{"x": feeds["x"] * 50 + 100} for feeds in RUNS]
    model = net.convert(int8=True, calibrate=runs)
    assert net.validate(model).ok
    layers = [x for x in model.graph.initializer if x.data_type == x.INT8 and len(x.dims) > 1]
    assert layers
    for weights in layers:
        sound = numpy_helper.to_array(weights)
        weights.CopyFrom(numpy_helper.from_array(sound // 2, weights.name))
        assert not net.validate(model).ok, weights.name
        weights.CopyFrom(numpy_helper.from_array(sound, weights.name))


def test_validate_fails_a_model_that_was_calibrated_on_other_inputs():
    net = residual_net()
    model = net.convert(int8=True, calibrate=RUNS)
    assert net.validate(model, UNSEEN).ok
    assert not net.validate(model, {"x": UNSEEN["x"] * 10}).ok
