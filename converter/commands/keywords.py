"""Make the fields of a dataclass the keywords of `paddleops.convert`."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields
from os import PathLike
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol

from paddleops.converter.base.aliases import Source
from paddleops.converter.base.errors import suggestion

if TYPE_CHECKING:
    import onnx

Keywords = ParamSpec("Keywords")


class Convert(Protocol[Keywords]):
    def __call__(
        self,
        source: Source,
        output: str | PathLike[str] | None = None,
        *args: Keywords.args,
        **keywords: Keywords.kwargs,
    ) -> onnx.ModelProto | None:
        """Write a Paddle model to `output` as ONNX or, with no `output`, return it."""


def keywords_of(flags: Callable[Keywords, Any]) -> Callable[[Any], Convert[Keywords]]:
    """Put the fields in place of `**keywords`: for type checkers, for `help`, and in each call."""
    docs = {field.name: field.metadata["doc"] for field in fields(flags)}  # type: ignore[arg-type]

    def decorate(function: Any) -> Any:
        @functools.wraps(function)
        def call(*args: Any, **keywords: Any) -> Any:
            for name in keywords:
                if name not in parameters:
                    raise TypeError(f"convert() has no keyword {name!r}.{suggestion(name, docs)}")
            return function(*args, **keywords)

        signature = inspect.signature(function)
        parameters = {**signature.parameters, **inspect.signature(flags).parameters}
        del parameters["keywords"]
        vars(call)["__signature__"] = signature.replace(parameters=[*parameters.values()])
        lines = [f"{name}: {doc}" for name, doc in docs.items()]
        call.__doc__ = "\n".join([inspect.getdoc(function) or "", *lines])
        return call

    return decorate
