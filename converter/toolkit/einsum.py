"""Einsum as transposes and matrix products."""

from collections.abc import Sequence

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.shapes import product, reshape, squeeze, transpose


def einsum_by_matmul(operands: Sequence[Value], equation: str) -> Value:
    """One batched product for each operand after the first. The labels are plain letters."""
    left, output = equation.split("->")
    terms = left.split(",")
    x, labels = _diagonal(operands[0], terms[0])
    for position in range(1, len(terms)):
        later = "".join(terms[position + 1 :]) + output
        x, labels = _contract(x, labels, *_diagonal(operands[position], terms[position]), later)
    return _arrange(x, labels, output)


def _diagonal(x: Value, labels: str) -> tuple[Value, str]:
    """x with one axis for each label."""
    sizes = dict(zip(labels, x.shape, strict=True))
    distinct = "".join(sizes)
    if distinct != labels:
        x = op.Einsum(x, equation=f"{labels}->{distinct}", shape=list(sizes.values()))
    return x, distinct


def _contract(x: Value, left: str, y: Value, right: str, kept: str) -> tuple[Value, str]:
    batch = "".join(label for label in left if label in right and label in kept)
    summed = "".join(label for label in left if label in right and label not in kept)
    for label in summed:
        x, y = _broadcast_axes(x, left.index(label), y, right.index(label))
    rows = "".join(label for label in left if label not in right and label in kept)
    columns = "".join(label for label in right if label not in left and label in kept)
    x, y = _arrange(x, left, batch + rows + summed), _arrange(y, right, batch + summed + columns)
    start = len(batch)
    x_split, y_split = start + len(rows), start + len(summed)
    result = _as_matrices(x, start, x_split) @ _as_matrices(y, start, y_split)
    depth = product(x.shape[x_split:])
    if batch and (isinstance(depth, Value) or depth == 0):
        # Over no terms, ONNX Runtime 1.23 leaves stray numbers in a batch of products.
        result = op.Where(depth > 0, result, 0, shape=result.shape)
    shape = [*result.shape[:start], *x.shape[start:x_split], *y.shape[y_split:]]
    return reshape(result, shape), batch + rows + columns


def _broadcast_axes(x: Value, x_axis: int, y: Value, y_axis: int) -> tuple[Value, Value]:
    """Einsum broadcasts a summed axis that turns out to have size 1, and MatMul does not."""
    if x.shape[x_axis] == y.shape[y_axis]:
        return x, y

    def to_size(tensor: Value, axis: int, size: Dim) -> Value:
        shape = [None if i == axis else dim for i, dim in enumerate(tensor.shape)]
        return op.Expand(tensor, [size, *[1] * (tensor.rank - axis - 1)], shape=shape)

    return to_size(x, x_axis, y.shape[y_axis]), to_size(y, y_axis, x.shape[x_axis])


def _as_matrices(x: Value, start: int, split: int) -> Value:
    return reshape(x, [*x.shape[:start], product(x.shape[start:split]), product(x.shape[split:])])


def _arrange(x: Value, labels: str, wanted: str) -> Value:
    """x with its axes in the wanted order, summed over the others."""
    if others := [axis for axis, label in enumerate(labels) if label not in wanted]:
        x = squeeze(op.ReduceSum(x, others), *others)
    remaining = [label for label in labels if label in wanted]
    return transpose(x, map(remaining.index, wanted))
