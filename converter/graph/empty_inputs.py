"""Empty tensors on which ONNX Runtime 1.23 fails."""

from collections.abc import Sequence
from typing import Any

from paddleops.converter.dtypes import INT64
from paddleops.converter.graph.emit import op, stands_in_for
from paddleops.converter.graph.shapes import filled, minimum, numbers_of, product, reshape
from paddleops.converter.graph.state import current
from paddleops.converter.graph.value import Value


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
    if graph.portable:  # other runtimes need a constant k
        return None
    node = graph.node(op_type, [x, op.Mul(k, minimum(rows, 1))], attributes, output_count=2)
    return [
        reshape(graph.value(node, index, dtype, None), shape)
        for index, dtype in enumerate((x.dtype, INT64))
    ]


@stands_in_for("Slice")
def _slice_of_nothing(_: str, inputs: list[Any], *__: Any) -> list[Value] | None:
    """An empty axis is inferred to have one element once it is reversed."""
    x, _starts, _ends, *rest = inputs
    axes = rest[0].constant if rest and rest[0] is not None else None
    if x.dims is None or axes is None:
        return None
    return [x.with_lod(())] if all(x.dims[axis] == 0 for axis in axes) else None
