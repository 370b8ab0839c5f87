"""The one way that a standard node enters the graph."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from onnx import helper

from paddleops.converter.base.dtypes import BOOL, FLOAT32, INT64, DType, is_integer
from paddleops.converter.graph import simplify
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.inference import Inferred, infer, schema_of
from paddleops.converter.graph.target import OPSET
from paddleops.converter.graph.value import Dim, Value

Shape: TypeAlias = Sequence[Dim | None]
# Given a node's type, inputs, attributes and count of outputs: other results, or None to decline.
StandIn: TypeAlias = Callable[[str, list[Any], dict[str, Any], int], Sequence[Value] | None]

_STAND_INS: dict[str, list[StandIn]] = defaultdict(list)
# Two equal nodes of these types are two draws.
_RANDOM = {"Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"}


def stands_in_for(*op_types: str) -> Callable[[StandIn], StandIn]:
    """Register a way round ops that a runtime lacks. The first that does not decline is used."""

    def register(function: StandIn) -> StandIn:
        for op_type in op_types:
            _STAND_INS[op_type].append(function)
        return function

    return register


class _Ops:
    """`op.Exp(x)` emits an ONNX node of opset 18, and gives its one result.

    An input may be a Value, None, a number, an array or a list of Dims. A number takes the dtype
    of the Values beside it. `shape=` states what inference cannot know, with None for a size.
    """

    def __getattr__(self, op_type: str) -> Callable[..., Value]:
        def call(*inputs: Any, shape: Shape | None = None, **attributes: Any) -> Value:
            return emit(op_type, inputs, attributes, shapes=[shape])[0]

        return call


op = _Ops()


def emit(
    op_type: str,
    inputs: Sequence[Any],
    attributes: Mapping[str, Any] | None = None,
    *,
    shapes: Sequence[Shape | None] = (None,),
    name: str = "",
) -> tuple[Value, ...]:
    """A node with as many results as there are `shapes`. The results have no LoD."""
    graph = current()
    operands = _operands(op_type, inputs)
    attributes = {key: value for key, value in (attributes or {}).items() if value is not None}
    key = (op_type, *operands, _hashable(attributes), len(shapes), name)
    if (known := graph.recall(key)) is not None:
        return tuple(map(restated, known, shapes))

    inferred = infer(schema_of(op_type, OPSET), operands, attributes, len(shapes))
    results = list(map(_merged, inferred, shapes))
    values = _new_values(op_type, operands, attributes, results, name)
    if op_type not in _RANDOM:
        graph.scope.emitted[key] = values
    return values


def constant(given: Any, dtype: DType | None = None) -> Value:
    """Numbers as a Value: int64 or float32 unless told. A Value is handed back, cast if need be."""
    if isinstance(given, list | tuple) and any(isinstance(item, Value) for item in given):
        given = vector(given)
    if isinstance(given, Value):
        is_right = dtype is None or dtype == given.dtype
        return given if is_right else op.Cast(given, to=helper.np_dtype_to_tensor_dtype(dtype))
    array = np.asarray(given)
    if dtype is None and not isinstance(given, np.ndarray | np.generic):
        is_whole = array.dtype.kind in "iu" or array.size == 0
        dtype = BOOL if array.dtype == BOOL else INT64 if is_whole else FLOAT32
    with np.errstate(all="ignore"):
        return current().constant(array.astype(dtype or array.dtype, copy=False))


def vector(dims: Sequence[Dim]) -> Value:
    """Dims as one int64 tensor."""
    pieces: list[Value] = []
    for is_known, run in groupby(dims, lambda dim: not isinstance(dim, Value)):
        if is_known:
            pieces.append(constant(list(run), INT64))
        else:
            pieces += map(_alone, run)
    return op.Concat(*pieces, axis=0) if pieces else constant([], INT64)


def _alone(dim: Any) -> Value:
    """A Dim as a tensor of one element. For a vector's length, that is its Shape."""
    source = dim.node.inputs[0] if dim.node.op_type == "Gather" else None
    if source is not None and source.node.op_type == "Shape" and source.dims == (1,):
        return replace(source, elements=(dim,))
    return op.Unsqueeze(dim, [0])


