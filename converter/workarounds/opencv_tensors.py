"""OpenCV 4 holds each tensor as float32, with two axes or more, whatever the file says.

So its Cast does nothing, its integer division keeps the fraction, it reads no boolean constant, and
it broadcasts a vector as a column. This pass writes the graph in such tensors, OpenCV's blobs, so
that every runtime computes the same. Inputs and outputs keep their types.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import BOOL, FLOAT32, INT32, INT64, DType, is_integer
from paddleops.converter.graph.emit import constant, emit, emit_again, op
from paddleops.converter.graph.inference import Inferred
from paddleops.converter.graph.replay import replay
from paddleops.converter.graph.rule import Results, Step
from paddleops.converter.graph.traced import Traced
from paddleops.converter.graph.value import INPUT, Node, Value
from paddleops.converter.toolkit.shapes import cast, reshape, slice_axis
from paddleops.converter.workarounds.opencv_forms import truncate
from paddleops.converter.workarounds.opencv_layers import numbers_in, sizes_of

ACTIVATIONS = """Abs Acos Asin Atan Atanh Ceil Cos Cosh Elu Erf Exp Floor HardSigmoid
    HardSwish LeakyRelu Log Neg Reciprocal Relu Round Selu Sigmoid Sign Sin Sinh Softsign
    Sqrt Tan Tanh""".split()
ARITHMETIC = ["Add", "Div", "Max", "Min", "Mul", "Pow", "Sub"]
COMPARISONS = ["Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"]
REDUCTIONS = ["ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum"]
_LOGIC: dict[str, Callable[..., Value]] = {
    "And": lambda a, b: a * b,
    "Not": lambda a: 1 - a,
    "Or": lambda a, b: op.Max(a, b),
    "Xor": lambda a, b: op.Abs(a - b),
}
# On integers, these overflow float32's whole numbers or leave them.
_FLOAT_ONLY = ("Pow", "ReduceMean", "ReduceProd")
LARGEST_EXACT = 1 << 24

Form = Callable[..., Value | Sequence[Value] | None]
# For each op type: how many of the first operands are data, and a function of the node and its
# operands that gives the results' numbers as blobs of any shape. The other operands are constant.
_FORMS: dict[str, tuple[int | None, Form]] = {}


def use_blobs(traced: Traced) -> Traced:
    """A node that has no such form stays as it is, for the target's obstacle to name."""
    blobs: dict[Value, Value] = {}

    def visit(step: Step) -> Results | None:
        if not _has_form(step):
            return None
        node = step.node
        count, form = _FORMS[node.op_type]
        data = [_Operand(x, blobs.get(x, x)) for x in node.operands[:count]]
        results = form(node, *data, *node.inputs[len(data) :])
        if results is None:
            return None
        typed: list[Value | None] = []
        numbers = [results] if isinstance(results, Value) else results
        for x, wanted in zip(numbers, step.results, strict=True):
            typed.append(wanted and _as_declared(x, wanted.dtype, wanted.dims))
            if (y := typed[-1]) is not None:
                blobs.setdefault(y, x)
        return typed

    return replay(traced, visit)


def _has_form(step: Step) -> bool:
    node, results = step.node, [each for each in step.results if each]
    if node.op_type not in _FORMS or node.domain:
        return False
    data = node.operands[: _FORMS[node.op_type][0]]
    tensors: list[Value | Inferred] = [*data, *results]
    shapes = [each.dims for each in tensors]
    if not all(dims is not None and all(isinstance(d, int) for d in dims) for dims in shapes):
        return False
    if node.op_type in _FLOAT_ONLY and data[0].dtype != FLOAT32:
        return False
    is_empty = any(0 in (each.dims or ()) for each in results)
    has_constants = all(x.weight for x in node.operands[len(data) :])
    dtypes = all(_is_held(each.dtype) for each in tensors)
    return dtypes and has_constants and not is_empty and all(map(_is_exact, data))


def _is_held(dtype: DType) -> bool:
    return dtype in (BOOL, FLOAT32) or is_integer(dtype)


