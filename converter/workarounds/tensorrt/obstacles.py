"""Why TensorRT cannot take a node of a finished graph."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from onnx import helper

from paddleops.converter.graph.traced import inputs_read_by, reachable
from paddleops.converter.graph.value import CONSTANT, INPUT, REFUSAL, Node, Subgraph, Value
from paddleops.converter.workarounds.tensorrt.operators import (
    ANYWHERE,
    AXES,
    DTYPES,
    LARGEST_K,
    LARGEST_RANK,
    SIZES,
    largest_k,
)

_CUT = "You can cut the model before this op with --outputs, or use another target."
_DROP_NMS = "Use --drop-nms, and suppress the boxes in your own code."
_FIX_SIZES = "Fixing the inputs' sizes with --input-shape may be enough."
_MOST_ELEMENTS = 2**31 - 1

_RESIZE_MODES = {
    "mode": ("nearest", "linear", "cubic"),
    "coordinate_transformation_mode": (
        "half_pixel",
        "pytorch_half_pixel",
        "asymmetric",
        "align_corners",
    ),
    "antialias": (0,),
    "keep_aspect_ratio_policy": ("stretch",),
    "exclude_outside": (0,),
}
# What each attribute may be, if it is given.
_ATTRIBUTES: dict[str, dict[str, tuple[Any, ...]]] = {
    "BatchNormalization": {"training_mode": (0,)},
    "GRU": {"layout": (0,)},
    "LpNormalization": {"p": (1, 2)},
    "LpPool": {"p": (1, 2)},
    "LSTM": {"input_forget": (0,), "layout": (0,)},
    "Resize": _RESIZE_MODES,
    "RNN": {"layout": (0,)},
    "ScatterND": {"reduction": ()},
    "TopK": {"sorted": (1,)},
}
_WINDOWED = ("AveragePool", "Conv", "ConvTranspose", "InstanceNormalization", "LpPool", "MaxPool")
_RANKS = {
    **dict.fromkeys(_WINDOWED, (3, 4, 5)),
    **dict.fromkeys(["DepthToSpace", "GridSample", "LRN", "SpaceToDepth"], (4,)),
}
_ONE_RESULT = ("LayerNormalization", "MaxPool")


def obstacle(node: Node) -> str | None:
    """The first reason, and the way out."""
    reason = next(_reasons(node), None)
    if reason is None:
        return None
    is_nms = node.origin and node.origin.type.startswith(("multiclass_nms", "matrix_nms"))
    return f"{reason} {_DROP_NMS if is_nms else _CUT}"


def _reasons(node: Node) -> Iterator[str]:
    if node.op_type in (CONSTANT, INPUT, REFUSAL):
        return
    if "Sequence" in node.op_type.removeprefix("ReverseSequence"):
        yield f"TensorRT has no sequences, which a tensor array needs. {_FIX_SIZES}"
    if node.domain or node.op_type not in DTYPES:
        yield f"TensorRT has no {node.op_type}."
    yield from _dtypes(node)
    yield from _sizes(node)
    yield from _forms(node)
    if node.op_type in _SPECIAL:
        yield from _SPECIAL[node.op_type](node)


def _dtypes(node: Node) -> Iterator[str]:
    names = [x.dtype.name for x in node.operands]
    for key in node.attributes.keys() & {"to", "dtype"}:
        names.append(helper.tensor_dtype_to_np_dtype(node.attributes[key]).name)
    allowed = ANYWHERE | DTYPES[node.op_type]
    if node.op_type == "QuantizeLinear":
        allowed |= {"int8"}
    for name in names:
        if node.origin is None and name not in allowed:
            yield f"the model has an input of {name}, on which TensorRT cannot compute."
        if name == "uint8" and name not in allowed:
            yield "TensorRT takes uint8 only as an input or an output, next to a cast."
        if name == "int8" and name not in allowed:
            yield "TensorRT takes int8 only as quantised numbers."
        if name not in allowed:
            yield f"it computes in {name}, which TensorRT lacks."
    if node.operands and node.data_dtype.name not in DTYPES[node.op_type]:
        yield f"TensorRT has no {node.op_type} of {node.data_dtype}."


def _sizes(node: Node) -> Iterator[str]:
    for x in node.operands:
        if x.dims is None and x.node.op_type in ("If", "Loop"):
            yield "TensorRT must know each tensor's rank, and an operand's varies."
        if len(x.dims or ()) > LARGEST_RANK:
            yield f"it needs a tensor of rank {x.rank}, and TensorRT's limit is {LARGEST_RANK}."
        if math.prod(x.static_shape or ()) > _MOST_ELEMENTS:
            yield f"it needs a tensor of over {_MOST_ELEMENTS} elements, which is TensorRT's limit."
    shape = node.operands[1] if node.op_type in ("Expand", "Reshape") else None
    if shape is not None and shape.dims is not None and shape.static_shape is None:
        yield f"TensorRT must know each tensor's rank, and the result's varies. {_FIX_SIZES}"


def _forms(node: Node) -> Iterator[str]:
    op_type, attributes = node.op_type, node.attributes
    for key, allowed in _ATTRIBUTES.get(op_type, {}).items():
        if key in attributes and attributes[key] not in allowed:
            yield f"TensorRT has no {op_type} with {key} {attributes[key]}."
    if op_type.endswith("Pool") and set(attributes.get("dilations", ())) - {1}:
        yield "TensorRT has no pooling with dilations."
    if op_type in _ONE_RESULT and node.output_count > 1:
        yield f"TensorRT gives only the first result of {op_type}."
    dims = node.operands[0].dims if op_type in _RANKS else None
    if dims is not None and len(dims) not in _RANKS[op_type]:
        yield f"TensorRT has no {op_type} of rank {len(dims)}."
    axes = node.inputs[AXES[op_type] :][:1] if op_type in AXES else ()
    if any(x is not None and not x.weight for x in axes):
        yield f"TensorRT needs the axes of {op_type} to be constants."


def _cast(node: Node) -> Iterator[str]:
    (x,) = node.operands
    if x.dtype.name == "uint8" and (x.node.op_type != INPUT or x.node.scope.parent):
        yield "TensorRT takes uint8 only as an input or an output, next to a cast."


def _conv_transpose(node: Node) -> Iterator[str]:
    if min(node.attributes.get("pads", [0])) < 0:
        yield "TensorRT has no ConvTranspose with negative pads."


def _einsum(node: Node) -> Iterator[str]:
    if node.attributes["equation"] != node.attributes["equation"].lower():
        yield "TensorRT takes only small letters in an Einsum."


def _if(node: Node) -> Iterator[str]:
    sides = (node.attributes[key].outputs for key in ("then_branch", "else_branch"))
    for a, b in zip(*sides, strict=True):
        if a.dims is not None and b.dims is not None and a.rank != b.rank:
            yield "TensorRT needs both branches to give the same ranks."


def _loop(node: Node) -> Iterator[str]:
    body: Subgraph = node.attributes["body"]
    step, go, *state = body.inputs
    inner = [each for each in reachable(body.outputs) if each.serial >= step.node.serial]
    if not all(map(_keeps_sizes, state, body.outputs[1:])) or any(
        _has_varying_sizes(each, body) for each in inner
    ):
        yield f"TensorRT needs a loop's tensors to have the same sizes at every step. {_FIX_SIZES}"
    is_counted = node.inputs[0] is not None
    if len(body.outputs) > len(state) + 1 and not (is_counted and body.outputs[0] == go):
        yield "TensorRT stacks a loop's results only if it knows the number of steps beforehand."
    if not is_counted and step.node in inner:
        yield "TensorRT numbers a loop's steps only if it knows their number beforehand."


def _keeps_sizes(before: Value, after: Value) -> bool:
    return before == after or (before.dims is not None and before.dims == after.dims)


def _has_varying_sizes(node: Node, body: Subgraph) -> bool:
    sizes = node.inputs[SIZES.get(node.op_type, slice(0))]
    reads = (read for x in sizes if x is not None for read in inputs_read_by(x))
    return any(read.scope is body.scope for read in reads)


def _quantizer(node: Node) -> Iterator[str]:
    x, scale, *zero = node.operands
    if any(each.constant is None or each.constant.any() for each in zero):
        yield "TensorRT quantises only with a zero point of 0."
    if scale.constant is None:
        yield "TensorRT quantises only with scales that are constants."
    elif not (scale.constant > 0).all():
        yield "TensorRT quantises only with scales above 0."
    if node.op_type == "DequantizeLinear" and x.node.op_type not in (CONSTANT, "QuantizeLinear"):
        yield "TensorRT takes int8 only as quantised numbers."


def _recurrent(node: Node) -> Iterator[str]:
    if node.attributes.get("direction") == "bidirectional":
        activations = list(node.attributes.get("activations", ()))
        half = len(activations) // 2
        if activations[:half] != activations[half:]:
            yield "TensorRT needs both directions to have the same activations."


def _resize(node: Node) -> Iterator[str]:
    scales = node.inputs[2]
    if "axes" in node.attributes and scales is not None and not scales.weight:
        yield f"TensorRT resizes chosen axes only by constant scales. {_FIX_SIZES}"


def _scatter(node: Node) -> Iterator[str]:
    x, index, _ = node.operands
    if node.attributes.get("reduction", "none") == "none":
        for size, count in zip(x.dims or (), index.dims or (), strict=False):
            if isinstance(size, int) and isinstance(count, int) and count > size:
                yield "TensorRT cannot scatter more elements along an axis than it holds."


def _top_k(node: Node) -> Iterator[str]:
    if largest_k(node) > LARGEST_K:
        yield f"TensorRT's TopK gives {LARGEST_K} elements at most. {_FIX_SIZES}"


_SPECIAL: dict[str, Callable[[Node], Iterator[str]]] = {
    "Cast": _cast,
    "ConvTranspose": _conv_transpose,
    "DequantizeLinear": _quantizer,
    "Einsum": _einsum,
    "GRU": _recurrent,
    "If": _if,
    "Loop": _loop,
    "LSTM": _recurrent,
    "QuantizeLinear": _quantizer,
    "Resize": _resize,
    "RNN": _recurrent,
    "ScatterElements": _scatter,
    "TopK": _top_k,
}
