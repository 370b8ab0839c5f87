"""What can be told of a run-time number from how it was computed."""

from paddleops.converter.graph.emit import as_dim
from paddleops.converter.graph.pattern import ANY, pat, var
from paddleops.converter.graph.value import Dim

_MEASURED = pat.Gather(pat.Shape(ANY), ANY)
_MAXIMUM = pat.Where(pat.Greater(var.a, var.b), var.a, var.b)


def is_size(dim: Dim) -> bool:
    """Whether it is certain not to be negative, and so is no code such as -1 for "the rest"."""
    pending, seen = [dim], set()
    while pending:
        term = as_dim(pending.pop())
        if isinstance(term, int):
            if term < 0:
                return False
        elif term not in seen:
            seen.add(term)
            node = term.node
            if node.op_type in ("Add", "Mul", "Div") and term.dtype.kind == "i":
                pending += node.operands
            elif _MEASURED.match(node) is None:
                return False
    return True


def is_positive(dim: Dim) -> bool:
    """Whether it is certain to be above 0, as `maximum(size, 1)` and `size + 1` are."""
    term = as_dim(dim)
    if isinstance(term, int):
        return term > 0
    operands = term.node.operands
    if any(x.dims != () or x.dtype.kind != "i" for x in operands[-2:]):
        return False
    numbers = [number for x in operands[-2:] if isinstance(number := as_dim(x), int)]
    is_sum_of_sizes = term.node.op_type == "Add" and is_size(term)
    return bool(is_sum_of_sizes or _MAXIMUM.match(term.node)) and max(numbers, default=0) > 0