def _is_exact(x: Value) -> bool:
    if x.dtype not in (INT32, INT64) or not x.weight:
        return True
    numbers = x.weight.read()
    return bool(((numbers >= -LARGEST_EXACT) & (numbers <= LARGEST_EXACT)).all())


def _as_declared(x: Value, dtype: DType, dims: Any) -> Value:
    if not dims:  # It cannot read the empty shape that a Reshape would need.
        x = op.ReduceSum(_reshaped(x, [1, 1]), keepdims=0)
    x = x > _filled(0.5, x) if dtype == BOOL else cast(x, dtype)
    return _reshaped(x, dims) if dims else x


def _reshaped(x: Value, dims: Sequence[Any]) -> Value:
    while x.node.op_type == "Reshape" and not x.node.pinned and x.node.operands[0].static_shape:
        x = x.node.operands[0]
    return reshape(x, dims)


class _Operand:
    """A tensor of the old graph, and its numbers."""

    def __init__(self, declared: Value, numbers: Value) -> None:
        self.dtype, self.shape, self.rank = declared.dtype, sizes_of(declared), declared.rank
        self._numbers = numbers

    def shaped(self, dims: Sequence[int]) -> Value:
        return _reshaped(cast(self._numbers, FLOAT32), dims)

    def blob(self, rank: int = 2) -> Value:
        """With axes of size 1 in front, up to the rank."""
        return self.shaped([1] * (max(rank, 2) - self.rank) + list(self.shape))

    def axis(self, axis: int) -> int:
        """Where an axis is in the blob."""
        return axis % max(self.rank, 1) + min(max(2 - self.rank, 0), 1)


def _form(*op_types: str, data: int | None = 1) -> Callable[[Form], Form]:
    def register(form: Form) -> Form:
        _FORMS.update(dict.fromkeys(op_types, (data, form)))
        return form

    return register


def _aligned(operands: Sequence[_Operand]) -> list[Value]:
    return [x.blob(max(each.rank for each in operands)) for x in operands]


def _filled(number: float, like: Value) -> Value:
    return constant(np.full([1] * like.rank, number, FLOAT32))


@_form("Identity", "Reshape", "Squeeze", "Unsqueeze")
def _same_numbers(node: Node, x: _Operand, *_: Any) -> Value:
    return x.blob()


@_form("Cast")
def _cast(node: Node, x: _Operand) -> Value | None:
    dtype, blob = emit_again(node, node.inputs).dtype, x.blob()
    if dtype == BOOL:
        return _filled(1, blob) - cast(op.Equal(blob, _filled(0, blob)), FLOAT32)
    if x.dtype == FLOAT32:
        return truncate(blob) if is_integer(dtype) else blob
    wraps = dtype.itemsize < 4 and not np.can_cast(x.dtype, dtype)
    return None if wraps else blob


@_form(*ACTIVATIONS)
def _activation(node: Node, x: _Operand) -> Value:
    return emit_again(node, [x.blob()])


@_form("Clip")
def _clip(node: Node, x: _Operand, low: Value | None = None, high: Value | None = None) -> Value:
    """Its own has finite bounds, in order."""
    y, bounds = x.blob(), [numbers_in(each)[0] for each in (low, high) if each is not None]
    if len(bounds) == 2 and -math.inf < bounds[0] < bounds[1] < math.inf:
        return op.Clip(y, *bounds)
    y = y if low is None else op.Max(y, _filled(bounds[0], y))
    return y if high is None else op.Min(y, _filled(bounds[-1], y))


@_form(*ARITHMETIC, *COMPARISONS, data=None)
def _elementwise(node: Node, *operands: _Operand) -> Value:
    y = cast(emit_again(node, _aligned(operands)), FLOAT32)
    return truncate(y) if node.op_type == "Div" and is_integer(operands[0].dtype) else y


@_form(*_LOGIC, data=None)
def _logic(node: Node, *operands: _Operand) -> Value:
    return _LOGIC[node.op_type](*_aligned(operands))


