"""OpenCV's DNN module, in releases 4 and 5. Only the forms that are known to work in both pass."""

from collections.abc import Callable
from dataclasses import replace

from onnx import helper

from paddleops.converter.base.dtypes import BOOL, FLOAT32, INT32, INT64, is_float, is_integer
from paddleops.converter.base.errors import require
from paddleops.converter.export.targets import portable
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Results, Rules, Step
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import CONSTANT, INPUT, REFUSAL, Node, Value
from paddleops.converter.workarounds import opencv_forms, opencv_layers, opencv_resize
from paddleops.converter.workarounds.opencv_constants import (
    connect_ends,
    fold_remaining,
    is_unfolded,
    unshare_constants,
)
from paddleops.converter.workarounds.opencv_layers import sizes_of
from paddleops.converter.workarounds.opencv_recurrent import is_plain_lstm, unroll
from paddleops.converter.workarounds.opencv_tensors import (
    ACTIVATIONS,
    ARITHMETIC,
    COMPARISONS,
    REDUCTIONS,
    use_blobs,
)

_DECOMPOSITIONS = Rules([opencv_forms.clip_by_min_and_max, *Rules.of(opencv_layers, opencv_resize)])
_CUT = "Cut the model before it with --outputs; `paddleops inspect --vars` lists the names."
_DROP_NMS = "--drop-nms ends the model at its boxes and scores, for cv2.dnn.NMSBoxes."
_HIGHEST_RANK = 8

# The operators, each with what its first operands may be: a tensor, indices or a condition.
# The other operands must be constants.
_OPERANDS = {
    **dict.fromkeys([*ACTIVATIONS, *REDUCTIONS], "t"),
    **dict.fromkeys([*ARITHMETIC, *COMPARISONS, "Conv", "MatMul"], "tt"),
    **dict.fromkeys(["AveragePool", "GlobalAveragePool", "GlobalMaxPool", "MaxPool"], "t"),
    **dict.fromkeys(["BatchNormalization", "InstanceNormalization", "LayerNormalization"], "t"),
    **dict.fromkeys(["ArgMax", "ArgMin", "Clip", "CumSum", "LogSoftmax", "Softmax", "TopK"], "t"),
    **dict.fromkeys(["DepthToSpace", "Pad", "Resize", "Slice", "Transpose"], "t"),
    **dict.fromkeys(["ConvTranspose", "Gemm", "LRN", "LSTM", "PRelu"], "t"),
    **dict.fromkeys(["Gather", "GatherElements"], "ti"),
    **dict.fromkeys(["ScatterElements", "ScatterND"], "tit"),
    "Where": "ctt",
}
_DTYPES = {"t": FLOAT32, "i": INT64, "c": BOOL}


def _is_plain_pool(node: Node) -> bool:
    return node.output_count == 1 and set(node.attributes.get("dilations", [1])) == {1}


def _has_few_updates(node: Node) -> bool:
    x, _, updates = map(sizes_of, node.operands)
    return all(count <= size for count, size in zip(updates, x, strict=True))


_FORMS: dict[str, Callable[[Node], bool]] = {
    "AveragePool": _is_plain_pool,
    "ConvTranspose": lambda node: node.operands[0].rank == 4,
    "LSTM": is_plain_lstm,
    "MaxPool": _is_plain_pool,
    "Pad": lambda node: len(node.inputs) <= 3,
    "ScatterElements": _has_few_updates,
}


def _require_fixed_sizes(traced: Traced) -> Traced:
    refusal = "--target opencv cannot take the input"
    for name, x in traced.inputs.items():
        require(not x.lod, f"{refusal} {name!r}: it has LoD, and OpenCV needs fixed sizes.")
        require(x.rank > 0, f"{refusal} {name!r}: OpenCV 4 cannot be fed a tensor of no axes.")
    for name, x in traced.inputs.items():
        sizes = ",".join(str(size) if isinstance(size, int) else "N" for size in x.shape)
        require(
            x.static_shape is not None,
            f"{refusal} {name!r}, {x}: OpenCV needs fixed sizes. "
            f"Give them with --input-shape {name}={sizes}, with a number for each N.",
        )
    for name, x in {**traced.inputs, **traced.outputs}.items():
        is_empty = 0 in (x.dims or ())
        require(not is_empty, f"--target opencv cannot take {name!r}, {x}, which has no elements.")
    return traced


