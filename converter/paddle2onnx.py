"""Paddle2ONNX's arguments as ours, so that a script that used it changes by one word."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from paddleops.converter.errors import Error, note, require, suggestion
from paddleops.converter.options import Options

# What `paddle2onnx.export` takes after `auto_upgrade_opset`, in the order of its release 2.1.
_SETTINGS = (
    *("dist_prim_all", "verbose", "enable_onnx_checker", "enable_experimental_op"),
    *("enable_optimize", "custom_op_info", "deploy_backend", "calibration_file"),
    *("external_file", "export_fp16_model", "optimize_tool"),
)


def named(settings: Sequence[Any], named_settings: Mapping[str, Any]) -> dict[str, Any]:
    require(len(settings) <= len(_SETTINGS), "export has too many arguments")
    for name in named_settings:
        require(name in _SETTINGS, f"export has no argument {name!r}.{suggestion(name, _SETTINGS)}")
    return {**dict(zip(_SETTINGS, settings, strict=False)), **named_settings}


def with_arguments(options: Options, arguments: Mapping[str, Any]) -> Options:
    """The options, changed by those of Paddle2ONNX's arguments that were given."""
    unused = dict(arguments)
    may_raise = unused.pop("auto_upgrade_opset", True)
    if "opset_version" in unused:
        options = replace(options, opset=unused.pop("opset_version"), opset_is_floor=may_raise)
    if unused.pop("export_fp16_model", False):
        options = replace(options, fp16=True)
    if kept := _node_types(unused.pop("custom_op_info", None) or {}):
        options = replace(options, keep_ops=[*(options.keep_ops or ()), *kept])
    for name in unused:
        note(f"{name} has no meaning in paddleops, and is ignored")
    return options


def _node_types(given: Any) -> list[str]:
    advice = f'custom ops are given as {{"paddle_op": "OnnxOp"}}, not as {given!r:.60}'
    try:
        # Its scripts write Python's quotes as often as JSON's.
        types = ast.literal_eval(given) if isinstance(given, str) else given
        return [f"{op_type}={node_type}" for op_type, node_type in types.items()]
    except (AttributeError, SyntaxError, TypeError, ValueError) as error:
        raise Error(advice) from error
