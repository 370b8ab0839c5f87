"""A last pass that gives a graph the faults of the CUDA provider's kernels, to run on the CPU.

They were read in the source of ONNX Runtime 1.27. Where the outcome on a GPU is a matter of chance,
this takes the worst one. Where it is garbage, this fails.
"""

from dataclasses import replace

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, INT64, is_float, is_integer
from paddleops.converter.graph.emit import emit, op
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Rules
from paddleops.converter.graph.traced import Traced
from paddleops.converter.toolkit import cast, fail_if, full
from paddleops.converter.workarounds import ONNX_RUNTIME


def with_cuda_faults(target):
    return replace(target, passes={**target.passes, "cuda_faults": _imitate})


def without_cuda_workarounds(target):
    passes = {**target.passes, "workarounds": ONNX_RUNTIME}
    abilities = {"stable_top_k": True, "pool_indices": True}
    return replace(target, workarounds=ONNX_RUNTIME, passes=passes, **abilities)


def _imitate(traced: Traced):
    traced.graph.target = replace(traced.graph.target, workarounds=Rules([]))
    return replay(traced, _visit)


def _visit(step):
    node = step.node
    fault = _reduction if node.op_type.startswith("Reduce") else _FAULTS.get(node.op_type)
    results = fault(node, *node.inputs) if fault and not node.domain else None
    return results if results is None or isinstance(results, list) else [results]


def _run(node, *inputs, **changes):
    shapes = [None] * node.output_count
    attributes = {**node.attributes, **changes}
    return list(emit(node.op_type, inputs, attributes, shapes=shapes, name=node.name, pinned=True))


def _flipped(x, axis):
    return emit("Slice", [x, [-1], [-(1 << 62)], [axis], [-1]], shapes=[x.dims], pinned=True)[0]


def _reduction(node, x, axes=None):
    """It throws on an empty axis, computes integers in float32, and copies a lone element."""
    assert x.dims is None or x.rank <= 8, "cuDNN takes at most 8 axes"
    sizes = op.Shape(x) if axes is None else op.Gather(op.Shape(x), axes)
    x = fail_if(x, op.Equal(sizes, 0), "CUDA cannot reduce an empty axis")
    (y,) = _run(node, cast(x, FLOAT32) if is_integer(x.dtype) else x, axes)
    y = cast(y, x.dtype)
    if node.op_type in ("ReduceL1", "ReduceL2") or is_integer(x.dtype):
        is_lone = op.Equal(op.Size(x), op.Size(y))
        firsts = op.Slice(op.Reshape(x, [-1]), [0], [op.Size(y)])
        y = op.Where(is_lone, op.Reshape(firsts, op.Shape(y), allowzero=1), y)
    return y


def _top_k(node, x, k):
    """Ties come in any order, and rows are padded with the last finite number.

    On a GPU, ties keep their order in rows of up to 256, which would hide this in small cases.
    """
    axis, largest = node.attributes.get("axis", -1) % x.rank, node.attributes.get("largest", 1)
    x = _flipped(x, axis)
    size = x.shape[axis]
    if is_float(x.dtype):
        padding = np.finfo(x.dtype).min if largest else np.finfo(x.dtype).max
        shape = [*x.shape[:axis], 1, *x.shape[axis + 1 :]]
        x = op.Concat(x, full(shape, padding, x.dtype), axis=axis)
    values, indices = _run(node, x, k)
    return [values, op.Where(indices < size, size - 1 - indices, indices)]


def _scatter_elements(node, x, index, updates):
    """Any writer may be the last, and integers are reduced as floats of the same bits."""
    reduction, axis = node.attributes.get("reduction"), node.attributes.get("axis", 0)
    if reduction is None:
        return _run(node, x, _flipped(index, axis), _flipped(updates, axis))
    if not is_integer(x.dtype):
        return None
    if x.dtype != INT64 or reduction == "mul":
        return x * 0
    message = "CUDA reads a negative integer as a NaN"
    return _run(node, fail_if(x, x < 0, message), index, fail_if(updates, updates < 0, message))


def _scatter_nd(node, x, index, updates):
    return _run(node, x, _flipped(index, 0), _flipped(updates, 0)) if index.rank > 1 else None


def _gather(node, x, index):
    """A bad index is no error."""
    axis = node.attributes.get("axis", 0)
    if index.weight or x.dims is None:
        return None
    size = cast(x.shape[axis], index.dtype)
    return _run(node, x, op.Where((index < -size) | (index >= size), 0, index))


def _average_pool(node, x):
    pads = node.attributes.get("pads", [])
    is_counted = node.attributes.get("count_include_pad")
    pairs = zip(pads, pads[len(pads) // 2 :], strict=False)
    assert not is_counted or all(end <= start for start, end in pairs), "CUDA drops the end pads"


def _max_pool(node, x):
    assert node.output_count == 1, "CUDA finds the first maximum by columns"


def _non_max_suppression(node, boxes, scores, most, threshold, *others):
    """It suppresses at the threshold too, as the CPU does with the float before it."""
    return _run(node, boxes, scores, most, threshold * (1 - 2.0**-24), *others)


def _abs(node, x):
    """It gives -0 for 0. The CPU's Where would lose that sign."""
    return x * cast(cast(x > 0, FLOAT32) * 2 - 1, x.dtype) if is_float(x.dtype) else None


def _sign(node, x):
    return cast(x > 0, x.dtype) - cast(x < 0, x.dtype) if x.dtype.itemsize > 2 else None


_FAULTS = {
    "Abs": _abs,
    "AveragePool": _average_pool,
    "Gather": _gather,
    "GatherElements": _gather,
    "MaxPool": _max_pool,
    "NonMaxSuppression": _non_max_suppression,
    "ScatterElements": _scatter_elements,
    "ScatterND": _scatter_nd,
    "Sign": _sign,
    "TopK": _top_k,
}
