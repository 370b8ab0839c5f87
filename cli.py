"""The commands. Each calls the library and prints; imports wait until a command needs them."""

import gc
import io
import json
import logging
import os
import sys
import traceback
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

import paddleops
from paddleops.converter.base.errors import (
    TRACEBACK_VARIABLE,
    located,
    printable,
    reporting_bugs,
    require,
)
from paddleops.converter.commands import flags, garbage_collection
from paddleops.converter.commands.flags import PATH
from paddleops.converter.commands.options import Options

_source = click.argument("source", type=PATH)
_params = flags.option("params")
_plugins = flags.option("plugins")
_provider = click.option(
    "--provider", default="cpu", show_default=True, help="Where to run: cpu, cuda, ..."
)
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


class _Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # as Python's stderr does
        notes = logging.StreamHandler()
        notes.setFormatter(logging.Formatter("Note: %(message)s"))
        logging.getLogger("paddleops").addHandler(notes)
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise  # click ends the command as each of these calls for
        except Exception as error:
            if os.environ.get(TRACEBACK_VARIABLE, "") not in ("", "0"):
                trace = "".join(traceback.format_exception(error)).splitlines()
                click.echo("\n".join(map(printable, trace)), err=True)
            raise click.ClickException(_message_for(error)) from error
        finally:
            logging.getLogger("paddleops").removeHandler(notes)


def _message_for(error: Exception) -> str:
    try:
        with reporting_bugs():
            raise error
    except paddleops.Error as refusal:
        return str(refusal)


_SETTINGS = {"help_option_names": ["-h", "--help"]}


@click.group(context_settings=_SETTINGS)
@click.version_option(package_name="paddleops")
def main() -> None:
    """Convert PaddlePaddle models to ONNX without Paddle, and check the result.

    A SOURCE is a saved Paddle model (its folder or one of its files) or a program.json.
    """


main.command_class = _Command


@main.command(context_settings=_SETTINGS, epilog="Paddle2ONNX's flags work too.")
@click.argument("source", type=PATH, required=False, metavar="SOURCE")
@click.argument("output", required=False, metavar="OUTPUT")
@click.option(
    "--validate", "then_validate", is_flag=True, help="Write the result only if it passes."
)
@flags.all_options
@click.version_option(None, "--version", "-v", package_name="paddleops")
def convert(source: Path | None, output: str | None, then_validate: bool, **given: Any) -> None:
    """Convert the Paddle model SOURCE to the ONNX file OUTPUT.

    If OUTPUT is a folder, it gets inference.onnx and the other files that PaddleX loads.
    """
    with garbage_collection.paused():
        from paddleops.converter.commands import conversion

        source, output, options = flags.parse_conversion(source, output, given)
        path = conversion.model_path(output)
        check = partial(_require_valid, source, options, path) if then_validate else None
        conversion.convert(source, output, options, check, click.echo)
        gc.freeze()  # or the garbage collector would scan the whole graph at exit
    click.echo(f"Wrote {click.format_filename(path)}")


def _require_valid(
    source: Path, options: Options, output: Path, feeds: Any, candidate: Path
) -> None:
    """Validate the new file while the old one is still in place."""
    from paddleops.converter.commands.display import show_report

    gc.enable()  # it was paused for the conversion, but validation makes much garbage
    with located(f"{output} is not written, since it could not be validated"):
        report = paddleops.validate(
            source, candidate, feeds, params=options.params, plugins=options.plugins
        )
    show_report(report)
    require(
        report.ok,
        f"{output} is not written, since it did not pass. "
        "To write it anyway, leave out --validate.",
    )


@main.command()
@_source
@click.argument("model", type=PATH, required=False)
@click.option("--feed", type=PATH, help="An .npz file of inputs, in place of made-up ones.")
@click.option("--expect", type=PATH, help="An .npz file of what Paddle computed from --feed.")
@flags.option("input_shapes", help="Sizes for made-up inputs: x=1,3,640,640.")
@click.option("--paddle", metavar="PYTHON", help="Judge by the Paddle that this Python has.")
@click.option(
    "--save-culprit",
    metavar="FOLDER",
    help="A folder for the first op that differs, with its inputs.",
)
@_params
@_plugins
@_provider
@_json
def validate(
    source: Path, model: Path | None, feed: Path | None, as_json: bool, **options: Any
) -> None:
    """Compare the ONNX file MODEL with a NumPy reference of SOURCE.

    Without MODEL, SOURCE is converted in memory. Exit status 1 means a mismatch, or an output
    that could not be judged.
    """
    from paddleops.converter.commands.display import show_report

    report = paddleops.validate(source, model, feed, **options)
    if as_json:
        _print_json({"ok": report.ok, **asdict(report)})
    else:
        show_report(report)
    click.get_current_context().exit(0 if report.ok else 1)


@main.command()
@_source
@_params
@_plugins
@click.option("--vars", "variables", is_flag=True, help="List the variables, for cuts.")
@click.option("--provider", help="cuda: list the nodes of an ONNX file that stay on the CPU.")
@_json
def inspect(source: Path, as_json: bool, **options: Any) -> None:
    """Show the inputs, outputs and ops of SOURCE, and how to feed it."""
    from paddleops.converter.commands.display import show_placement, show_summary

    show = show_summary if options["provider"] is None else show_placement
    (_print_json if as_json else show)(paddleops.inspect(source, **options))


@main.command()
@click.argument("model", type=PATH)
@click.argument("inputs", type=PATH)
@click.argument("outputs", required=False)
@_plugins
@_provider
@click.option("--custom-ops", is_flag=True, help="Run `paddleops` nodes as Python custom ops.")
def run(
    model: Path,
    inputs: Path,
    outputs: str | None,
    plugins: tuple[Path, ...],
    provider: str,
    custom_ops: bool,
) -> None:
    """Run the ONNX file MODEL on the .npz file INPUTS, and write the .npz file OUTPUTS.

    Offsets are arrays named x.lod0 and so on, in both files.
    """
    from paddleops.converter.commands.display import show_arrays
    from paddleops.converter.runtime.runner import Runner, python_ops_of
    from paddleops.converter.storage.atomic import output_path, require_replaceable
    from paddleops.converter.storage.npz import NPZ, read_npz, write_npz

    path = None if outputs is None else output_path(outputs)
    if path:
        require_replaceable(path, NPZ, [model, inputs, *plugins])
    results = Runner(model, provider, custom_ops, python_ops_of(plugins)).run(read_npz(inputs))
    if path:
        write_npz(path, results)
    show_arrays(results)


@main.command()
@_json
def ops(as_json: bool) -> None:
    """List the supported Paddle ops."""
    from paddleops.converter.commands.display import show_ops
    from paddleops.converter.ops import Lowering
    from paddleops.converter.support import supported_ops

    (_print_json if as_json else show_ops)(supported_ops(Lowering.registry))


def _print_json(document: Any) -> None:
    # Strict JSON has no infinity, which is the error of a NaN.
    strict = json.loads(json.dumps(document), parse_constant=lambda _: None)
    click.echo(json.dumps(strict, indent=2))
