"""The flags of `convert` that have a syntax of their own, and their meaning as Options."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from paddleops.converter.base.errors import Error, located

if TYPE_CHECKING:
    from paddleops.converter.commands.options import Options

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


def names(flag: str, help: str) -> Decorator:
    def parse(context: Any, parameter: Any, values: tuple[str, ...]) -> list[str]:
        return [name for value in values for name in _items(value)]

    return click.option(flag, multiple=True, metavar="A,B", callback=parse, help=help)


def pairs(
    *declarations: str, metavar: str, help: str, value_of: Callable[[str], Any] = str.strip
) -> Decorator:
    def parse(context: Any, parameter: Any, values: tuple[str, ...]) -> dict[str, Any]:
        parsed = {}
        for key, equals, value in (value.partition("=") for value in values):
            if not equals or not key.strip():
                raise click.BadParameter(f"write it as {metavar}")
            if key.strip() in parsed:
                raise click.BadParameter(f"{key!r} is given twice")
            parsed[key.strip()] = value_of(value)
        return parsed

    return click.option(*declarations, multiple=True, metavar=metavar, callback=parse, help=help)


def shapes(*declarations: str, help: str) -> Decorator:
    def shape_of(text: str) -> list[int | str]:
        dims = _items(text.strip().strip("[]()"))
        return [int(dim) if dim.removeprefix("-").isdecimal() else dim for dim in dims]

    return pairs(*declarations, metavar="NAME=SIZES", help=help, value_of=shape_of)


def texts(flag: str, help: str) -> Decorator:
    return pairs(flag, metavar="KEY=VALUE", help=help, value_of=str)


def paddle2onnx(command: Callable[..., Any]) -> Callable[..., Any]:
    for name, (spellings, kind) in _PADDLE2ONNX.items():
        command = click.option(name, *spellings.split(), type=kind, hidden=True)(command)
    return command


def conversion_of(
    source: Path | None, output: str | None, given: dict[str, Any]
) -> tuple[Path, str, "Options"]:
    from paddleops.converter.commands.conversion import model_path
    from paddleops.converter.commands.options import Options
    from paddleops.converter.commands.paddle2onnx import with_arguments
    from paddleops.converter.editing import Edits

    theirs = {name: given[name] for name in _PADDLE2ONNX if given[name] is not None}
    folder, program = theirs.pop("model_dir", ""), theirs.pop("model_filename", "")
    weights, save_file = theirs.pop("params_filename", ""), theirs.pop("save_file", "")
    source = _one_of("SOURCE", source, (folder or program) and Path(folder, program))
    output = _one_of("OUTPUT", output, save_file)
    if weights and given["params"]:
        raise click.UsageError("--params and --params_filename both name the weights.")
    if "opset_version" in theirs and _was_typed("opset"):
        raise click.UsageError("--opset and --opset_version both name the opset.")
    if theirs.get("external_file"):
        theirs["external_file"] = model_path(output).parent / theirs["external_file"]
    edits = ("input_shapes", "inputs", "outputs", "drop_nms", "rename")
    options = Options(
        params=Path(folder, weights) if weights else given["params"],
        opset=given["opset"],
        portable=given["portable"],
        edits=Edits.of(*(given[name] for name in edits)),
        fp16=given["fp16"],
        plugins=given["plugins"],
        keep_ops=given["keep_ops"],
        external_data=given["external_data"],
        metadata={key: _text(value) for key, value in given["metadata"].items()},
        metadata_files=[Path(text[1:]) for text in given["metadata"].values() if text[:1] == "@"],
    )
    return source, output, with_arguments(options, theirs)


def _was_typed(parameter: str) -> bool:
    source = click.get_current_context().get_parameter_source(parameter)
    return source is click.core.ParameterSource.COMMANDLINE


def _one_of(name: str, ours: Any, theirs: Any) -> Any:
    if bool(ours) == bool(theirs):
        raise click.UsageError(f"{name} is given twice." if ours else f"Missing argument '{name}'.")
    return ours or theirs


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")] if text else []


def _text(value: str) -> str:
    if not value.startswith("@"):
        return value
    with located(value[1:]):
        try:
            return Path(value[1:]).read_text("utf-8-sig")
        except UnicodeError as error:
            raise Error(f"it is not UTF-8 text ({error}). Save it as UTF-8.") from error
