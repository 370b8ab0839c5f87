"""Tensor arrays. One whose elements and indices are all known leaves nothing in the graph."""

from collections.abc import Sequence
from dataclasses import replace

from paddleops.converter.base.dtypes import INT32, INT64, DType
from paddleops.converter.base.errors import RunError, require
from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import (
    Dim,
    Value,
    axis_of,
    branch,
    cast,
    constant,
    fail_if,
    full,
    loop,
    maximum,
    minimum,
    op,
    vector,
    with_shape,
)
from paddleops.converter.toolkit.checks import emit_check, reshape_after_check
from paddleops.converter.toolkit.control.tensor_array import TensorArray, from_parts, parts_of
from paddleops.converter.toolkit.control.tensor_type import TensorType

_OUT_OF_RANGE = 2**31 - 1
# ONNX has no element without a value. A skipped one gets a rank that no tensor has in Paddle.
_SKIPPED_RANK = 10


@lowers("create_array")
def create_array(*, dtype: DType | None = None) -> TensorArray:
    """The first element sets the dtype: the stated one is often wrong."""
    return TensorArray()


@lowers("assign_array", internal=True)
def assign_array(x: TensorArray) -> TensorArray:
    return x


@lowers("array_length")
def array_length(x: TensorArray) -> Value:
    return vector([x.length])


@lowers("array_write", rearranges=True)
def array_write(array: TensorArray, x: Value, i: Dim) -> TensorArray:
    element = TensorType.of(x)
    if array.element:
        element = array.element.join(element, "the array's element")
    sequences, parts = array.sequences_for(element), parts_of(x, element)
    length, index = array.length, cast(i, INT64)

    def append() -> list[Value]:
        return _inserted(sequences, parts)

    def overwrite() -> list[Value]:
        return _inserted([op.SequenceErase(s, _position(i)) for s in sequences], parts, index)

    def extend() -> list[Value]:
        gap = [full([1] * _SKIPPED_RANK, 0, element.dtype), *parts[1:]]
        longer = loop(lambda step, *old: _inserted(old, gap), sequences, trips=index - length)
        return _inserted(longer, parts)

    if i == length:
        written = append()
    else:
        written = branch(
            op.Equal(index, length), append, lambda: branch(index < length, overwrite, extend)
        )
    known = None
    if array.known is not None and isinstance(i, int) and 0 <= i <= len(array.known):
        known = (*array.known[:i], x, *array.known[i + 1 :])
    return TensorArray(element, tuple(written), known)


def appended(array: TensorArray, x: Value) -> TensorArray:
    return array_write(array, x, array.length)


def _inserted(
    sequences: Sequence[Value], parts: Sequence[Value], index: Value | None = None
) -> list[Value]:
    return [op.SequenceInsert(s, part, index) for s, part in zip(sequences, parts, strict=True)]


@lowers("array_read", rearranges=True)
def array_read(array: TensorArray, i: Dim) -> Value:
    element, index = element_of(array), _position(i)
    if array.known is not None and isinstance(i, int):
        if not 0 <= i < len(array.known):
            raise RunError(f"an array of {len(array.known)} elements has no element {i}")
        return array.known[i]
    data, *lengths = array.sequences
    parts = [op.SequenceAt(level, index, shape=[None]) for level in lengths]
    return from_parts([_written_element(data, index, element), *parts], element)


def _written_element(sequence: Value, index: Value, element: TensorType) -> Value:
    """The element, unless a write further on has skipped it."""
    message = "the array's element was never written"
    x = op.SequenceAt(sequence, index)
    sizes = op.Shape(x)
    if not element.dims:
        x = fail_if(x, op.Equal(op.Size(sizes), _SKIPPED_RANK), message)
        return with_shape(x, element.dims)
    # The same check in fewer nodes, since loops read arrays at every step. It is a Split,
    # since ONNX Runtime would fuse a Reshape with the next as if it were that one's data.
    sizes = emit_check("Split", [sizes, [len(element.dims)]], message)
    return reshape_after_check(x, sizes, element.dims)


def _position(i: Dim) -> Value:
    """A negative index is an error in Paddle. ONNX would count it from the end."""
    index = cast(i, INT64)
    return op.Where(index < 0, _OUT_OF_RANGE, index)


