"""Convert PaddlePaddle models to ONNX without Paddle, and check the result.

Each function imports what it needs when it is called, so that starting up costs nothing.
"""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from paddleops.converter.errors import Error

if TYPE_CHECKING:
    from os import PathLike

    import onnx

    from paddleops.converter.dtypes import Array
    from paddleops.converter.loading import Params, Source
    from paddleops.converter.runtime import OnnxModel
    from paddleops.converter.session import Session
    from paddleops.converter.validation.report import Report

__all__ = [
    "Error",
    "Report",
    "Session",
    "convert",
    "inspect",
    "run_reference",
    "session_options",
    "validate",
]

_CLASS_MODULES = {"Report": "converter.validation.report", "Session": "converter.session"}


def __getattr__(name: str) -> Any:
    if name not in _CLASS_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_CLASS_MODULES[name]}"), name)


def convert(
    source: Source,
    output: str | PathLike[str] | None = None,
    *,
    params: Params = None,
    opset: int = 18,
    portable: bool = False,
) -> onnx.ModelProto | None:
    """Write a Paddle model to `output` as ONNX or, with no `output`, return it.

    source: a model's file or folder, or the content of a `program.json` as a dict.
    params: the weights, where they are not beside the program: a path, or arrays by name.
    portable: use standard operators only, with no `paddleops` nodes.
    """
    from paddleops.converter import export
    from paddleops.converter.atomic import require_not_an_input
    from paddleops.converter.loading import load

    program = load(source, params)
    model = export.build(program, opset=opset, portable=portable)
    if output is None:
        return model.whole()
    require_not_an_input(Path(output), program.files)
    export.save(model, Path(output))
    return None


def validate(
    source: Source,
    model: OnnxModel | None = None,
    feeds: Mapping[str, Any] | None = None,
    *,
    params: Params = None,
    provider: str = "cpu",
) -> Report:
    """Compare an ONNX model with the NumPy reference of its source. A mismatch does not raise.

    model: a path or an `onnx.ModelProto`. Without one, the source is converted now.
    feeds: arrays by name, offsets included. Without them, inputs are made up at several sizes.
    """
    from paddleops.converter import export
    from paddleops.converter.loading import load
    from paddleops.converter.validation import validator

    program = load(source, params)
    if model is None:
        model = export.build(program).whole()
    return validator.validate(program, model, feeds, provider)


def inspect(source: Source, *, params: Params = None) -> dict[str, Any]:
    """A Paddle model's format, inputs, outputs and ops, as `paddleops inspect --json` prints."""
    from paddleops.converter.inspection import summarise
    from paddleops.converter.loading import load

    return summarise(load(source, params))


def run_reference(
    source: Source, feeds: Mapping[str, Any], *, params: Params = None
) -> dict[str, Array]:
    """Run a Paddle model in NumPy alone. Feeds and results are named as in the ONNX model."""
    from paddleops.converter.loading import load
    from paddleops.converter.reference import Evaluation, evaluate
    from paddleops.converter.support import require_support

    program = load(source, params)
    require_support(program, Evaluation.registry)
    return evaluate(program, feeds)


def session_options() -> Any:
    """New `onnxruntime.SessionOptions`, under which `paddleops` nodes run as Python custom ops."""
    from paddleops.custom_ops import registration

    return registration.session_options()
