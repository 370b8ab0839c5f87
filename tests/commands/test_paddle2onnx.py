"""Scripts that were written for Paddle2ONNX, from its release 1.0 to 2.1."""

import onnx
import pytest

import paddleops
from paddleops.converter.export import writing
from support.harness import floats
from support.programs import CORPUS, PDMODEL, command, convolution, pooling, saved, step, var

FOLDER = CORPUS / PDMODEL
PROGRAM, WEIGHTS = FOLDER / "model.pdmodel", FOLDER / "model.pdiparams"
FILES = ["-m", FOLDER, "-mf", PROGRAM.name, "-pf", WEIGHTS.name]
OUTPUT = "save_infer_model/scale_0.tmp_0"


def converted(folder, *arguments):
    result = command("convert", *arguments, "--save_file", folder / "model.onnx")
    assert result.exit_code == 0, result.output
    return onnx.load(folder / "model.onnx")


def exported(*arguments, **keywords):
    return onnx.load_from_string(paddleops.export(*arguments, **keywords))


def test_flags_and_function(tmp_path):
    output = tmp_path / "model.onnx"
    flags = ["--model_dir", FOLDER, "--model_filename", "model.pdmodel", "--save_file", output]
    flags += ["--params_filename", "model.pdiparams", "--enable_onnx_checker", "True"]
    result = command("convert", *flags, "--opset_version", 7)
    assert result.exit_code == 0
    assert "Note: the opset was raised from 7 to" in result.stderr
    assert "Note: enable_onnx_checker has no meaning" in result.stderr
    assert exported(PROGRAM, WEIGHTS, verbose=True) == onnx.load(output)
    assert exported(model_file=PROGRAM, params_file=WEIGHTS) == onnx.load(output)
    exact = ["-ov", 7, "--enable_auto_update_opset", "False"]
    assert command("convert", *flags, *exact).exit_code == 1
    assert "model_dir" not in command("convert", "--help").stdout


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        (["--input_shape_dict", "{'x':[2, -1, 4]}"], {"input_shapes": {"x": [2, -1, 4]}}),
        (["-isd", ' {"x": (None, 3, 4)}'], {"input_shapes": {"x": [-1, 3, 4]}}),
        (["--output_names", "['y']", "--enable_dev_version", "False"], {"rename": {OUTPUT: "y"}}),
        (["-on", f'{{"{OUTPUT}": "y"}}', "--validate"], {"rename": {OUTPUT: "y"}}),
        (["--export_fp16_model", "True"], {"fp16": True}),
        (["-isd", "None", "-on", "", "--custom_ops", "{}", "-d", "onnxruntime"], {}),
        (["--enable_paddle_fallback", "False", "--optimize_tool", "None"], {}),
    ],
)
def test_a_flag_means_what_ours_does(tmp_path, flags, options):
    assert converted(tmp_path, *FILES, *flags) == paddleops.convert(FOLDER, **options)


