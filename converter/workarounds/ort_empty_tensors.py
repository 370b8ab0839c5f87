"""Empty tensors on which ONNX Runtime fails, and forms that give the answer all the same."""

from collections.abc import Sequence
from typing import Any

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.emit import op, stands_in_for
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.einsum import as_products
from paddleops.converter.toolkit.shapes import filled, minimum, numbers_of, product, reshape


@stands_in_for("TopK")
def _top_of_no_rows(
    op_type: str, inputs: list[Any], attributes: dict[str, Any], count: int
) -> Sequence[Value] | None:
    """TopK divides by its count of rows unless k is 0, so ask for none where there are none."""
    x, k = inputs
    if x.dims is None:
        return None
    axis, shape = attributes.get("axis", -1) % x.rank, list(x.shape)
    rows = product([*shape[:axis], *shape[axis + 1 :]])
    (shape[axis],) = numbers_of(k)
    if isinstance(rows, int):
        return None if rows else [filled(shape, 0, dtype) for dtype in (x.dtype, INT64)]
    graph = current()
    if not graph.target.computed_parameters:
        return _top_with_a_spare_row(x, k, attributes, shape)
    node = graph.node(op_type, [x, op.Mul(k, minimum(rows, 1))], attributes, output_count=2)
    return [
        reshape(graph.value(node, index, dtype, None), shape)
        for index, dtype in enumerate((x.dtype, INT64))
    ]


def _top_with_a_spare_row(
    x: Value, k: Value, attributes: dict[str, Any], shape: Sequence[Dim]
) -> list[Value]:
    """Each other axis that turns out to be empty is padded to 1, and cut back afterwards."""
    graph, axis = current(), attributes.get("axis", -1) % x.rank
    free = [i for i, size in enumerate(shape) if i != axis and isinstance(size, Value)]
    spare = [1 - minimum(size, 1) if i in free else 0 for i, size in enumerate(shape)]
    node = graph.node("TopK", [op.Pad(x, [0] * x.rank + spare), k], attributes, output_count=2)
    results = [graph.value(node, i, dtype, None) for i, dtype in enumerate((x.dtype, INT64))]
    ends = [shape[i] for i in free]
    return [op.Slice(result, [0] * len(free), ends, free, shape=shape) for result in results]


@stands_in_for("Slice")
def _slice_of_nothing(_: str, inputs: list[Any], *__: Any) -> list[Value] | None:
    """An empty axis is inferred to have one element once it is reversed."""
    x, _starts, _ends, *rest = inputs
    axes = rest[0].constant if rest and rest[0] is not None else None
    if x.dims is None or axes is None:
        return None
    return [x.with_lod(())] if all(x.dims[axis] == 0 for axis in axes) else None


@stands_in_for("Einsum")
def _product_of_nothing(
    _: str, inputs: list[Any], attributes: dict[str, Any], __: int
) -> list[Value] | None:
    """Einsum kills the process on an empty operand, and MatMul does not."""
    may_be_empty = any(x.static_shape is None or 0 in x.static_shape for x in inputs)
    return [as_products(inputs, attributes["equation"])] if inputs[1:] and may_be_empty else None
