"""Users' NumPy functions as Python custom ops.

The library's table of ops lasts as long as the process, and adding to a domain that is in use
kills its sessions. So each signature has a domain to itself, and what is registered there only
looks up the function of the session that is running.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require

Functions = Mapping[str, Callable[..., Any]]

DOMAIN_PREFIX = "paddleops.plugin."
_DTYPES = ("bool", "int32", "int64", "float32", "float64")
_DOMAIN = re.compile(
    rf"{re.escape(DOMAIN_PREFIX)}(\w*)\.(\w+)\.in((?:_\w+)?)\.out((?:_[a-z0-9]+x\d\d?)+)"
)
_RUNNING: ContextVar[Functions] = ContextVar("functions")


@dataclass(frozen=True)
class PluginNode:
    """A node's type. It also takes its call as JSON, first, and gives a status, last."""

    plugin: str
    op_type: str
    inputs: tuple[str, ...]
    outputs: tuple[tuple[str, int], ...]  # dtypes and ranks

    def __post_init__(self) -> None:
        require(self.op_type.isidentifier(), f"a Python custom op cannot be named {self.op_type!r}")
        for dtype in (*self.inputs, *(dtype for dtype, _ in self.outputs)):
            require(dtype in _DTYPES, f"Python custom ops take {', '.join(_DTYPES)}, not {dtype}")

    @property
    def domain(self) -> str:
        plugin = re.sub(r"\W", "_", self.plugin, flags=re.ASCII)
        inputs = "".join(f"_{dtype}" for dtype in self.inputs)
        outputs = "".join(f"_{dtype}x{rank}" for dtype, rank in self.outputs)
        return f"{DOMAIN_PREFIX}{plugin}.{self.op_type}.in{inputs}.out{outputs}"

    @classmethod
    def of_domain(cls, domain: str) -> "PluginNode | None":
        if not (match := _DOMAIN.fullmatch(domain)):
            return None
        plugin, op_type, inputs, outputs = match.groups()
        results = (result.rpartition("x") for result in outputs.split("_")[1:])
        types = tuple((dtype, int(rank)) for dtype, _, rank in results)
        return cls(plugin, op_type, tuple(inputs.split("_")[1:]), types)

    def compute(self, text: Array, *operands: Array) -> tuple[Any, ...]:
        call = json.loads(text.tobytes())
        arguments = call["attributes"] | {
            name: operands[at] if isinstance(at, int) else tuple(operands[i] for i in at)
            for name, at in call["operands"].items()
        }
        returned = _RUNNING.get()[self.op_type](**arguments)
        groups = zip(returned if type(returned) is tuple else (returned,), call["counts"])  # noqa: B905
        results = [x for group, count in groups if count for x in _as_list(group)]
        for result, (dtype, _), shape in zip(results, self.outputs, call["shapes"], strict=True):
            _require_type(result, dtype, arguments[call["like"]].shape if call["like"] else shape)
        return tuple(results)


@contextmanager
def running(functions: Functions) -> Iterator[None]:
    token = _RUNNING.set(functions)
    try:
        yield
    finally:
        _RUNNING.reset(token)


def _as_list(result: Any) -> list[Any]:
    return result if isinstance(result, list) else [result]


def _require_type(result: Any, dtype: str, shape: Any) -> None:
    """The rest of the graph was built on this type."""
    given = np.asarray(result)
    fits = given.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, given.shape, strict=True)
    )
    require(
        fits and given.dtype == dtype,
        f"a result is {given.dtype}{list(given.shape)}, and must be {dtype}{list(shape)}",
    )