@lowers("array_pop")
def array_pop(array: TensorArray, *, index: int = -1) -> tuple[TensorArray, Value]:
    position = array.length + index if index < 0 else index
    popped, known = array_read(array, position), None
    if array.known is not None and isinstance(position, int):
        known = array.known[:position] + array.known[position + 1 :]
    sequences = tuple(op.SequenceErase(sequence, index) for sequence in array.sequences)
    return TensorArray(array.element, sequences, known), popped


@lowers("slice_array_dense")
def slice_array_dense(array: TensorArray, starts: Dim) -> Value:
    return array_read(array, _from_start(starts, array.length))


@lowers("slice_array")
def slice_array(array: TensorArray, starts: Dim, ends: Dim, *, strides: int = 1) -> TensorArray:
    """Going backwards, an end of -1 means through the first element."""
    require(strides != 0, "the stride must not be 0")
    if array.element is None:
        return array
    length = array.length
    if strides > 0:
        start, end = _from_start(starts, length), minimum(_from_start(ends, length), length)
        distance = end - start
    else:
        require(isinstance(ends, int), "going backwards, the end must be a constant")
        start = minimum(_from_start(starts, length, lowest=-1), length - 1)
        distance = start - (-1 if ends == -1 else _from_start(ends, length, lowest=-1))
    count = (maximum(distance, 0) + abs(strides) - 1) // abs(strides)

    def copy(step: Value, *copies: Value) -> list[Value]:
        index = start + step * strides
        return _inserted(copies, [op.SequenceAt(s, index) for s in array.sequences])

    sequences = loop(copy, TensorArray().sequences_for(array.element), trips=count)
    known = None
    if array.known is not None and isinstance(start, int) and isinstance(count, int):
        known = array.known[start::strides][:count]
    return TensorArray(array.element, tuple(sequences), known)


def _from_start(index: Dim, length: Dim, lowest: int = 0) -> Dim:
    if isinstance(index, int):
        return index if index >= 0 else maximum(length + index, lowest)
    return op.Where(index < 0, maximum(length + index, lowest), index)


@lowers("array_to_tensor")
def array_to_tensor(
    x: TensorArray, *, axis: int = 0, use_stack: bool = False
) -> tuple[Value, Value | None]:
    """The elements joined, and the size of each along the axis."""
    if x.known:
        # Elements that were overwritten no longer count.
        x = replace(x, element=_type_of_all(x.known))
    dims = element_of(x).dims
    require(dims is not None, "the rank of the array's elements is known only at run time")
    shape = list(dims or ())
    axis = axis_of(axis, len(shape) + use_stack)
    sizes = _sizes(x, axis, shape[axis]) if axis < len(shape) else None
    if use_stack:
        shape.insert(axis, x.length)
    else:
        size = shape[axis]
        shape[axis] = None if size is None else size * x.length
    if x.known:
        pieces = [op.Unsqueeze(item, [axis]) if use_stack else item for item in x.known]
        return op.Concat(*pieces, axis=axis, shape=shape), sizes
    joined = op.ConcatFromSequence(x.sequences[0], axis=axis, new_axis=int(use_stack), shape=shape)
    return joined, sizes


def _type_of_all(items: Sequence[Value]) -> TensorType:
    element = TensorType.of(items[0])
    for item in items[1:]:
        element = element.join(TensorType.of(item), "the array's element")
    return element


def _sizes(x: TensorArray, axis: int, common: Dim | None) -> Value:
    if common is not None:
        return full([x.length], common, INT32)
    if x.known:
        return constant([item.shape[axis] for item in x.known], INT32)
    (sizes,) = loop(lambda step: [cast(array_read(x, step).shape[axis], INT32)], [], trips=x.length)
    return with_shape(sizes, [x.length])


def element_of(array: TensorArray) -> TensorType:
    if array.element is None:
        raise RunError("the array is empty")
    return array.element


def concatenated(array: TensorArray) -> Value:
    """The elements' rows, with the sequences of each level of their LoD laid end to end."""
    rows, _ = array_to_tensor(array)
    lengths = [op.ConcatFromSequence(level, axis=0, shape=[None]) for level in array.sequences[1:]]
    return from_parts([rows, *lengths], element_of(array))
