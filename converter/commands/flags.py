"""The command line of `convert`: click options made from `Flags`, and Paddle2ONNX's."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from paddleops.converter.base.errors import Error, located
from paddleops.converter.commands.options import Flags, Options
from paddleops.converter.commands.paddle2onnx import apply_arguments

PATH = click.Path(path_type=Path, readable=False)

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# Paddle2ONNX's flags, of its releases 1 and 2, each under the name that its `export` uses.
_PADDLE2ONNX: dict[str, tuple[str, Any]] = {
    "model_dir": ("--model_dir -m", str),
    "model_filename": ("--model_filename -mf", str),
    "params_filename": ("--params_filename -pf", str),
    "save_file": ("--save_file -s", str),
    "opset_version": ("--opset_version -ov", int),
    "auto_upgrade_opset": ("--enable_auto_update_opset", bool),
    "deploy_backend": ("--deploy_backend -d", str),
    "export_fp16_model": ("--export_fp16_model", bool),
    "custom_op_info": ("--custom_ops", str),
    "input_shape_dict": ("--input_shape_dict -isd", str),
    "output_names": ("--output_names -on", str),
    "enable_dev_version": ("--enable_dev_version", bool),
    "enable_paddle_fallback": ("--enable_paddle_fallback", bool),
    "dist_prim_all": ("--enable_dist_prim_all", bool),
    "enable_onnx_checker": ("--enable_onnx_checker", bool),
    "enable_optimize": ("--enable_optimization", bool),
    "optimize_tool": ("--optimize_tool", str),
    "verbose": ("--enable_verbose", bool),
    "external_file": ("--external_filename", str),
    "scale_file": ("--scale_filename", str),
    "calibration_file": ("--save_calibration_file", str),
}
_FOR_ONE_MODEL = (
    *("params", "inputs", "outputs", "calibrate"),
    *("model_filename", "params_filename", "output_names", "external_file"),
)


def _parse_names(context: Any, parameter: Any, values: Sequence[str]) -> list[str]:
    return [name for value in values for name in _split(value)]


def _parse_pairs(
    parse_value: Callable[[str], Any], context: Any, parameter: Any, values: Sequence[str]
) -> dict[str, Any]:
    parsed = {}
    for key, equals, value in (value.partition("=") for value in values):
        if not equals or not key.strip():
            raise click.BadParameter(f"write it as {parameter.metavar}")
        if key.strip() in parsed:
            raise click.BadParameter(f"{key!r} is given twice")
        parsed[key.strip()] = parse_value(value)
    return parsed


def _parse_shape(text: str) -> list[int | str]:
    dims = _split(text.strip().strip("[]()"))
    return [int(dim) if dim.removeprefix("-").isdecimal() else dim for dim in dims]


# How a flag's value is read, by its name in the flag's usage. Any other is plain text.
_SYNTAXES: dict[str, dict[str, Any]] = {
    "": {"is_flag": True},
    "INTEGER": {"type": int},
    "PATH": {"type": PATH},
    "A,B": {"multiple": True, "callback": _parse_names},
    "NAME=SIZES": {"multiple": True, "callback": partial(_parse_pairs, _parse_shape)},
    "OLD=NEW": {"multiple": True, "callback": partial(_parse_pairs, str.strip)},
    "KEY=VALUE": {"multiple": True, "callback": partial(_parse_pairs, str)},
}
_FLAGS = {field.name: field for field in fields(Flags)}


def option(name: str, help: str = "") -> Decorator:
    """The field of `Flags` with this name, as an option of any command."""
    default, declared = _FLAGS[name].default, _FLAGS[name].metadata
    spelling, _, metavar = declared["usage"].partition(" ")
    settings = {"metavar": metavar, "multiple": declared["repeats"], **_SYNTAXES.get(metavar, {})}
    if metavar and default is not None:
        settings |= {"default": default, "show_default": True}
    return click.option(spelling, name, help=help or declared["help"], **settings)


def all_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, (spellings, kind) in _PADDLE2ONNX.items():
        command = click.option(name, *spellings.split(), type=kind, hidden=True)(command)
    for name in reversed(_FLAGS):  # click lists the last one first
        command = option(name)(command)
    return command


def parse_conversion(
    source: Path | None, output: str | None, given: dict[str, Any]
) -> tuple[Path, str, Options]:
    """The source, the output and the options, whether named by our flags or by Paddle2ONNX's."""
    from paddleops.converter.commands.conversion import model_path

    options = Options(**{name: given[name] for name in _FLAGS})
    arguments = {name: given[name] for name in _PADDLE2ONNX if given[name] is not None}
    folder, program = arguments.pop("model_dir", ""), arguments.pop("model_filename", "")
    source = _one_of("SOURCE", source, (folder or program) and Path(folder, program))
    output = _one_of("OUTPUT", output, arguments.pop("save_file", ""))
    if weights := arguments.pop("params_filename", ""):
        if options.params:
            raise click.UsageError("--params and --params_filename both name the weights.")
        options = replace(options, params=Path(folder, weights))
    if "opset_version" in arguments and _was_typed("opset"):
        raise click.UsageError("--opset and --opset_version both name the opset.")
    if arguments.get("external_file"):
        arguments["external_file"] = model_path(output).parent / arguments["external_file"]
    return source, output, apply_arguments(_read_metadata_files(options), arguments)


def require_fit_for_many(given: dict[str, Any]) -> None:
    """With --all, refuse the flags that name a file or a variable of one model."""
    for parameter in click.get_current_context().command.params:
        if parameter.name in _FOR_ONE_MODEL and given[parameter.name]:
            flag = parameter.opts[0]
            raise click.UsageError(f"{flag} is for one model, so it cannot go with --all.")


def _was_typed(parameter: str) -> bool:
    source = click.get_current_context().get_parameter_source(parameter)
    return source is click.core.ParameterSource.COMMANDLINE


def _one_of(name: str, ours: Any, theirs: Any) -> Any:
    if bool(ours) == bool(theirs):
        raise click.UsageError(f"{name} is given twice." if ours else f"Missing argument '{name}'.")
    return ours or theirs


def _split(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")] if text else []


def _read_metadata_files(options: Options) -> Options:
    """Replace each `@FILE` with the file's text."""
    metadata = dict(options.metadata or {})
    files = {key: Path(text[1:]) for key, text in metadata.items() if text.startswith("@")}
    for key, file in files.items():
        with located(file):
            try:
                metadata[key] = file.read_text("utf-8-sig")
            except UnicodeError as error:
                raise Error(f"it is not UTF-8 text ({error}). Save it as UTF-8.") from error
    return replace(options, metadata=metadata, metadata_files=list(files.values()))