@_form("Mod", data=2)
def _modulo(node: Node, *operands: _Operand) -> Value | None:
    if not is_integer(operands[0].dtype):
        return None
    x, y = _aligned(operands)
    return x - (truncate if node.attributes.get("fmod") else op.Floor)(x / y) * y


@_form("Where", data=3)
def _where(node: Node, *operands: _Operand) -> Value:
    mask, x, y = _aligned(operands)
    if mask.node.op_type == "Cast" and mask.node.operands[0].node.op_type in COMPARISONS:
        return op.Where(mask.node.operands[0], x, y)
    if mask.weight and x.weight and y.weight:
        return op.Where(mask > 0.5, x, y)
    # Pinned, so that a constant mask does not fold to booleans.
    (condition,) = emit("Greater", [mask, _filled(0.5, mask)], pinned=True)
    return op.Where(condition, x, y)


@_form("Expand")
def _expand(node: Node, x: _Operand, sizes: Value) -> Value:
    shape = np.broadcast_shapes(x.shape, tuple(numbers_in(sizes)), (1, 1))
    blob = x.blob(len(shape))
    counts = [new if old == 1 else 1 for old, new in zip(blob.shape, shape, strict=True)]
    return blob * np.ones(counts, FLOAT32)


def _copy_if_fed(x: Value) -> Value:
    """OpenCV 4 has each operand of a Concat written in place, which an input never is."""
    is_fed = x.node.op_type == INPUT
    return emit("Mul", [x, _filled(1, x)], pinned=True)[0] if is_fed else x


@_form("Concat", data=None)
def _concat(node: Node, *parts: _Operand) -> Value:
    blobs = [_copy_if_fed(x.blob()) for x in parts if 0 not in x.shape]
    return op.Concat(*blobs, axis=parts[0].axis(node.attributes["axis"]))


@_form("Transpose")
def _transpose(node: Node, x: _Operand) -> Value:
    return emit_again(node, [x.blob()]) if x.rank > 1 else x.blob()


@_form("Slice")
def _slice(node: Node, x: _Operand, *parameters: Value | None) -> Value:
    """It cannot step backwards, or clamp a bound."""
    starts, ends, axes, steps = (*parameters, None, None)[:4]
    assert starts is not None
    assert ends is not None
    y = x.blob()
    for i, (start, end) in enumerate(zip(numbers_in(starts), numbers_in(ends), strict=True)):
        axis = x.axis(i if axes is None else numbers_in(axes)[i])
        size, step = sizes_of(y)[axis], 1 if steps is None else numbers_in(steps)[i]
        places = range(size)[max(start, -size) : end : step]
        if step == 1:
            y = slice_axis(y, places.start, places.stop, axis)
        else:
            y = _take(y, constant([list(places)]), axis)
    return y


@_form("Pad")
def _pad(node: Node, x: _Operand, pads: Value, *others: Value | None) -> Value | None:
    if others[1:] or node.attributes.get("mode", "constant") != "constant":
        return None
    widths = np.pad(np.reshape(numbers_in(pads), [2, -1]), [(0, 0), (x.axis(0), 0)]).ravel()
    fill = [cast(each, FLOAT32) for each in others if each is not None]
    return op.Pad(x.blob(), widths, *fill) if widths.any() else x.blob()


@_form("Gather", data=2)
def _gather(node: Node, x: _Operand, indices: _Operand) -> Value:
    axis, count = x.axis(node.attributes.get("axis", 0)), math.prod(indices.shape)
    blob, places = x.blob(), indices.shaped([1, count])
    if places.weight and count == 1:
        place = int(numbers_in(places)[0]) % sizes_of(blob)[axis]
        return slice_axis(blob, place, place + 1, axis)
    return _take(blob, places, axis)


