"""Paddle2ONNX's arguments as ours, so that a script that used it changes by one word."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from paddleops.converter.base.errors import Error, note, require, suggestion
from paddleops.converter.commands.options import Options

# What `paddle2onnx.export` takes after `auto_upgrade_opset`, in order.
_SETTINGS_1 = (
    *("verbose", "enable_onnx_checker", "enable_experimental_op", "enable_optimize"),
    *("custom_op_info", "deploy_backend", "calibration_file", "external_file", "export_fp16_model"),
)
_SETTINGS_2 = ("dist_prim_all", *_SETTINGS_1, "optimize_tool")
_KEYWORDS = ("model_file", "params_file", "scale_file", *_SETTINGS_2)

# These do not change the file that Paddle2ONNX writes. Its calibration file is only for TensorRT.
_WITHOUT_EFFECT = ("verbose", "enable_onnx_checker", "enable_experimental_op", "calibration_file")
# Every conversion folds constants and removes dead nodes, which is what these tools are run for.
_OPTIMIZE_TOOLS = ("polygraphy", "onnxoptimizer", "None", None)


def bind_arguments(
    model: Any, params: Any, settings: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[Any, Any, dict[str, Any]]:
    """The program, the weights and the settings of a call to `export`, of any release."""
    for name in keywords:
        require(name in _KEYWORDS, f"export has no argument {name!r}.{suggestion(name, _KEYWORDS)}")
    order = _order_of(settings, keywords)
    require(len(settings) <= len(order), "export has too many arguments")
    files = {"model_file": model, "params_file": params}  # as they were called up to 1.2
    given = {name: value for name, value in files.items() if value is not None}
    given |= dict(zip(order, settings, strict=False))
    for name in keywords:
        require(name not in given, f"export's argument {name!r} is given twice")
    given |= keywords
    require("model_file" in given, "export needs model_filename")
    return given.pop("model_file"), given.pop("params_file", None), given


def _order_of(settings: Sequence[Any], keywords: Mapping[str, Any]) -> Sequence[str]:
    """Which release a call is written for. 2.x starts with five booleans, and 1.x with four."""
    if len(settings) > 4:
        return _SETTINGS_2 if isinstance(settings[4], int) else _SETTINGS_1
    repeats_one = any(name in keywords for name in _SETTINGS_1[: len(settings)])
    return _SETTINGS_2 if repeats_one or "optimize_tool" in keywords else _SETTINGS_1


def apply_arguments(options: Options, arguments: Mapping[str, Any]) -> Options:
    """The options, changed by those of Paddle2ONNX's arguments that were given."""
    _require_supported(arguments)
    for name in (name for name in _WITHOUT_EFFECT if name in arguments):
        note(f"{name} has no meaning in paddleops, and is ignored")
    if "opset_version" in arguments:
        is_floor = arguments.get("auto_upgrade_opset", True)
        options = replace(options, opset=arguments["opset_version"], opset_is_floor=is_floor)
    if arguments.get("export_fp16_model"):
        options = replace(options, fp16=True)
    if "deploy_backend" in arguments:
        options = _apply_backend(options, str(arguments["deploy_backend"]).lower())
    if arguments.get("dist_prim_all") and options.target is None:
        options = replace(options, portable=True)
    if not arguments.get("enable_optimize", True):
        options = replace(options, optimize=False)
    if data_file := arguments.get("external_file"):
        options = replace(options, data_file=Path(data_file))
    usage = 'custom ops are given as {"paddle_op": "OnnxOp"}'
    if types := _parse_literal(arguments.get("custom_op_info"), dict, usage):
        kept = [f"{op_type}={node_type}" for op_type, node_type in types.items()]
        options = replace(options, keep_ops=[*(options.keep_ops or ()), *kept])
    return _apply_shapes_and_names(options, arguments)


def _apply_backend(options: Options, backend: str) -> Options:
    if backend == "onnxruntime":  # Paddle2ONNX's default, which scripts pass along
        return options
    require(options.target is None, "--target and deploy_backend both name the target")
    if backend == "others":
        return replace(options, portable=True)
    return replace(options, target=backend)


def _require_supported(arguments: Mapping[str, Any]) -> None:
    require(
        not arguments.get("enable_paddle_fallback"),
        "enable_paddle_fallback is not supported. Name each op to write as it is with --keep-op.",
    )
    require(
        not arguments.get("scale_file"),
        "a file of quantisation scales is not supported: only the model's own scales are used",
    )
    tool = arguments.get("optimize_tool")
    require(
        tool in _OPTIMIZE_TOOLS,
        f"optimize_tool must be polygraphy, onnxoptimizer or None, not {tool!r}",
    )


def _apply_shapes_and_names(options: Options, arguments: Mapping[str, Any]) -> Options:
    usage = 'input_shape_dict is written as {"image": [1, 3, 608, 608]}'
    shapes = _parse_literal(arguments.get("input_shape_dict"), dict, usage)
    usage = 'output_names is written as ["boxes"] or {"old": "new"}'
    names = _parse_literal(arguments.get("output_names"), list | dict, usage)
    if isinstance(names, list):
        options, names = replace(options, output_names=names), None
    return replace(
        options,
        input_shapes=_merge(options.input_shapes or {}, shapes or {}, "shape"),
        rename=_merge(options.rename or {}, names or {}, "new name"),
    )


def _merge(ours: Mapping[str, Any], theirs: Mapping[str, Any], what: str) -> dict[str, Any]:
    for name in theirs:
        require(name not in ours, f"the {what} for {name!r} is given twice")
    return {**ours, **theirs}


def _parse_literal(given: Any, kind: Any, usage: str) -> Any:
    """A list or a dict, or None. Scripts write it with Python's quotes as often as with JSON's."""
    value, advice = given, f"{usage}, not as {given!r:.60}"
    if isinstance(given, str):
        try:
            value = ast.literal_eval(given.strip() or "None")
        except (RecursionError, SyntaxError, TypeError, ValueError) as error:
            raise Error(f"{advice}. In a shell, put all of it in single quotes.") from error
    require(value is None or isinstance(value, kind), advice)
    return value
