"""What a Paddle model takes, gives and is made of."""

from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import replace
from os import PathLike
from typing import Any

import onnx
from onnx import helper

from paddleops.converter.base.aliases import Params, Plugins
from paddleops.converter.base.errors import Error, require
from paddleops.converter.commands.onnx_inspection import is_onnx, summarise_onnx
from paddleops.converter.editing.variables import inferred_types, latest_variables
from paddleops.converter.export.build import build
from paddleops.converter.formats.weights import WITHOUT_WEIGHTS
from paddleops.converter.loading import open_program
from paddleops.converter.ops import Lowering
from paddleops.converter.program.ir import Feed, Program, Var, lod_name, walk

Summary = dict[str, Any]


def inspect(source: Any, params: Params, plugins: Plugins, with_variables: bool) -> Summary:
    if is_onnx(source):
        flags = {"--params": params, "--plugin": plugins, "--vars": with_variables}
        for flag, given in flags.items():
            require(not given, f"{flag} is for a Paddle model, and this is an ONNX model")
        return summarise_onnx(source)
    with ExitStack() as cleanup:
        try:
            program = cleanup.enter_context(open_program(source, params, plugins))
        except Error as error:
            if params is None:
                with suppress(Error), open_program(source, WITHOUT_WEIGHTS, plugins) as bare:
                    return summarise(bare, with_variables, weights_problem=str(error))
            raise
        return summarise(program, with_variables)


def summarise(program: Program, with_variables: bool, weights_problem: str = "") -> Summary:
    """`weights_problem` says why the program was read without its weights, if it was."""
    unsupported = Counter(origin.type for origin in Lowering.registry.unsupported(program))
    # One saved op may have become several canonical ones.
    saved = {op.origin.place: op.origin.type for op in walk(program.ops)}
    refusal: str | None = weights_problem
    if weights_problem:
        outputs, size = _declared_outputs(program), None
    else:
        outputs, refusal = _outputs(program)
        size = sum(weight.nbytes for weight in program.weights.values())
    return {
        "source": program.source,
        "format": program.format,
        "inputs": [_tensor_like(feed.name, feed) for feed in program.feeds],
        "outputs": outputs,
        "weights": {"tensors": len(program.weights), "bytes": size},
        "ops": dict(Counter(saved.values()).most_common()),
        "unsupported": dict(sorted(unsupported.items())),
        "refusal": refusal,
        "example": _example(program.feeds),
        **({"variables": _variables(program, not weights_problem)} if with_variables else {}),
    }


def placement(model: Any, provider: str) -> Summary:
    from paddleops.converter.runtime import cuda
    from paddleops.converter.runtime.providers import CUDA, full_name

    require(full_name(provider) == CUDA, f"only CUDA's kernels are known, not those of {provider}")
    is_model = isinstance(model, str | PathLike | onnx.ModelProto)
    require(is_model, "with a provider, the source is an ONNX model. Convert it first.")
    return cuda.fallbacks(model)


def _variables(program: Program, has_weights: bool) -> list[Summary]:
    """Where a cut can be made, in the program's order."""
    types, latest = inferred_types(program) if has_weights else {}, latest_variables(program)
    variables = []
    for op in program.ops:
        for var in (var for var in op.writes if latest.get(var.name) == var):
            feed = types.get(var) if has_weights else _declared_type(program, var)
            variables.append({**_tensor_like(var.name, feed), "op": op.origin.type})
    return variables


def _tensor(name: str, dtype: str | None, shape: Any, lod_level: int | None) -> Summary:
    return {"name": name, "dtype": dtype, "shape": shape, "lod_level": lod_level}


def _tensor_like(name: str, feed: Feed | None) -> Summary:
    if feed is None:
        return _tensor(name, None, None, None)
    return _tensor(name, feed.dtype.name, list(feed.shape), feed.lod_level)


def _declared_type(program: Program, var: Var) -> Feed | None:
    with suppress(Error):  # not every variable is a tensor of a known dtype
        if feed := program.declared_type(var.name):
            return replace(feed, shape=tuple(n if isinstance(n, int) else -1 for n in feed.shape))
    return None


def _declared_outputs(program: Program) -> list[Summary]:
    return [_tensor_like(name, _declared_type(program, var)) for name, var in program.fetches]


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
