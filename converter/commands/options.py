"""All that a conversion can be asked for.

A field of `Flags` is at once a flag of `paddleops convert` and a keyword of `paddleops.convert`.
`--help` imports this module, so it must import nothing heavy.
"""

# ruff: noqa: RUF009  (`flag` is `field`, with metadata)
from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from paddleops.converter.base.aliases import Calibration, InputShapes, Params, Plugins
from paddleops.converter.graph.target import OPSET

T = TypeVar("T")


def flag(
    usage: str, help: str, *, default: Any = None, repeats: bool = False, doc: str = ""
) -> Any:
    """Declare a flag.

    usage: the flag and its value, as `--help` shows them. `flags.py` parses by the value's name.
    default: None unless it is given; a flag with no value is False.
    repeats: the flag may be given several times, which makes a sequence.
    doc: what `help(paddleops.convert)` says, where `help` suits only the command.
    """
    metadata = {"usage": usage, "help": help, "repeats": repeats, "doc": doc or help}
    return field(default=default if " " in usage else False, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Flags:
    params: Params = flag(
        "--params PATH",
        "The weights' file or folder, if it is not beside the program.",
        doc="The weights, if they are not beside the program: a path, or arrays by name.",
    )
    opset: int = flag("--opset INTEGER", "The ONNX opset to write.", default=OPSET)
    target: str | None = flag(
        "--target NAME", "onnxruntime (the default), cuda, tensorrt, openvino or opencv."
    )
    portable: bool = flag("--portable", "Write one file for TensorRT, OpenVINO and OpenCV.")
    fp16: bool = flag("--fp16", "Compute in float16. Inputs and outputs stay float32.")
    int8: bool = flag("--int8", "Quantise the layers that gain by it, and can bear it.")
    calibrate: Calibration = flag(
        "--calibrate PATH",
        "Real inputs for --int8: an .npz file, or a folder of them.",
        doc="Real inputs for `int8`: an .npz file, a folder of them, a dict of arrays or a list "
        "of dicts. Each file or dict is one run.",
    )
    input_shapes: InputShapes = flag(
        "--input-shape NAME=SIZES",
        "Fix sizes, or free them: x=batch,3,640,640.",
        doc="By input, a size to fix each dimension, or a name or -1 to set it free.",
    )
    inputs: Sequence[str] | None = flag("--inputs A,B", "Start at these variables.")
    outputs: Sequence[str] | None = flag("--outputs A,B", "End at these variables.")
    drop_nms: bool = flag("--drop-nms", "End a detector at its boxes and scores.")
    rename: Mapping[str, str] | None = flag(
        "--rename OLD=NEW",
        "Rename an input or an output.",
        doc="New names for inputs and outputs, by their old ones.",
    )
    plugins: Plugins = flag(
        "--plugin PATH",
        "A Python file of your own ops.",
        repeats=True,
        doc="Python files that define ops of your own, with `paddleops.plugin`.",
    )
    keep_ops: Sequence[str] | None = flag(
        "--keep-op TYPE",
        "Write this op as it is.",
        repeats=True,
        doc="Op types to write as they are, for a runtime's plugin; `TYPE=NAME` renames one.",
    )
    external_data: bool = flag(
        "--external-data",
        "Put the weights in OUTPUT.data.",
        doc="Put the weights in a second file, as happens anyway past 2 GB.",
    )
    metadata: Mapping[str, str] | None = flag(
        "--metadata KEY=VALUE",
        "Store text in the model; @FILE reads it from a file.",
        doc="Text to store in the model, by key.",
    )


@dataclass(frozen=True, kw_only=True)
class Options(Flags):
    """The flags, and what only Paddle2ONNX's arguments or the command line can set."""

    opset_is_floor: bool = False  # a higher opset is taken if the model needs it
    optimize: bool = True
    output_names: Sequence[str] | None = None  # a new name for each output, in order
    data_file: Path | None = None  # where external data goes, if there is any
    metadata_files: Sequence[Path] = ()  # what the metadata was read from

    def pass_to(self, function: Callable[..., T]) -> T:
        """Call the function with each option for which it has a parameter of the same name."""
        parameters = inspect.signature(function).parameters
        return function(**{name: value for name, value in vars(self).items() if name in parameters})
