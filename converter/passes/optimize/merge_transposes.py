"""Two Transposes in a row are one, or none."""

from itertools import pairwise

from paddleops.converter.graph.emit import op
from paddleops.converter.graph.pattern import ANY, pat, var
from paddleops.converter.graph.rule import Step, rewrites
from paddleops.converter.graph.value import Value
from paddleops.converter.toolkit.shapes import reshape, transpose

_FIRST = pat.Transpose(var.x, perm=var.first)


@rewrites(pat.Transpose(var.middle(_FIRST), perm=var.second))
def merge_transposes(middle: Value, second: list[int]) -> Value:
    return transpose_once(middle, second)


def transpose_once(x: Value, order: list[int]) -> Value:
    """If x is itself transposed, its source is transposed instead."""
    if found := _FIRST.match(x.node):
        x, order = found["x"], [found["first"][axis] for axis in order]
    return x if order == sorted(order) else op.Transpose(x, perm=order)


@rewrites(pat.Transpose(var.merged(pat.Reshape(var.apart(_FIRST), ANY)), perm=var.second))
def merge_transposes_across_reshape(
    step: Step, x: Value, apart: Value, merged: Value, first: list[int], second: list[int]
) -> Value | None:
    """The Reshape may only merge neighbouring axes, as it does between YOLO's head and its NMS."""
    sources = _sources(apart, merged)
    if step.readers[merged] > 1 or sources is None or x.dims is None or _needs_own_sizes(merged):
        return None
    order = [first[source] for axis in second for source in sources[axis]]
    return reshape(transpose(x, order), [merged.shape[axis] for axis in second])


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
