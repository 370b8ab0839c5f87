"""A target's passes can be listed, skipped and dumped, and each does its part in order."""

import numpy as np
import onnx
import pytest
from click.testing import CliRunner

from paddleops.converter.export.targets import ONNX_RUNTIME, PORTABLE
from paddleops.converter.passes.pipeline import run_passes
from paddleops.converter.toolkit import op, reshape, transpose
from support.harness import floats
from support.programs import ROOT
from support.rewriting import rewritten_ops, terms, trace
from tools.passes import main, without

MODEL = str(ROOT / "models" / "text_classifier.json")


def op_types(function, x, target):
    traced, _ = trace(function, x, target=target)
    return [node.op_type for node in run_passes(traced).nodes if node.inputs]


def test_the_passes_are_listed_with_their_rules():
    lines = CliRunner().invoke(main, ["--portable"]).output.splitlines()
    assert [line for line in lines if not line.startswith(" ")] == list(PORTABLE.passes)
    assert "  merge_casts" in lines


@pytest.mark.parametrize("name", ["merge_layout", "merge_transposes"])
def test_a_pass_or_a_rule_is_skipped(name):
    def there_and_back(x):
        return -transpose(transpose(x, [1, 0]), [1, 0])

    assert op_types(there_and_back, floats(2, 3), ONNX_RUNTIME) == ["Neg"]
    kept = op_types(there_and_back, floats(2, 3), without(ONNX_RUNTIME, [name]))
    assert kept == ["Transpose", "Transpose", "Neg"]


def test_an_unknown_name_is_not_skipped_in_silence():
    result = CliRunner().invoke(main, ["--skip", "merge_cast"])
    assert result.exit_code == 1
    assert "no pass or rule called" in result.output


def test_each_dump_is_a_valid_model(tmp_path):
    result = CliRunner().invoke(main, [MODEL, "--opset", "13", "--dump", str(tmp_path)])
    assert result.exit_code == 0, result.output
    files = sorted(tmp_path.iterdir())
    assert [file.stem[2:] for file in files] == ["lowering", *ONNX_RUNTIME.passes]
    for file in files:
        onnx.checker.check_model(file, full_check=True)


def test_a_pattern_that_a_rewrite_forms_is_worked_around():
    def false_layer_norm(x):
        root = op.Sqrt(op.ReduceMean(op.Pow(x, 4), [1]) + 1e-5)
        return x / reshape(reshape(root, [2]), [2, 1])

    traced, _ = trace(false_layer_norm, floats(2, 3), dynamic=())
    assert "Abs" not in [node.op_type for node in traced.nodes]
    assert "Sqrt Abs" in rewritten_ops(false_layer_norm, floats(2, 3), dynamic=())


def test_the_float_part_of_a_quantised_graph_is_optimised():
    def model(image, other):
        features = op.Conv(image, floats(2, 3, 1, 1)) * terms(2, 1, 1)
        step, zero = np.float32(0.1), np.int8(0)
        return features, op.DequantizeLinear(op.QuantizeLinear(other, step, zero), step, zero)

    ops = rewritten_ops(model, floats(1, 3, 4, 4), floats(5))
    assert ops == "Conv QuantizeLinear DequantizeLinear"
