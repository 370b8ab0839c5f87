"""Convert PaddlePaddle models to ONNX without Paddle, and check the result.

Each function imports what it needs when it is called, so that starting up costs nothing.
"""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any

from paddleops.converter.base.errors import Error
from paddleops.converter.commands.keywords import keywords_of
from paddleops.converter.commands.options import Flags, Options

if TYPE_CHECKING:
    import onnx

    from paddleops.converter.base.aliases import InputShapes, Params, Plugins, Source
    from paddleops.converter.base.dtypes import Array
    from paddleops.converter.runtime.runner import OnnxModel
    from paddleops.converter.runtime.session import Session
    from paddleops.converter.validation.report import Report

__all__ = [
    "Error",
    "Report",
    "Session",
    "bench",
    "convert",
    "export",
    "inspect",
    "run_reference",
    "session_options",
    "validate",
]

_CLASS_MODULES = {"Report": "converter.validation.report", "Session": "converter.runtime.session"}


def __getattr__(name: str) -> Any:
    if name not in _CLASS_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_CLASS_MODULES[name]}"), name)


@keywords_of(Flags)
def convert(
    source: Source, output: str | PathLike[str] | None = None, **keywords: Any
) -> onnx.ModelProto | None:
    """Write a Paddle model to `output` as ONNX or, with no `output`, return it.

    source: A model's file, folder or archive, or the content of a `program.json` as a dict.
    output: A file; or a folder, which gets `inference.onnx` and PaddleX's other files.
    """
    from paddleops.converter.commands import conversion

    return conversion.convert(source, output, Options(**keywords))


def export(
    model_filename: str | PathLike[str] | None = None,
    params_filename: str | PathLike[str] | None = None,
    save_file: str | PathLike[str] | None = None,
    opset_version: int = 7,
    auto_upgrade_opset: bool = True,
    *settings: Any,
    **named_settings: Any,
) -> bytes | None:
    """`paddle2onnx.export`, for scripts that call it. With no `save_file`, the model's bytes."""
    from paddleops.converter.commands import conversion, paddle2onnx

    source, params, arguments = paddle2onnx.bind_arguments(
        model_filename, params_filename, settings, named_settings
    )
    arguments |= {"opset_version": opset_version, "auto_upgrade_opset": auto_upgrade_opset}
    options = paddle2onnx.apply_arguments(Options(params=params or None), arguments)
    model = conversion.convert(source, save_file, options)
    return None if model is None else model.SerializeToString()


def validate(
    source: Source,
    model: OnnxModel | None = None,
    feeds: Mapping[str, Any] | str | PathLike[str] | None = None,
    *,
    expect: Mapping[str, Any] | str | PathLike[str] | None = None,
    save_culprit: str | PathLike[str] | None = None,
    params: Params = None,
    plugins: Plugins = None,
    provider: str = "cpu",
    paddle: str | PathLike[str] | None = None,
    input_shapes: InputShapes = None,
) -> Report:
    """Compare an ONNX model with the NumPy reference of its source. A mismatch does not raise.

    model: a path or an `onnx.ModelProto`. Without one, the source is converted now.
    feeds: arrays by name, offsets included, or their .npz file. Without them, inputs are made up.
    expect: what Paddle computed from `feeds`, by output name, to use in place of the reference's.
    save_culprit: a folder for the first op that differs, as a `program.json` with its inputs.
    paddle: a Python interpreter that has Paddle. Its results are used in place of the reference's.
    input_shapes: by input, the sizes of made-up inputs; -1 leaves one to be chosen.
    """
    from pathlib import Path

    from paddleops.converter.loading import open_program
    from paddleops.converter.storage.atomic import output_path
    from paddleops.converter.storage.npz import read_npz
    from paddleops.converter.validation import validator

    given = (model, feeds, expect, *(plugins or ()))
    files = [Path(each) for each in given if isinstance(each, str | PathLike)]
    if isinstance(feeds, str | PathLike):
        feeds = read_npz(Path(feeds))
    if isinstance(expect, str | PathLike):
        expect = read_npz(Path(expect))
    with open_program(source, params, plugins) as program:
        return validator.validate(
            program,
            model,
            feeds,
            expect=expect,
            provider=provider,
            folder=None if save_culprit is None else output_path(save_culprit),
            paddle=paddle,
            input_shapes=input_shapes,
            other_inputs=files,
        )


def inspect(
    source: Source | onnx.ModelProto,
    *,
    params: Params = None,
    plugins: Plugins = None,
    variables: bool = False,
    provider: str | None = None,
) -> dict[str, Any]:
    """A Paddle or ONNX model's inputs, outputs and ops, as `paddleops inspect --json` prints.

    provider: with "cuda", the source is an ONNX model, and the result its nodes with no kernel.
    """
    from paddleops.converter.commands import inspection

    if provider is not None:
        return inspection.placement(source, provider)
    return inspection.inspect(source, params, plugins, variables)


def bench(
    source: Source,
    *models: OnnxModel,
    feeds: Mapping[str, Any] | str | PathLike[str] | None = None,
    input_shapes: InputShapes = None,
    paddle: str | PathLike[str] | None = None,
    provider: str = "cpu",
    threads: int = 1,
    rounds: int = 20,
    params: Params = None,
    plugins: Plugins = None,
) -> dict[str, Any]:
    """The size, load time and latency of each model, as `paddleops bench --json` prints.

    models: paths or `onnx.ModelProto`s. With none, the source is converted now.
    feeds: arrays by the first model's names, or their .npz file. Without them, inputs are made up.
    paddle: a Python interpreter that has Paddle, to time Paddle Inference beside the models.
    rounds: how many timed turns each model takes. A turn is 50 ms of runs, or one longer run.
    """
    from pathlib import Path

    from paddleops.converter.commands import bench
    from paddleops.converter.loading import open_program
    from paddleops.converter.storage.npz import read_npz

    with open_program(source, params, plugins) as program:
        return bench.bench(
            program,
            models,
            read_npz(Path(feeds)) if isinstance(feeds, str | PathLike) else feeds,
            input_shapes=input_shapes,
            paddle=paddle,
            provider=provider,
            threads=threads,
            rounds=rounds,
        )


def run_reference(
    source: Source, feeds: Mapping[str, Any], *, params: Params = None, plugins: Plugins = None
) -> dict[str, Array]:
    """Run a Paddle model in NumPy alone. Feeds and results are named as in the ONNX model."""
    from paddleops.converter.loading import open_program
    from paddleops.converter.reference import Evaluation, evaluate
    from paddleops.converter.support import require_support

    with open_program(source, params, plugins) as program:
        require_support(program, Evaluation.registry)
        return evaluate(program, feeds)


def session_options() -> Any:
    """New `onnxruntime.SessionOptions`, under which `paddleops` nodes run as Python custom ops."""
    from paddleops.custom_ops import registration

    return registration.session_options()
