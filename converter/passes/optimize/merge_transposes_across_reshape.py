"""Two Transposes are one also where a Reshape between them only merges some neighbouring axes.

YOLO's scores go so from planes to rows, and then to planes again for the NMS.
"""

from itertools import pairwise

from paddleops.converter.graph.replay import Step
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.shapes import reshape, transpose

OP_TYPES = ("Transpose",)


def rewrite(step: Step) -> list[Value] | None:
    merged = step.node.operands[0]
    if merged.node.op_type != "Reshape" or merged.node.name or step.readers[merged] > 1:
        return None
    apart = merged.node.operands[0]
    first, second = apart.node.attributes.get("perm"), step.node.attributes.get("perm")
    if first is None or second is None or (sources := _sources(apart, merged)) is None:
        return None
    order = [first[source] for axis in second for source in sources[axis]]
    x = apart.node.operands[0]
    if x.dims is None or _needs_own_sizes(merged):
        return None
    return [reshape(transpose(x, order), [merged.shape[axis] for axis in second])]


def _sources(apart: Value, merged: Value) -> list[range] | None:
    """For each axis, those that it is made of."""
    if apart.dims is None or merged.dims is None or merged.rank >= apart.rank:
        return None
    for axis in range(merged.rank):
        end = axis + 1 + apart.rank - merged.rank
        if (apart.dims[:axis], apart.dims[end:]) == (merged.dims[:axis], merged.dims[axis + 1 :]):
            edges = [*range(axis + 1), *range(end, apart.rank + 1)]
            return [range(*pair) for pair in pairwise(edges)]
    return None


def _needs_own_sizes(merged: Value) -> bool:
    """Sizes that are measured on the old result would keep it in the graph. One can be -1."""
    unknown = [dim for dim in merged.shape if isinstance(dim, Value)]
    return len(unknown) > 1 and any(dim.node.serial > merged.node.serial for dim in unknown)