def _require_small_integers(traced: Traced) -> Traced:
    """Float32 rounds integers past 2**24. An index or a size is smaller, but an id may not be."""
    fed = {x.node: name for name, x in traced.inputs.items() if x.dtype in (INT32, INT64)}
    for node in traced.nodes:
        data = node.operands[:1] if node.op_type.startswith("Gather") else node.operands
        names = [fed[x.node] for x in data if x.node in fed and is_integer(x.dtype)]
        if names and node.op_type not in ("ArgMax", "ArgMin"):
            fed[node] = names[0]
    divided = [node.operands[0] for node in traced.nodes if node.op_type in ("Div", "Mod")]
    for x in (*traced.outputs.values(), *divided):
        require(
            x.node not in fed or not is_integer(x.dtype),
            f"{x.node.origin or 'the model'}: --target opencv cannot take it: OpenCV 4 holds the "
            f"integers of {fed.get(x.node)!r} as float32, which rounds large ones. {_CUT}",
        )
    return traced


def _decompose(traced: Traced) -> Traced:
    def visit(step: Step) -> Results | None:
        return fold_remaining(step) or unroll(step) or _DECOMPOSITIONS.apply(step)

    while True:
        traced = replay(traced, visit)
        with traced.graph.building():
            if not any(
                is_unfolded(node) or _DECOMPOSITIONS.may_apply(node) for node in traced.nodes
            ):
                return traced


def _obstacle(node: Node) -> str | None:
    if node.op_type in (CONSTANT, INPUT, REFUSAL) or not (cause := _cause(node)):
        return None
    if cause.endswith("float16"):
        return f"{cause}. Save the model in float32, and leave out --fp16."
    is_nms = node.origin and node.origin.type.startswith(("multiclass_nms", "matrix_nms"))
    return f"OpenCV has no NMS layer. {_DROP_NMS}" if is_nms else f"{cause}. {_CUT}"


def _cause(node: Node) -> str | None:
    op_type, operands = node.op_type, node.operands
    if node.name and node.pinned:
        return f"OpenCV cannot check for this error as it runs: {node.name}"
    if op_type not in (*_OPERANDS, "Cast", "Concat", "Reshape"):
        return f"it needs ONNX's {op_type}, which OpenCV lacks or gets wrong"
    if fault := next(filter(None, map(_fault_of, operands)), None):
        return fault
    if op_type == "Cast":
        dtype = helper.tensor_dtype_to_np_dtype(node.attributes["to"])
        is_right = FLOAT32 in (dtype, operands[0].dtype) and (
            dtype == FLOAT32 or not is_float(dtype)
        )
        return None if is_right else f"OpenCV cannot convert {operands[0].dtype} to {dtype}"
    kinds = "t" * len(operands) if op_type == "Concat" else _OPERANDS.get(op_type, "t")
    if not all(x.weight for x in operands[len(kinds) :]):
        return f"OpenCV needs constants for the parameters of {op_type}, and here they are computed"
    if all(x.weight for x in operands) and op_type not in COMPARISONS:
        return f"OpenCV cannot compute {op_type} of constants alone"
    if op_type == "Reshape":
        return None
    for x, kind in zip(operands, kinds, strict=False):
        if x.dtype != _DTYPES[kind]:
            return f"OpenCV holds {x.dtype} as float32, in which this {op_type} is not exact"
    if op_type in _FORMS and not _FORMS[op_type](node):
        return f"OpenCV lacks this form of {op_type}"
    return None


def _fault_of(x: Value) -> str | None:
    if x.static_shape is None:
        return "the data decide a size, and OpenCV needs fixed sizes"
    if is_float(x.dtype) and x.dtype != FLOAT32:
        return f"OpenCV computes in float32, not in {x.dtype}"
    if x.rank > _HIGHEST_RANK or (0 in x.shape and not x.weight):
        return f"OpenCV cannot hold a tensor of shape {list(x.shape)}"
    return None


TARGET = replace(
    portable.TARGET,
    name="opencv",
    varying_sizes=False,
    float64=False,
    int64=False,
    fuses_qdq=False,
    obstacle=_obstacle,
    passes={"opencv_sizes": _require_fixed_sizes},
    last_passes={
        "opencv_integers": _require_small_integers,
        "opencv_layers": _decompose,
        "opencv_ends": connect_ends,
        "opencv_tensors": use_blobs,
        "opencv_constants": unshare_constants,
    },
)
