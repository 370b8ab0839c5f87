"""Run users' plugin files, and collect what they register. No global state is left."""

import inspect
import sys
import traceback
import uuid
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import Error, located, require
from paddleops.converter.toolkit import Value

Function = TypeVar("Function", bound=Callable[..., Any])
Paths: TypeAlias = Sequence[str | PathLike[str]]


@dataclass
class PluginOp:
    type: str
    file: Path
    lowering: Callable[..., Any] | None = None
    numpy: Callable[..., Any] | None = None
    outputs: str = "Out"
    keeps_lod: str | None = None
    like: str | None = None


_LOADING: ContextVar[tuple[Path, dict[str, PluginOp]]] = ContextVar("loading")


def lowers(
    op_type: str, *, outputs: str | None = None, keeps_lod: str | None = None
) -> Callable[[Function], Function]:
    """Register a function from Values to Values, which writes the op as standard ONNX.

    outputs: in Paddle 1.x and 2.x, the output slots in the order of the results, as "Out Mask".
    keeps_lod: the operand whose LoD the first result takes.
    """
    return _registrar(op_type, "lowering", Value, outputs=outputs, keeps_lod=keeps_lod)


def computes(
    op_type: str,
    *,
    outputs: str | None = None,
    keeps_lod: str | None = None,
    like: str | None = None,
) -> Callable[[Function], Function]:
    """Register a NumPy function: the op's reference and, with no lowering, its Python custom op.

    like: the operand whose dtype and shape the results have. Otherwise they are as declared.
    """
    return _registrar(op_type, "numpy", Array, outputs=outputs, keeps_lod=keeps_lod, like=like)


def load_plugins(paths: Paths) -> dict[str, PluginOp]:
    is_list = isinstance(paths, list | tuple) and all(isinstance(p, str | PathLike) for p in paths)
    require(is_list, f"plugins must be a list of paths, not {paths!r:.60}")
    ops: dict[str, PluginOp] = {}
    for path in dict.fromkeys(map(Path, paths)):
        with located(f"the plugin {path}"):
            _run(path, ops)
            is_used = any(op.file == path for op in ops.values())
            require(is_used, "it registers no op. Use @lowers or @computes of paddleops.plugin.")
    return ops


def numpy_functions(ops: dict[str, PluginOp]) -> dict[str, Callable[..., Any]]:
    return {op_type: op.numpy for op_type, op in ops.items() if op.numpy}


def with_annotations(
    function: Callable[..., Any],
    model: Callable[..., Any],
    annotate: Callable[[inspect.Parameter], Any],
) -> Callable[..., Any]:
    """The function, with the parameters of `model` under new annotations."""

    def annotated(**arguments: Any) -> Any:
        return function(**arguments)

    parameters = inspect.signature(model, eval_str=True).parameters.values()
    signature = inspect.Signature([p.replace(annotation=annotate(p)) for p in parameters])
    vars(annotated)["__signature__"] = signature
    return annotated


def _run(path: Path, ops: dict[str, PluginOp]) -> None:
    source = path.read_bytes()
    module = ModuleType(f"paddleops_plugin_{uuid.uuid4().hex}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look for it there
    token = _LOADING.set((path, ops))
    try:
        exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        line = f"line {frames[-1].lineno}: " if frames else ""
        kind = "" if isinstance(error, Error) else f"{type(error).__name__}: "
        raise Error(f"{line}{kind}{error}") from error
    finally:
        _LOADING.reset(token)
        del sys.modules[module.__name__]


def _registrar(
    op_type: str, role: str, tensor: Any, **settings: str | None
) -> Callable[[Function], Function]:
    require(isinstance(op_type, str), 'the decorator takes the op\'s type: @computes("my_op")')

    def annotation_of(parameter: inspect.Parameter) -> Any:
        is_named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        require(is_named, f"name each operand and attribute, in place of {parameter}")
        if parameter.annotation is not parameter.empty:
            return parameter.annotation
        return Any if parameter.kind is parameter.KEYWORD_ONLY else tensor

    def register(function: Function) -> Function:
        if (loading := _LOADING.get(None)) is None:  # its author's own tests may import the file
            return function
        path, ops = loading
        op = ops.setdefault(op_type, PluginOp(op_type, path))
        require(op.file == path, f"{op.file} has {op_type!r} already")
        require(getattr(op, role) is None, f"{op_type!r} is registered twice")
        for key in ("keeps_lod", "like"):
            is_known = settings.get(key) in (None, *inspect.signature(function).parameters)
            require(is_known, f"{key}={settings.get(key)!r} names none of the function's operands")
        setattr(op, role, with_annotations(function, function, annotation_of))
        vars(op).update({key: value for key, value in settings.items() if value is not None})
        return function

    return register
