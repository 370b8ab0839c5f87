"""Empty tensors on which ONNX Runtime fails, and forms that give the answer all the same."""

from collections.abc import Sequence

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.pattern import ANY, pat, var
from paddleops.converter.graph.rule import rewrites
from paddleops.converter.graph.value import Node, Value
from paddleops.converter.toolkit.einsum import einsum_by_matmul
from paddleops.converter.toolkit.shapes import full, maximum, minimum, numbers_of, product, reshape


def _may_have_no_rows(node: Node, x: Value) -> bool:
    sizes = list(x.dims or [1])
    del sizes[node.attributes.get("axis", -1) % len(sizes)]
    return any(isinstance(size, Value) or size == 0 for size in sizes)


@rewrites(pat.TopK(var.x, var.k), when=_may_have_no_rows)
def top_k_of_no_rows(node: Node, x: Value, k: Value) -> Sequence[Value]:
    """TopK divides by its count of rows unless k is 0. So ask for none, or else add a row."""
    axis, shape = node.attributes.get("axis", -1) % x.rank, list(x.shape)
    rows = product([*shape[:axis], *shape[axis + 1 :]])
    (shape[axis],) = numbers_of(k)
    if rows == 0:
        return [full(shape, 0, dtype) for dtype in (x.dtype, INT64)]

    def top_k(x: Value, k: Value) -> list[Value]:
        pinned = current().node("TopK", [x, k], node.attributes, output_count=2, pinned=True)
        return [Value(pinned, 0, x.dtype, None), Value(pinned, 1, INT64, None)]

    if current().target.computed_parameters:
        return [reshape(y, shape) for y in top_k(x, k * minimum(rows, 1))]
    free = [i for i, size in enumerate(shape) if i != axis and isinstance(size, Value)]
    starts, ends = [0] * len(free), [shape[i] for i in free]
    return [op.Slice(y, starts, ends, free, shape=shape) for y in top_k(pad_empty(x, *free), k)]


def _slices_empty_axes(x: Value, axes: Value) -> bool:
    if x.dims is None or 0 not in x.dims or axes.constant is None:
        return False
    return all(x.dims[axis] == 0 for axis in axes.constant)


@rewrites(pat.Slice(var.x, ANY, ANY, var.axes, ...), when=_slices_empty_axes)
def slice_of_nothing(x: Value) -> Value:
    """An empty axis is inferred to have one element once it is reversed."""
    return x.with_lod(())


@rewrites(
    pat.Einsum(ANY, ANY, ..., equation=var.equation),
    when=lambda node: any(x.static_shape is None or 0 in x.static_shape for x in node.operands),
)
def einsum_as_matmul(node: Node, equation: str) -> Value:
    """Einsum kills the process on an empty operand, and MatMul does not."""
    return einsum_by_matmul(node.operands, equation)


def pad_empty(x: Value, *axes: int) -> Value:
    """x with a size of 1 for any of 0 on the axes. An empty batch kills the recurrent kernels."""
    shape = [maximum(size, 1) if axis in axes else size for axis, size in enumerate(x.shape)]
    if shape == list(x.shape):
        return x
    added = [shape[axis] - x.shape[axis] if axis in axes else 0 for axis in range(x.rank)]
    return op.Pad(x, [0] * x.rank + added, shape=shape)
