"""Lowerings: each canonical op as ONNX. One file per family; `reference/` has the same files."""

from collections.abc import Sequence
from typing import Any

from paddleops.converter.dtypes import INT64
from paddleops.converter.errors import require
from paddleops.converter.graph import Value, cast, numbers_of
from paddleops.converter.interpreter import Interpreter, Registry

_REGISTRY = Registry(__name__)
lowers = _REGISTRY.register


class Lowering(Interpreter):
    registry = _REGISTRY

    def numbers(self, tensor: Any, kind: type) -> list[Any]:
        require(isinstance(tensor, Value), f"it must be numbers, not {tensor}")
        numbers = numbers_of(tensor)
        return [cast(n, INT64) if kind is int and isinstance(n, Value) else n for n in numbers]

    def operand(self, given: Any, classes: tuple[type, ...]) -> Any:
        return given if isinstance(given, classes) else None

    def stored(self, result: Any, lod_source: Any) -> Any:
        is_shared = isinstance(result, Value) and isinstance(lod_source, Value)
        return result.with_lod(lod_source.lod) if is_shared else result

    def as_output(self, value: Any) -> tuple[Value, Sequence[Value]]:
        require(isinstance(value, Value), f"it is {value}, which ONNX Runtime cannot return")
        return value, value.lod
