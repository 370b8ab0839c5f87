"""Users' own ops: lowerings, NumPy functions as custom ops, and ops that are kept."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from click.testing import CliRunner

import paddleops
from paddleops import cli
from support.programs import CORPUS, ROOT, recorded_feeds, saved, step, var

pytest.importorskip("onnxruntime_extensions")

X = np.array([[-3, 0.5], [1, 4]], np.float32)
EXAMPLE = re.search(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)[1]
ONLY_NUMPY = EXAMPLE.partition("@lowers")[0]


@pytest.fixture
def plugin(tmp_path):
    def write(text, folder="."):
        path = tmp_path / folder / "my_ops.py"
        path.parent.mkdir(exist_ok=True)
        imports = (
            "import numpy as np\nfrom collections.abc import Sequence\n"
            "from paddleops.plugin import *\n"
        )
        path.write_text(imports + text)
        return [path]

    return write


def clipping(*more_vars, **attrs):
    ops = [
        step("soft_clip", {"X": ["x"]}, {"Out": ["c"]}, **attrs),
        step("scale", {"X": ["c"]}, {"Out": ["y"]}, scale=10),
    ]
    return {"vars": [var("x", [-1, 2]), *more_vars], "ops": ops, "feed": ["x"]}


@pytest.mark.parametrize(("text", "is_standard"), [(EXAMPLE, True), (ONLY_NUMPY, False)])
def test_the_example_converts_validates_and_runs(text, is_standard, plugin, tmp_path):
    (path,), model = plugin(text), tmp_path / "model.onnx"
    source = saved(clipping(limit=2.0), tmp_path)
    np.savez(tmp_path / "in.npz", x=X)
    for command in (
        ["convert", source, model, "--validate"],
        ["validate", source, model],
        ["inspect", source],
        ["run", model, tmp_path / "in.npz", tmp_path / "out.npz"],
    ):
        result = CliRunner().invoke(cli.main, [*map(str, command), "--plugin", str(path)])
        assert result.exit_code == 0, result.output
        assert "unsupported" not in result.output
    np.testing.assert_allclose(np.load(tmp_path / "out.npz")["y"], 20 * np.tanh(X / 2), 1e-5)
    onnx.checker.check_model(model, full_check=True)
    assert (len(onnx.load(model).opset_import) == 1) == is_standard


def test_validate_catches_a_wrong_lowering(plugin):
    assert not paddleops.validate(clipping(), plugins=plugin(EXAMPLE.replace("op.Tanh", "op.Sin")))


@pytest.mark.parametrize("model", ["ops-2x-linear-3d", "ops-3x-linear-3d"])
def test_a_plugin_replaces_an_op_of_either_dialect(model, plugin):
    plugins = plugin(
        "@computes('add')\n@computes('elementwise_add')\ndef add(x, y, *, axis=-1): return x - y\n"
    )
    with np.load(CORPUS / model / "run0.npz") as run:
        feeds = recorded_feeds(run)
        paddles = run["out:0"]
    converted = paddleops.convert(CORPUS / model, plugins=plugins)
    (got,) = paddleops.Session(converted, plugins=plugins).run(feeds).values()
    (want,) = paddleops.run_reference(CORPUS / model, feeds, plugins=plugins).values()
    np.testing.assert_allclose(got, want, atol=1e-5)
    assert not np.allclose(got, paddles, atol=1e-3)


@pytest.mark.parametrize("options", [{"opset": 11}, {"opset": 21, "fp16": True}])
def test_a_python_op_runs_inside_a_loop_at_any_opset(options, plugin):
    source = CORPUS / "control-static_rnn-two-memories"
    plugins = plugin(
        "@computes('elementwise_mul', like='x')\n"
        "def f(x, y, *, axis, x_data_format, y_data_format): return x + y\n"
    )
    model = paddleops.convert(source, plugins=plugins, **options)
    assert any("my_ops" in opset.domain for opset in model.opset_import)
    assert paddleops.validate(source, model, plugins=plugins).ok


def test_lists_optional_operands_several_results_and_lod(plugin):
    plugins = plugin(
        "@computes('total', outputs='Out Mask', keeps_lod='x')\n"
        "def total(x: Sequence[Array], bias=None, *, steps: Sequence[int]):\n"
        "    return sum(x) + sum(steps), x[0] > 0\n"
    )
    program = {
        "vars": [var("x", [-1, 2], lod_level=1), var("y", [-1, 2]), var("m", [-1, 2], "bool")],
        "ops": [step("total", {"X": ["x", "x"]}, {"Mask": "m", "Out": "y"}, steps=[1234567, 1])],
        "feed": ["x"],
    }
    session = paddleops.Session(paddleops.convert(program, plugins=plugins), plugins=plugins)
    results = session.run({"x": [X[:1], X[1:]]})
    np.testing.assert_array_equal(results["y"], (2 * X + 1234568)[:, None])
    np.testing.assert_array_equal(results["m"], X > 0)
    assert paddleops.validate(program, plugins=plugins)


def test_plugins_do_not_leak_between_calls_or_threads(plugin):
    def use(factor):
        text = f"@computes('soft_clip', like='x')\ndef f(x): return x * {factor}\n"
        plugins, program = plugin(text, str(factor)), clipping()
        # Each rank registers another op while the other threads' sessions are running.
        x = np.ones([2] * (1 + factor % 3), np.float32)
        program["vars"] = [var("x", list(x.shape))]
        session = paddleops.Session(paddleops.convert(program, plugins=plugins), plugins=plugins)
        return {session.run({"x": x})["y"].flat[0] for _ in range(50)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(use, range(8))) == [{10 * factor} for factor in range(8)]
    with pytest.raises(paddleops.Error, match=r"(?s)unsupported.*soft_clip.*--plugin"):
        paddleops.convert(clipping())


def test_a_model_never_brings_its_plugin_in(plugin, tmp_path, monkeypatch):
    marker = tmp_path / "loaded"
    model = paddleops.convert(
        clipping(), plugins=plugin(f"{ONLY_NUMPY}\nopen({str(marker)!r}, 'w').close()")
    )
    marker.unlink()
    monkeypatch.chdir(tmp_path)
    for attempt in (
        lambda: paddleops.Session(model),
        lambda: paddleops.validate(clipping(), model),
    ):
        with pytest.raises(paddleops.Error, match=r"soft_clip.*--plugin"):
            attempt()
    assert not marker.exists()


@pytest.mark.parametrize("body", ["1 / 0", "x[:1]", "x.astype(int)", "None", "exit()"])
def test_a_failing_function_is_an_ordinary_error(body, plugin):
    text = f"@computes('soft_clip', like='x')\ndef f(x): return {body} if len(x) > 1 else x\n"
    plugins = plugin(text)
    session = paddleops.Session(paddleops.convert(clipping(), plugins=plugins), plugins=plugins)
    with pytest.raises(paddleops.Error, match="soft_clip failed"):
        session.run({"x": X})
    np.testing.assert_array_equal(session.run({"x": X[:1]})["y"], 10 * X[:1])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("import absent", {}, r"my_ops.py: line 4: ModuleNotFoundError"),
        ("def f(:", {}, "SyntaxError"),
        ("raise SystemExit(3)", {}, "SystemExit"),
        ("", {}, "registers no op"),
        (EXAMPLE + ONLY_NUMPY, {}, "registered twice"),
        ("@computes('soft_clip', like='z')\ndef f(x): pass", {}, "like='z'"),
        ("@computes('soft_clip')\ndef f(*x): pass", {}, "name each operand"),
        ("@computes('soft_clip')\ndef f(x, *, limit): pass", {}, "'c' is not declared"),
        ("@lowers('soft_clip')\ndef f(x): return x", {}, "'limit' = 2 is not supported"),
        (ONLY_NUMPY, {"portable": True}, "--portable needs a lowering"),
    ],
)
def test_bad_plugins_are_refused(text, options, message, plugin):
    with pytest.raises(paddleops.Error, match=message):
        paddleops.convert(clipping(limit=2), plugins=plugin(text), **options)


def kept_node(model):
    onnx.checker.check_model(model, full_check=True)
    (node,) = (node for node in model.graph.node if node.domain == "Paddle")
    return node, {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}


def test_a_kept_op_has_its_attributes_and_declared_type():
    program = clipping(var("c", [-1, 7], "float64"), limit=2.5, axes=[], on=True, op_role=0)
    model = paddleops.convert(program, keep_ops=["soft_clip"])
    node, attributes = kept_node(model)
    assert (node.op_type, node.input) == ("soft_clip", ["x"])
    assert attributes == {"limit": 2.5, "axes": [], "on": 1}
    output = model.graph.output[0].type.tensor_type
    assert (output.elem_type, output.shape.dim[1].dim_value) == (onnx.TensorProto.DOUBLE, 7)


def test_a_kept_op_cannot_pass_for_a_standard_one():
    with pytest.raises(paddleops.Error, match="cannot be called Relu"):
        paddleops.convert(clipping(var("c", [-1, 2])), keep_ops=["soft_clip=Relu"])


def test_paddle2onnx_custom_ops_are_kept_ops(tmp_path):
    folder = shutil.copytree(CORPUS / "ops-3x-linear-3d", tmp_path / "source")
    flags = ["-m", folder, "-s", tmp_path / "m.onnx", "--custom_ops", json.dumps({"matmul": "Mm"})]
    assert CliRunner().invoke(cli.convert, list(map(str, flags))).exit_code == 0
    from_python = paddleops.export(folder, custom_op_info={"matmul": "Mm"})
    for model in (onnx.load(tmp_path / "m.onnx"), onnx.load_from_string(from_python)):
        node, attributes = kept_node(model)
        assert (node.op_type, len(node.input)) == ("Mm", 2)
        assert attributes == {"transpose_x": 0, "transpose_y": 0}
    with pytest.raises(paddleops.Error, match="custom ops are given as"):
        paddleops.export(folder, custom_op_info="matmul")
