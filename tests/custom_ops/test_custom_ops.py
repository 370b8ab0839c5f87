"""The Python custom ops cannot hurt their host. What could kill it runs in a process of its own."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest

import paddleops
from paddleops.custom_ops import sequence_pooling
from support.harness import MODES, assert_close, floats, run, session
from support.programs import ROOT, pooling

GOOD = {"x": floats(5, 1), "x.lod0": np.array([0, 2, 2, 5])}
PRELUDE = """
import sys
import numpy as np
import onnxruntime as ort
import paddleops
from support.harness import run, session
from support.programs import pooling
model = paddleops.convert(pooling())
feeds = {"x": np.ones((3, 1), "float32"), "x.lod0": np.array([0, 3])}
"""


def model_for(mode, lod_level=1):
    return paddleops.convert(pooling(lod_level), portable=mode == "portable")


def printed_by(script):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
    done = subprocess.run(command, cwd=ROOT / "tests", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("rows", "offsets"),
    [
        *((5, bad) for bad in ([0, 3, 2, 5], [1, 5], [0, 4], [0, 6], [-1, 5], [0, 2**62, 5])),
        *((5, bad) for bad in ([], [0], [5])),
        *((0, bad) for bad in ([], [0, 1], [0, 1, 0])),
    ],
)
def test_bad_offsets_raise_and_the_session_goes_on(mode, rows, offsets):
    runner = session(model_for(mode), mode)
    with pytest.raises(Exception, match=r"x\.lod0: offsets must start at 0"):
        run(runner, {"x": floats(rows, 1), "x.lod0": np.array(offsets, np.int64)})
    assert_close(run(runner, GOOD)["total"], paddleops.run_reference(pooling(), GOOD)["total"])


@pytest.mark.parametrize("mode", MODES)
def test_an_outer_level_must_end_at_the_number_of_sequences(mode):
    feeds = {"x": GOOD["x"], "x.lod0": np.array([0, 5]), "x.lod1": GOOD["x.lod0"]}
    with pytest.raises(Exception, match=r"x\.lod0: offsets"):
        run(session(model_for(mode, lod_level=2), mode), feeds)


def test_the_reference_names_bad_offsets():
    with pytest.raises(paddleops.Error, match=r"'x\.lod0': offsets must .* end at 5"):
        paddleops.run_reference(pooling(), {**GOOD, "x.lod0": [0, 4]})


@pytest.mark.parametrize("rows", [5, 0])
@pytest.mark.parametrize("fault", [MemoryError(), KeyboardInterrupt(), SystemExit(), None, [1.0]])
def test_a_failure_inside_an_op_is_an_ordinary_exception(monkeypatch, caplog, rows, fault):
    def broken(*arguments):
        if isinstance(fault, BaseException):
            raise fault
        return fault

    runner = session(model_for("custom"), "custom")
    feeds = {"x": floats(rows, 1), "x.lod0": np.array([0, rows])}
    with monkeypatch.context() as patch:
        patch.setattr(sequence_pooling, "_pad_empty", broken)
        with pytest.raises(Exception, match="the custom op SequencePoolSum_f32 failed"):
            run(runner, feeds)
    assert "SequencePoolSum_f32" in caplog.text
    assert_close(run(runner, feeds)["total"], feeds["x"].sum(keepdims=True))


def test_the_options_choose_the_python_op_over_the_body(monkeypatch):
    monkeypatch.setattr(sequence_pooling, "_pad_empty", lambda pooled, *_: np.full(pooled.shape, 7))
    model = model_for("plain")
    assert (paddleops.Session(model, custom_ops=True).run(GOOD)["total"] == 7).all()
    assert (paddleops.Session(model).run(GOOD)["total"] != 7).all()


def test_a_strided_result_of_another_dtype_arrives_whole(monkeypatch):
    result = np.arange(12).reshape(3, 4)[:, 1:2]
    monkeypatch.setattr(sequence_pooling, "_pad_empty", lambda *_: result)
    total = run(session(model_for("custom"), "custom"), GOOD)["total"]
    assert_close(total, np.array([[1], [5], [9]], np.float32))


def test_many_threads_share_a_session_and_make_their_own():
    model = model_for("custom")
    shared = session(model, "custom", threads=2)

    def work(number):
        runner = shared if number % 8 else session(model, "custom")
        feeds = {"x": floats(number + 1, 1), "x.lod0": np.array([0, number // 2, number + 1])}
        if number % 3 == 0:
            with pytest.raises(Exception, match="offsets"):
                run(runner, {**feeds, "x.lod0": np.array([0, -1])})
        for name, want in paddleops.run_reference(pooling(), feeds).items():
            assert_close(run(runner, feeds)[name], want)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(96)))


def test_beside_another_packages_ops():
    script = """
        from onnx import parser
        from onnxruntime_extensions import PyOp, get_library_path, onnx_op

        def theirs(name, others=()):
            for each in (name, *others):
                onnx_op(op_type=each, inputs=[PyOp.dt_float])(lambda x: 2 * x)
            text = f'''<ir_version: 8, opset_import: ["": 18, "ai.onnx.contrib": 1]>
                g (float[1] x) => (float[1] y) {{ y = ai.onnx.contrib.{name}(x) }}'''
            options = ort.SessionOptions()
            options.register_custom_ops_library(get_library_path())
            return ort.InferenceSession(parser.parse_model(text).SerializeToString(), options)

        one = {"x": np.ones(1, "float32")}
        earlier = theirs("Earlier")
        ours = session(model, "custom")
        print(run(earlier, one)["y"].item())
        del earlier  # their own next registration would break it, with or without us
        later = theirs("Later", [f"Other{number}" for number in range(20)])
        print(run(ours, feeds)["total"].item(), run(later, one)["y"].item())
    """
    assert printed_by(script) == ["2.0", "3.0", "2.0"]


def test_registration_survives_a_reload():
    script = """
        first = session(model, "custom")
        for name in [name for name in sys.modules if name.startswith(("paddleops", "support"))]:
            del sys.modules[name]
        from support.harness import session
        for runner in (session(model, "custom"), first):
            print(run(runner, feeds)["total"].item())
    """
    assert printed_by(script) == ["3.0", "3.0"]


def test_ctrl_c_waits_for_the_run_to_end():
    script = """
        import signal
        from paddleops.custom_ops import sequence_pooling

        def interrupted(pooled, *_):
            signal.raise_signal(signal.SIGINT)
            return pooled

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sequence_pooling._pad_empty = interrupted
        try:
            paddleops.Session(model, custom_ops=True).run(feeds)
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert printed_by(script) == ["interrupted"]


def test_without_extensions_only_the_custom_ops_refuse():
    script = """
        sys.modules["onnxruntime_extensions"] = None
        report = paddleops.validate(pooling())
        print(report.ok, "onnxruntime-extensions" in report.notes[0])
        try:
            paddleops.session_options()
        except paddleops.Error as error:
            print("onnxruntime-extensions" in str(error))
    """
    assert printed_by(script) == ["True"] * 3


def test_a_portable_file_has_only_standard_operators():
    default, portable = model_for("plain"), model_for("portable")
    assert {node.op_type for node in default.graph.node if node.domain == "paddleops"} == {
        function.name for function in default.functions
    }
    assert len(default.functions) == 2
    assert not portable.functions
    assert [(opset.domain, opset.version) for opset in portable.opset_import] == [("", 18)]
    assert default.ir_version == portable.ir_version == onnx.IR_VERSION_2021_7_30