def _take(blob: Value, places: Value, axis: int) -> Value:
    """OpenCV 4 takes a matrix of one row for a vector, so the table has three axes."""
    before, size, after = sizes_of(blob)[:axis], blob.shape[axis], sizes_of(blob)[axis + 1 :]
    table = _reshaped(blob, [math.prod(before), size, math.prod(after)])
    taken = op.Gather(table, cast(places, INT64), axis=1)
    return reshape(taken, [*before, places.shape[-1], *after])


@_form("GatherElements", data=2)
def _gather_elements(node: Node, x: _Operand, indices: _Operand) -> Value:
    axis, table, places = x.axis(node.attributes.get("axis", 0)), x.blob(), indices.blob()
    for other, size in enumerate(places.shape):  # it needs them to be equal
        table = table if other == axis else slice_axis(table, 0, size, other)
    return op.GatherElements(table, cast(places, INT64), axis=axis)


@_form("ScatterElements", data=3)
def _scatter_elements(node: Node, x: _Operand, indices: _Operand, updates: _Operand) -> Value:
    attributes = {**node.attributes, "axis": x.axis(node.attributes.get("axis", 0))}
    return op.ScatterElements(x.blob(), cast(indices.blob(), INT64), updates.blob(), **attributes)


@_form("ScatterND", data=3)
def _scatter_nd(node: Node, x: _Operand, indices: _Operand, updates: _Operand) -> Value:
    *places, depth = indices.shape
    count, width = math.prod(places), math.prod(x.shape[depth:])
    table, rows = x.shaped([*x.shape[:depth], width]), updates.shaped([count, width])
    return emit_again(node, [table, cast(indices.shaped([count, depth]), INT64), rows])


@_form(*REDUCTIONS)
def _reduce(node: Node, x: _Operand, axes: Value | None = None) -> Value:
    named = [] if axes is None else numbers_in(axes)
    if not named and not node.attributes.get("noop_with_empty_axes"):
        named = list(range(x.rank))
    y = x.blob()
    reduced = sorted(axis for axis in map(x.axis, named) if y.shape[axis] != 1)
    if len(reduced) == y.rank:  # which would kill OpenCV 4
        y, reduced = x.shaped([1, math.prod(x.shape)]), [1]
    return getattr(op, node.op_type)(y, reduced, keepdims=1) if reduced else y


@_form("ArgMax", "ArgMin")
def _arg_extremum(node: Node, x: _Operand) -> Value:
    attributes = {**node.attributes, "axis": x.axis(node.attributes.get("axis", 0)), "keepdims": 1}
    return cast(getattr(op, node.op_type)(x.blob(), **attributes), FLOAT32)


@_form("Softmax", "LogSoftmax")
def _softmax(node: Node, x: _Operand) -> Value:
    axis = x.axis(node.attributes.get("axis", -1))
    return emit(node.op_type, [x.blob()], {"axis": axis})[0]


@_form("CumSum")
def _cumulative_sum(node: Node, x: _Operand, axis: Value) -> Value:
    return emit_again(node, [x.blob(), x.axis(*numbers_in(axis))])


@_form("TopK")
def _top_k(node: Node, x: _Operand, count: Value) -> Sequence[Value]:
    """It must leave an element out, so one is added that comes after all others."""
    axis, blob = x.axis(node.attributes.get("axis", -1)), x.blob()
    if numbers_in(count) == [blob.shape[axis]]:
        last = -math.inf if node.attributes.get("largest", 1) else math.inf
        blob = op.Pad(blob, [0] * blob.rank + [int(i == axis) for i in range(blob.rank)], last)
    values, places = emit(
        "TopK", [blob, count], {**node.attributes, "axis": axis}, shapes=[None] * 2
    )
    return values, cast(places, FLOAT32)


@_form("MatMul", data=2)
def _matmul(node: Node, a: _Operand, b: _Operand) -> Value:
    """OpenCV 5 fuses a bias into a product with a matrix, and then takes only rows."""
    if b.rank > 2:
        return a.blob(b.rank) @ b.blob(a.rank)
    rows = a.shaped([math.prod(a.shape[:-1]), a.shape[-1]])
    return rows @ b.shaped([b.shape[0], math.prod(b.shape[1:])])