def test_a_list_names_the_outputs_in_order(tmp_path):
    source = saved(pooling(), tmp_path)
    model = converted(tmp_path, source, "-on", "['total', 'weights']", "--validate")
    assert [output.name for output in model.graph.output] == ["total", "weights", "total.lod0"]
    assert paddleops.Session(model).run({"x": [[2, 3]]})["weights"].tolist() == [[5]]


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["-on", "['a', 'b']"], 1, "one name for each output"),
        (["-on", "[]"], 1, "one name for each output"),
        (["-on", "[a]"], 1, "single quotes"),
        (["-on", "[3]"], 1, "3 is not a name"),
        (["-on", "{'nothing': 'a'}"], 1, "no input or output 'nothing'"),
        (["-on", "['a']", "--rename", f"{OUTPUT}=b"], 1, "both name an output"),
        (["-isd", "[1, 3, 4]"], 1, "input_shape_dict is written as"),
        (["-isd", "{'y': [1]}"], 1, "no input 'y'"),
        (["-isd", "{'x': [1, 3, 4]}", "--input-shape", "x=2,3,4"], 1, "given twice"),
        (["--deploy_backend", "tensorflow"], 1, "the target must be one of"),
        (["-d", "rknn"], 1, "not 'rknn'"),
        (["--enable_paddle_fallback", "True"], 1, "--keep-op"),
        (["--scale_filename", "scales.txt"], 1, "scales is not supported"),
        (["--optimize_tool", "onnxsim"], 1, "optimize_tool must be"),
        (["--params", WEIGHTS], 2, "both name the weights"),
        (["--opset", 18, "-ov", 11], 2, "both name the opset"),
    ],
)
def test_a_flag_that_cannot_take_effect_is_refused(tmp_path, flags, status, message):
    result = command("convert", *FILES, "-s", tmp_path / "model.onnx", *flags)
    assert result.exit_code == status
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_decomposing_leaves_standard_operators(tmp_path):
    model = converted(tmp_path, saved(pooling(), tmp_path), "--enable_dist_prim_all", "True")
    assert model == paddleops.convert(pooling(), portable=True) != paddleops.convert(pooling())


def test_without_optimization_a_convolution_is_not_merged_with_its_scale(tmp_path):
    program = convolution()
    program["ops"][1] = step("scale", {"X": "c"}, {"Out": "y"}, scale=3.0)
    source = saved(program, tmp_path)
    plain = converted(tmp_path, source, "--enable_optimization", "False", "--validate")
    assert "Mul" in [node.op_type for node in plain.graph.node]
    assert exported(source, "", None, 18, True, True, True, True, False) == plain
    assert [node.op_type for node in exported(source, "").graph.node] == ["Conv"]


@pytest.mark.parametrize("first", [(), (False,)], ids=["release 1", "release 2"])
def test_positional_arguments_in_either_order(tmp_path, first):
    program = convolution()
    program["vars"].append(var("y", [-1, 2, -1, -1]))
    source = saved(program, tmp_path)
    start = (source, "", None, 18, True, *first, True, True, True, True)
    assert exported(*start) == paddleops.convert(source)
    assert exported(*start, None, "onnxruntime", "", "", False) == paddleops.convert(source)
    halved = exported(*start, None, "ONNXRuntime", "", "", True)
    assert halved == paddleops.convert(source, fp16=True)
    kept = exported(*start, {"maxout": "Maxout"})
    assert kept == paddleops.convert(source, keep_ops=["maxout=Maxout"])
    assert exported(*start, None, "cuda") == paddleops.convert(source, target="cuda")


def test_an_argument_is_given_once():
    with pytest.raises(paddleops.Error, match="'model_file' is given twice"):
        paddleops.export(PROGRAM, model_file=PROGRAM)
    with pytest.raises(paddleops.Error, match="needs model_filename"):
        paddleops.export(params_file=WEIGHTS)


def test_the_weights_of_a_large_model_get_the_name_that_is_asked_for(tmp_path, monkeypatch):
    table = var("w", [100, 6], value=floats(100, 6).tolist())
    ops = [step("mul", {"X": "x", "Y": "w"}, {"Out": "y"})]
    source = saved({"vars": [var("x", [-1, 100]), table], "ops": ops}, tmp_path)
    folder = tmp_path / "out"
    converted(folder, source, "--external_filename", "weights")
    assert [path.name for path in folder.iterdir()] == ["model.onnx"]
    monkeypatch.setattr(writing, "_MOST_INLINE_BYTES", 1000)
    for _ in range(2):
        converted(folder, source, "--external_filename", "weights", "--validate")
        assert sorted(path.name for path in folder.iterdir()) == ["model.onnx", "weights"]
    for wrong in (tmp_path / "weights", folder / "model.onnx"):
        with pytest.raises(paddleops.Error, match="another file beside"):
            paddleops.export(source, "", folder / "model.onnx", external_file=wrong)
