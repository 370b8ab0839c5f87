"""What can be told of a run-time number from how it was computed."""

from paddleops.converter.graph.emit import as_dim
from paddleops.converter.graph.value import Dim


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
                pending += [operand for operand in node.inputs if operand is not None]
            elif not _is_measured(term):
                return False
    return True


def _is_measured(dim: Dim) -> bool:
    if isinstance(dim, int) or dim.node.op_type != "Gather":
        return False
    source = dim.node.inputs[0]
    return source is not None and source.node.op_type == "Shape"


def is_positive(dim: Dim) -> bool:
    """Whether it is certain to be above 0, as `maximum(size, 1)` and `size + 1` are."""
    term = as_dim(dim)
    if isinstance(term, int):
        return term > 0
    operands = term.node.operands
    if any(x.dims != () or x.dtype.kind != "i" for x in operands[-2:]):
        return False
    numbers = [number for x in operands[-2:] if isinstance(number := as_dim(x), int)]
    if term.node.op_type == "Add":
        return is_size(term) and max(numbers, default=0) > 0
    if term.node.op_type == "Where" and operands[0].node.op_type == "Greater":
        return operands[0].node.operands == operands[1:] and max(numbers, default=0) > 0
    return False
