"""Add a node to the graph: infer its results, fold it if possible, and apply the workarounds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from onnx import defs, helper

from paddleops.converter.base.dtypes import BOOL, FLOAT32, INT64, DType, is_integer
from paddleops.converter.base.errors import require
from paddleops.converter.graph import simplify
from paddleops.converter.graph.builder import current
from paddleops.converter.graph.inference import Inferred, infer, input_types, schema_of
from paddleops.converter.graph.rule import Step
from paddleops.converter.graph.target import OPSET
from paddleops.converter.graph.value import Dim, Node, Value

Shape: TypeAlias = Sequence[Dim | None]

# Two equal nodes of these types are two draws.
_RANDOM = {"Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"}


@dataclass(frozen=True)
class Operators:
    """`op.Exp(x)` emits an ONNX node, and gives its one result.

    An input may be a Value, None, a number, an array or a list of Dims. A number takes the dtype
    of the Values beside it. `shape=` states what inference cannot know, with None for a size.
    `Operators("com.microsoft")` and `Operators(opset=21)` emit other operators: see `emit`.
    """

    domain: str = ""
    opset: int | None = None

    def __getattr__(self, op_type: str) -> Callable[..., Value]:
        def call(*inputs: Any, shape: Shape | None = None, **attributes: Any) -> Value:
            return emit(op_type, inputs, attributes, shapes=[shape], **vars(self))[0]

        return call


op = Operators()


def emit(
    op_type: str,
    inputs: Sequence[Any],
    attributes: Mapping[str, Any] | None = None,
    *,
    shapes: Sequence[Shape | None] = (None,),
    domain: str = "",
    opset: int | None = None,
    name: str = "",
    pinned: bool = False,
) -> tuple[Value, ...]:
    """A node with as many results as there are `shapes`. The results have no LoD.

    Operands and attributes are those of `opset`: by default 18, or the target's for an operator
    that is newer or of another domain. Where ONNX has no schema, results take the first dtype.
    """
    graph, opset = current(), _opset_for(op_type, domain, opset)
    schema = schema_of(op_type, opset, domain) if _is_defined(op_type, opset, domain) else None
    operands = _operands(schema, inputs)
    attributes = {key: value for key, value in (attributes or {}).items() if value is not None}

    def add() -> tuple[Value, ...]:
        if schema:
            inferred = infer(schema, operands, attributes, len(shapes))
        else:
            inferred = [Inferred(constant(inputs[0]).dtype, None)] * len(shapes)
        results = list(map(_merge_shape, inferred, shapes))
        elements = None
        if len(results) == 1 and not pinned and (domain, opset) == ("", OPSET):
            simpler, elements = _simplify(op_type, operands, attributes, results[0])
            if simpler is not None:
                return (simpler,)
        details = {"domain": domain, "opset": opset, "name": name, "pinned": pinned}
        node = graph.node(op_type, operands, attributes, output_count=len(shapes), **details)
        return _results_of(node, results, elements)

    if op_type in _RANDOM:
        return add()
    key = (op_type, domain, opset, name, pinned, *operands, _hashable(attributes), len(shapes))
    return tuple(map(with_shape, graph.share(key, add), shapes))


def emit_again(node: Node, inputs: Sequence[Any], shape: Shape | None = None) -> Value:
    """A node of one result, on other operands."""
    return emit(node.op_type, inputs, node.attributes, shapes=[shape], **node.details)[0]


def _opset_for(op_type: str, domain: str, opset: int | None) -> int:
    target = current().target
    if domain:
        require(domain in target.domains, f"the target has no operators of the domain {domain}")
        return target.domains[domain]
    if opset is None and _is_defined(op_type, OPSET, ""):
        return OPSET
    opset = opset or target.opset
    is_available = opset <= max(target.opset, OPSET) and _is_defined(op_type, opset, "")
    require(is_available, f"it needs a form of ONNX's {op_type} that opset {target.opset} lacks")
    return opset


_is_defined = cache(defs.has)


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


def _simplify(*call: Any) -> tuple[Value | None, tuple[Dim, ...] | None]:
    """A Value that makes the node needless, and the elements of its result, where known."""
    for shortcut in (simplify.unchanged_operand, simplify.fold):
        if (value := shortcut(*call)) is not None:
            return value.with_lod(()), None
    elements = simplify.track_elements(*call)
    return None if elements is None else _from_elements(elements, call[-1]), elements


def _results_of(node: Node, results: list[Inferred], elements: Any) -> tuple[Value, ...]:
    graph = current()
    if (others := graph.target.workarounds.apply(Step(node, results, {}))) is not None:
        return tuple(with_shape(constant(x), r.dims) for x, r in zip(others, results, strict=True))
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


def _operands(schema: defs.OpSchema | None, inputs: Sequence[Any]) -> list[Value | None]:
    inputs = list(inputs)
    while inputs and inputs[-1] is None:
        inputs.pop()
    if schema is None:
        return [_operand(x, None) for x in inputs]
    types = input_types(schema, len(inputs))
    dtypes = {t: x.dtype for t, x in zip(types, inputs, strict=True) if isinstance(x, Value)}
    if schema.name == "Pow":
        dtypes.setdefault("T1", dtypes.get("T", FLOAT32))
    return [_operand(x, dtypes.get(t)) for t, x in zip(types, inputs, strict=True)]


def _operand(given: Any, dtype: DType | None) -> Value | None:
    if given is None or isinstance(given, Value):
        return given
    if isinstance(given, float) and dtype is not None and is_integer(dtype) and given % 1:
        raise ValueError(f"{given} is not {dtype}")
    return constant(given, dtype)


def _merge_shape(inferred: Inferred, stated: Shape | None) -> Inferred:
    return inferred._replace(dims=_merge_dims(inferred.dims, stated))


def _merge_dims(known: Shape | None, stated: Shape | None) -> list[Dim | None] | None:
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


def with_shape(value: Value, stated: Shape | None) -> Value:
    """The value, with sizes that the caller knows and inference does not."""
    if stated is None or value.is_sequence or tuple(stated) == value.dims:
        return value
    dims = _merge_dims(value.dims, stated)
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