def _new_values(
    op_type: str,
    operands: list[Value | None],
    attributes: dict[str, Any],
    results: list[Inferred],
    name: str,
) -> tuple[Value, ...]:
    graph, elements = current(), None
    if len(results) == 1 and not name:
        call = (op_type, operands, attributes, results[0])
        for shortcut in (simplify.unchanged, simplify.folded):
            if (value := shortcut(*call)) is not None:
                return (value.with_lod(()),)
        elements = simplify.tracked_elements(*call)
        if elements is not None and (value := _from_elements(elements, results[0])) is not None:
            return (value,)
    for stand_in in _STAND_INS[op_type]:
        if (others := stand_in(op_type, operands, attributes, len(results))) is not None:
            return tuple(restated(v, r.dims) for v, r in zip(others, results, strict=True))
    node = graph.node(op_type, operands, attributes, output_count=len(results), name=name)
    values = [
        graph.value(node, index, result.dtype, result.dims, is_sequence=result.is_sequence)
        for index, result in enumerate(results)
    ]
    return tuple(values) if elements is None else (replace(values[0], elements=elements),)


def _from_elements(elements: tuple[Dim, ...], result: Inferred) -> Value | None:
    if all(isinstance(element, int) for element in elements):
        return constant(np.reshape(np.array(elements), result.dims), result.dtype)
    is_one_dim = result.dims == [] and result.dtype == INT64
    return constant(elements[0]) if is_one_dim else None


def _operands(op_type: str, inputs: Sequence[Any]) -> list[Value | None]:
    inputs = list(inputs)
    while inputs and inputs[-1] is None:
        inputs.pop()
    type_names = _input_types(op_type)
    types = [type_names[min(position, len(type_names) - 1)] for position in range(len(inputs))]
    dtypes = {t: x.dtype for t, x in zip(types, inputs, strict=True) if isinstance(x, Value)}
    if op_type == "Pow":
        dtypes.setdefault("T1", dtypes.get("T", FLOAT32))
    return [_operand(x, dtypes.get(t)) for t, x in zip(types, inputs, strict=True)]


def _operand(given: Any, dtype: DType | None) -> Value | None:
    if given is None or isinstance(given, Value):
        return given
    if isinstance(given, float) and dtype is not None and is_integer(dtype) and given % 1:
        raise ValueError(f"{given} is not {dtype}")
    return constant(given, dtype)


@cache
def _input_types(op_type: str) -> list[str]:
    return [formal.type_str for formal in schema_of(op_type, OPSET).inputs]


def _merged(inferred: Inferred, stated: Shape | None) -> Inferred:
    return inferred._replace(dims=_merged_dims(inferred.dims, stated))


def _merged_dims(known: Shape | None, stated: Shape | None) -> list[Dim | None] | None:
    if stated is None:
        return None if known is None else list(known)
    if known is None:
        known = [None] * len(stated)
    dims: list[Dim | None] = []
    for old, new in zip(known, map(as_dim, stated), strict=True):
        if isinstance(old, int) and isinstance(new, int) and old != new:
            raise ValueError(f"the shape {list(stated)} is stated for {list(known)}")
        dims.append(old if isinstance(old, int) or new is None else new)
    return dims


def restated(value: Value, stated: Shape | None) -> Value:
    """The value, with sizes that the caller knows and inference does not."""
    if stated is None or value.is_sequence:
        return value
    dims = _merged_dims(value.dims, stated)
    return replace(value, dims=current().value(value.node, value.index, value.dtype, dims).dims)


def as_dim(given: Any) -> Any:
    """A size as an int where it is known, be it a NumPy integer or a constant Value."""
    if isinstance(given, Value) and given.weight:
        given = given.weight.read()
    return int(given) if isinstance(given, np.ndarray | np.integer) else given


def _hashable(given: Any) -> Any:
    if isinstance(given, dict):
        return tuple((key, _hashable(value)) for key, value in sorted(given.items()))
    if isinstance(given, list | tuple):
        return tuple(map(_hashable, given))
    return (given.dtype, given.shape, given.tobytes()) if isinstance(given, np.ndarray) else given
