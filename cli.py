"""The commands. Each calls the library and prints; imports wait until a command needs them."""

import gc
import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

import paddleops
from paddleops.converter.base.errors import printable
from paddleops.converter.commands import flags, garbage_collection, help_pages
from paddleops.converter.commands.command import Group
from paddleops.converter.commands.flags import PATH
from paddleops.converter.commands.options import Options

_source = click.argument("source", type=PATH)
_params = flags.option("params")
_plugins = flags.option("plugins")
_provider = click.option(
    "--provider", default="cpu", show_default=True, help="Where to run: cpu, cuda, ..."
)
_feed = click.option("--feed", type=PATH, help="An .npz file of inputs, in place of made-up ones.")
_input_shapes = flags.option("input_shapes", help="Sizes for made-up inputs: x=1,3,640,640.")
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


_SETTINGS = {"help_option_names": ["-h", "--help"]}


@click.group(cls=Group, context_settings=_SETTINGS, **help_pages.MAIN)
@click.version_option(package_name="paddleops")
def main() -> None:
    """Convert PaddlePaddle models to ONNX without Paddle, and check the result.

    A SOURCE is a saved Paddle model (its folder or one of its files) or a program.json.
    """


@main.command(context_settings=_SETTINGS, **help_pages.CONVERT)
@click.argument("source", type=PATH, required=False, metavar="SOURCE")
@click.argument("output", required=False, metavar="OUTPUT")
@click.option(
    "--validate", "then_validate", is_flag=True, help="Write the result only if it passes."
)
@click.option(
    "--all",
    "all_models",
    is_flag=True,
    help="Convert every model under the folder or archive SOURCE, into the same tree under OUTPUT.",
)
@flags.all_options
@click.version_option(None, "--version", "-v", package_name="paddleops")
def convert(
    source: Path | None, output: str | None, all_models: bool, then_validate: bool, **given: Any
) -> None:
    """Convert the Paddle model SOURCE to the ONNX file OUTPUT.

    If OUTPUT is a folder, it gets inference.onnx and the other files that PaddleX loads.
    Paddle2ONNX's flags work too.
    """
    if all_models:
        flags.require_fit_for_many(given)
        _convert_all(*flags.parse_conversion(source, output, given), then_validate)
        return
    with garbage_collection.paused():
        from paddleops.converter.commands import checking, conversion

        source, output, options = flags.parse_conversion(source, output, given)
        path = conversion.model_path(output)
        check = partial(checking.require_valid, source, options, path, _show_report)
        conversion.convert(source, output, options, check if then_validate else None, click.echo)
        gc.freeze()  # or the garbage collector would scan the whole graph at exit
    click.echo(f"Wrote {click.format_filename(path)}")


def _show_report(report: "paddleops.Report") -> None:
    from paddleops.converter.commands.display import show_report

    show_report(report)


def _convert_all(folder: Path, output: str, options: Options, then_validate: bool) -> None:
    from paddleops.converter.commands.batch import convert_all
    from paddleops.converter.commands.display import show_outcomes

    def announce(model: str) -> None:
        click.echo(f"Converting {printable(model)}", err=True)

    outcomes = []
    try:
        for outcome in convert_all(folder, output, options, then_validate, announce):
            outcomes.append(outcome)
    finally:  # after Ctrl-C too, the user needs to know what is done
        if outcomes:
            show_outcomes(outcomes, then_validate)
    click.get_current_context().exit(0 if all(each.output for each in outcomes) else 1)


@main.command(**help_pages.VALIDATE)
@_source
@click.argument("model", type=PATH, required=False)
@_feed
@click.option("--expect", type=PATH, help="An .npz file of what Paddle computed from --feed.")
@_input_shapes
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
    report = paddleops.validate(source, model, feed, **options)
    if as_json:
        _print_json({"ok": report.ok, **asdict(report)})
    else:
        _show_report(report)
    click.get_current_context().exit(0 if report.ok else 1)


@main.command(**help_pages.BENCH)
@_source
@click.argument("models", type=PATH, nargs=-1, metavar="[MODEL]...")
@_feed
@_input_shapes
@click.option("--paddle", metavar="PYTHON", help="Time the Paddle that this Python has, too.")
@click.option("--threads", default=1, show_default=True, help="The threads that a model may use.")
@click.option("--rounds", default=20, show_default=True, help="The turns that each model takes.")
@_params
@_plugins
@_provider
@_json
def bench(
    source: Path, models: tuple[Path, ...], feed: Path | None, as_json: bool, **options: Any
) -> None:
    """Time ONNX files of SOURCE side by side: size, load time and latency.

    All get the same inputs. Without a MODEL, SOURCE is converted now.
    """
    from paddleops.converter.commands.display import show_timings

    timings = paddleops.bench(source, *models, feeds=feed, **options)
    (_print_json if as_json else show_timings)(timings)


@main.command(**help_pages.INSPECT)
@_source
@_params
@_plugins
@click.option("--vars", "variables", is_flag=True, help="List the variables, for cuts.")
@click.option("--provider", help="cuda: list the nodes of an ONNX file that stay on the CPU.")
@_json
def inspect(source: Path, as_json: bool, **options: Any) -> None:
    """Show the inputs, outputs and ops of SOURCE, or of an ONNX file.

    For a Paddle model it also shows how to feed it; for an ONNX file, its opsets and metadata.
    """
    from paddleops.converter.commands.display import show_placement, show_summary

    show = show_summary if options["provider"] is None else show_placement
    (_print_json if as_json else show)(paddleops.inspect(source, **options))


@main.command(**help_pages.RUN)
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


@main.command(**help_pages.OPS)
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
