"""What a Paddle model takes, gives and is made of."""

from collections import Counter
from os import PathLike
from typing import Any

import onnx
from onnx import helper

from paddleops.converter.base.errors import Error, require
from paddleops.converter.editing.variables import inferred_types, latest_variables
from paddleops.converter.export.build import build
from paddleops.converter.ops import Lowering
from paddleops.converter.program.ir import Feed, Program, lod_name, walk

Summary = dict[str, Any]


def summarise(program: Program, with_variables: bool) -> Summary:
    unsupported = Counter(origin.type for origin in Lowering.registry.unsupported(program))
    # One saved op may have become several canonical ones.
    saved = {op.origin.place: op.origin.type for op in walk(program.ops)}
    outputs, refusal = _outputs(program)
    return {
        "source": program.source,
        "format": program.format,
        "inputs": [
            _tensor(f.name, f.dtype.name, list(f.shape), f.lod_level) for f in program.feeds
        ],
        "outputs": outputs,
        "weights": {
            "tensors": len(program.weights),
            "bytes": sum(weight.nbytes for weight in program.weights.values()),
        },
        "ops": dict(Counter(saved.values()).most_common()),
        "unsupported": dict(sorted(unsupported.items())),
        "refusal": refusal,
        "example": _example(program.feeds),
        **({"variables": _variables(program)} if with_variables else {}),
    }


def placement(model: Any, provider: str) -> Summary:
    from paddleops.converter.runtime import cuda
    from paddleops.converter.runtime.providers import CUDA, full_name

    require(full_name(provider) == CUDA, f"only CUDA's kernels are known, not those of {provider}")
    is_model = isinstance(model, str | PathLike | onnx.ModelProto)
    require(is_model, "with a provider, the source is an ONNX model. Convert it first.")
    return cuda.fallbacks(model)


def _variables(program: Program) -> list[Summary]:
    """Where a cut can be made, in the program's order."""
    types, latest = inferred_types(program), latest_variables(program)
    variables = []
    for op in program.ops:
        for var in (var for var in op.writes if latest.get(var.name) == var):
            feed = types.get(var)
            known = (feed.dtype.name, list(feed.shape), feed.lod_level) if feed else (None,) * 3
            variables.append({**_tensor(var.name, *known), "op": op.origin.type})
    return variables


def _tensor(name: str, dtype: str | None, shape: Any, lod_level: int | None) -> Summary:
    return {"name": name, "dtype": dtype, "shape": shape, "lod_level": lod_level}


def _outputs(program: Program) -> tuple[list[Summary], str | None]:
    """What a file declares of its outputs is often wrong, so they are found by converting it."""
    names = [name for name, _ in program.fetches]
    try:
        declared = {value.name: value for value in build(program).proto.graph.output}
    except Error as error:
        return [_tensor(name, None, None, None) for name in names], str(error)
    outputs = []
    for name in names:
        tensor = declared[name].type.tensor_type
        dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        shape = [dim.dim_param or dim.dim_value for dim in tensor.shape.dim]
        levels = sum(lod_name(name, level) in declared for level in range(len(declared)))
        outputs.append(_tensor(name, dtype.name, shape, levels))
    return outputs, None


def _example(feeds: tuple[Feed, ...]) -> str:
    lines = [
        "import numpy as np",
        "import paddleops",
        "",
        'session = paddleops.Session("model.onnx")',
        "outputs = session.run({",
        *(f"    {feed.name!r}: {_example_input(feed)}," for feed in feeds),
        "})",
    ]
    return "\n".join(lines)


def _example_input(feed: Feed) -> str:
    """A batch of one: a sequence of five rows, or a tensor that could be a picture."""
    guesses = {0: 5 if feed.lod_level else 1, 1: 3 if len(feed.shape) == 4 else 64}
    shape = [d if isinstance(d, int) else guesses.get(i, 64) for i, d in enumerate(feed.shape)]
    array = f"np.ones({tuple(shape)}, {feed.dtype.name!r})"
    return "[" * feed.lod_level + array + "]" * feed.lod_level
