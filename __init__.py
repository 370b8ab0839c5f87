"""Convert PaddlePaddle models to ONNX without Paddle, and check the result.

Each function imports what it needs when it is called, so that starting up costs nothing.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from paddleops.converter.errors import Error

if TYPE_CHECKING:
    from os import PathLike

    import onnx

    from paddleops.converter.dtypes import Array
    from paddleops.converter.loading import Params, Source

__all__ = ["Error", "convert", "run_reference", "session_options"]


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
