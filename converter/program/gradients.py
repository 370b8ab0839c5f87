"""The schema of a gradient op: some tensors of its own, and the attributes of its forward op."""

import inspect
import re
from collections.abc import Callable
from inspect import Parameter
from typing import Any

from paddleops.converter.program.binding import parameters_of, takes_tensor
from paddleops.converter.program.interpreter import Registry

Rule = Callable[..., Any]

_SUFFIX = re.compile(r"(_double|_grad)?_grad$")


def forward_type(op_type: str) -> str:
    """`tanh` for `tanh_grad`, `tanh_grad_grad` and `tanh_double_grad`, and for `tanh` itself."""
    return _SUFFIX.sub("", op_type)


def register_gradient(
    registry: Registry[Any],
    tensor: Any,
    types: str,
    operands: str,
    forward: Rule | None = None,
    **traits: Any,
) -> Callable[[Rule], Rule]:
    """Register a rule as the gradient ops `types`. Lists of names are strings with spaces between.

    operands: the op's tensors, in Paddle 3's order. One that ends in `?` may be absent.
    forward: the function of the forward op, if the gradient has attributes in common with it.

    The rule gets the tensors by position, and the attributes by name, with the forward op's
    defaults. Its keyword-only parameters are further attributes.
    """
    tensors = [
        Parameter(
            name.removesuffix("?"),
            Parameter.POSITIONAL_OR_KEYWORD,
            annotation=tensor | None if name.endswith("?") else tensor,
        )
        for name in operands.split()
    ]
    inherited = parameters_of(forward) if forward else {}

    def decorate(rule: Rule) -> Rule:
        attributes = {n: p for n, p in inherited.items() if not takes_tensor(p.annotation)}
        attributes |= {n: p for n, p in parameters_of(rule).items() if p.kind is p.KEYWORD_ONLY}
        signature = inspect.Signature([*tensors, *attributes.values()])

        def gradient(*args: Any, **kwargs: Any) -> Any:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            given = [bound.arguments[parameter.name] for parameter in tensors]
            return rule(*given, **{name: bound.arguments[name] for name in attributes})

        gradient.__signature__ = signature  # type: ignore[attr-defined]
        return registry.register(*types.split(), keeps_lod=tensors[0].name, **traits)(gradient)

    return decorate
