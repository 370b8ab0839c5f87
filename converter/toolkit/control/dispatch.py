"""Use a tensor that has variants, by branching on the one that it holds."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from paddleops.converter.base.errors import Error, InternalError, RunError, with_op_type
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.checks import fail_if
from paddleops.converter.toolkit.control.flow import choose
from paddleops.converter.toolkit.control.variants import Variants

Use = Callable[[Value], Sequence[Any]]


def dispatch(x: Variants, use: Use) -> list[Any]:
    """`use(x)`. If it refuses a variant other than the usual one, only that path fails."""
    *others, usual = x.options
    if not others:
        message = "it reads a variable that nothing has assigned, since a loop took no step"
        return list(use(fail_if(usual.tensor, ~usual.is_held, message)))
    rest: Callable[[], Sequence[Any]] = partial(use, usual.tensor)
    for is_held, tensor in others:
        rest = partial(choose, is_held, partial(_fail_at_run_time, use, tensor), rest)
    return list(rest())


def _fail_at_run_time(use: Use, tensor: Value) -> Sequence[Any]:
    try:
        return use(tensor)
    except InternalError:
        raise
    except Error as error:
        failure = RunError(
            f"a variable still holds the number that it started as ({tensor}), "
            "which does not fit here. Did a loop take no step?"
        )
        origin = current().origin
        failure.in_model = with_op_type(origin.type, str(failure)) if origin else str(failure)
        raise failure from error


def merge_variants(x: Variants) -> Value:
    """One tensor of the usual dtype. Its rank may be known only at run time."""
    dtype = x.options[-1].tensor.dtype
    has_one_rank = sum(option.tensor.dtype == dtype for option in x.options) == 1

    def use(tensor: Value) -> list[Value]:
        if tensor.dtype != dtype:
            raise Error(f"an output cannot be both {dtype} and {tensor.dtype}")
        return [tensor if has_one_rank else replace(tensor, dims=None)]

    merged: Value = dispatch(x, use)[0]
    return merged
