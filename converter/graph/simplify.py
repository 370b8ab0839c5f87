"""What makes a node needless: constant inputs, a neutral operand, or elements already known."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import INT32, INT64, Array, DType
from paddleops.converter.base.limits import FOLDED_GROWTH_BYTES
from paddleops.converter.graph.builder import SMALL, current
from paddleops.converter.graph.folding import DATA_MOVEMENT, FOLDS, evaluate
from paddleops.converter.graph.inference import Inferred
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.program.ir import Weight

# A large constant is computed anew at each read, so `x + x` over and over doubles the work.
_MOST_STEPS = 200
# Past that, a result of up to this many elements is computed once, and held.
_LARGEST_HELD = 1 << 18
_NEUTRAL_RIGHT = {"Add": 0, "Sub": 0, "Mul": 1, "Div": 1}
_NEUTRAL_LEFT = {"Add": 0, "Mul": 1}
_ARITHMETIC = {"Add": lambda a, b: a + b, "Sub": lambda a, b: a - b, "Mul": lambda a, b: a * b}

Inputs = Sequence[Value | None]


def fold(
    op_type: str, inputs: Inputs, attributes: Mapping[str, Any], result: Inferred
) -> Value | None:
    """The result as a constant. A large one is computed only when it is written."""
    weights = [value.weight if value is not None else None for value in inputs]
    is_constant = all(w or value is None for w, value in zip(weights, inputs, strict=True))
    shape = _static(result)
    if op_type not in FOLDS or not is_constant or shape is None:
        return None
    graph, given = current(), sum(weight.size for weight in set(weights) if weight)
    if math.prod(shape) > max(given, SMALL) and not _may_grow_to(math.prod(shape), result.dtype):
        return None

    steps = 1 + sum(weight.steps for weight in weights if weight)
    if steps > _MOST_STEPS and math.prod(shape) > _LARGEST_HELD:
        return None

    def compute() -> Array:
        array = evaluate(op_type, [w.read() if w else None for w in weights], attributes)
        assert array.shape == shape, f"{op_type} folds to {array.shape}, not {shape}"
        return array.astype(result.dtype, copy=False)

    if math.prod(shape) <= SMALL or steps > _MOST_STEPS:
        return graph.constant(compute())
    return graph.weight(Weight(result.dtype, shape, compute, steps=steps))


def _may_grow_to(size: int, dtype: DType) -> bool:
    graph = current()
    total = graph.grown_bytes + size * dtype.itemsize
    if size > graph.target.largest_fold or total > FOLDED_GROWTH_BYTES:
        return False
    graph.grown_bytes = total
    return True


def unchanged_operand(
    op_type: str, inputs: Inputs, attributes: Mapping[str, Any], result: Inferred
) -> Value | None:
    """The input that the node would hand on as it is."""
    for position, x in enumerate(inputs[:2]):
        if x is None or x.dims is None or (x.dtype, list(x.dims)) != (result.dtype, result.dims):
            continue
        neutral = (_NEUTRAL_LEFT if position else _NEUTRAL_RIGHT).get(op_type)
        if neutral is not None and _is_all(inputs[1 - position], neutral):
            return x
        if position == 0 and _moves_nothing(op_type, len(inputs), attributes):
            return x
    return None


def _moves_nothing(op_type: str, input_count: int, attributes: Mapping[str, Any]) -> bool:
    """Whether the op is the identity, given that it keeps the dtype and the shape."""
    match op_type:
        case "Transpose":
            return "perm" in attributes and list(attributes["perm"]) == sorted(attributes["perm"])
        case "Concat":
            return input_count == 1
        case "Slice":
            return input_count < 5  # steps may reverse
    return op_type in ("Cast", "Expand", "Identity", "Reshape", "Tile")


def _is_all(value: Value | None, number: int) -> bool:
    weight = value.weight if value is not None else None
    return bool(weight and weight.size <= SMALL and (weight.read() == number).all())


def elements_of(value: Value | None) -> tuple[Dim, ...] | None:
    """The elements of a small integer tensor, flattened, where each is known as a Dim."""
    if value is None or value.dtype not in (INT32, INT64):
        return None
    if value.weight and value.weight.size <= SMALL:
        return tuple(value.weight.read().ravel().tolist())
    if value.elements is None and value.dims == () and value.dtype == INT64:
        return (value.with_lod(()),)
    return value.elements


def track_elements(
    op_type: str, inputs: Inputs, attributes: Mapping[str, Any], result: Inferred
) -> tuple[Dim, ...] | None:
    """The result's elements, so that shape arithmetic on known sizes leaves no node."""
    first, shape = inputs[0] if inputs else None, _static(result)
    if first is None or shape is None or result.dtype not in (INT32, INT64):
        return None
    if op_type == "Shape" and first.dims is not None:
        return first.dims[attributes.get("start") : attributes.get("end")]
    if op_type == "Cast":
        return elements_of(first)
    if op_type in DATA_MOVEMENT and math.prod(shape) <= SMALL:
        return _moved_elements(op_type, inputs, attributes)
    if op_type in _ARITHMETIC and len(shape) <= 1 and (shape or result.dtype == INT32):
        left, right = map(elements_of, inputs)
        if left and right:
            pairs = [(left[i % len(left)], right[i % len(right)]) for i in range(math.prod(shape))]
            return tuple(_ARITHMETIC[op_type](a, b) for a, b in pairs)
    return None


def _moved_elements(
    op_type: str, inputs: Inputs, attributes: Mapping[str, Any]
) -> tuple[Dim, ...] | None:
    """Run the op on the elements' positions, to see where each goes."""
    pool: list[Dim] = []
    arrays: list[Array | None] = []
    for position, value in enumerate(inputs):
        if value is None:
            arrays.append(None)
        elif position > 0 and op_type != "Concat":
            if not value.weight:
                return None
            arrays.append(value.weight.read())
        elif (elements := elements_of(value)) is not None:
            arrays.append(np.arange(len(elements)).reshape(value.static_shape or ()) + len(pool))
            pool += elements
        else:
            return None
    return tuple(pool[i] for i in evaluate(op_type, arrays, attributes).flat)


def _static(result: Inferred) -> tuple[int, ...] | None:
    sizes = tuple(dim for dim in result.dims or () if isinstance(dim, int))
    is_static = result.dims is not None and len(sizes) == len(result.dims)
    return sizes if is_static and not result.is_sequence else None
