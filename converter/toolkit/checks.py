"""Checks that the model makes while it runs, in any runtime."""

from collections.abc import Sequence
from typing import Any

from paddleops.converter.base.dtypes import FLOAT32, INT64
from paddleops.converter.base.errors import RunError, require, with_op_type
from paddleops.converter.graph.builder import FIRST_WITH_ALLOWZERO, current
from paddleops.converter.graph.emit import Shape, constant, emit, op
from paddleops.converter.graph.traced import inputs_read_by
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.shapes import cast, reshape


def fail_if(x: Value, failed: Any, message: str) -> Value:
    """x, unless any element of `failed` is set: then the run stops with the message.

    ONNX has no assertion, but an impossible Reshape is an ordinary error that quotes the node's
    name, on CUDA too. Where the outcome is known now, the conversion is refused instead.
    """
    failed = constant(failed)
    if failed.constant is not None:
        if failed.constant.any():
            raise RunError(message)
        return x
    if not _can_check(failed):
        return x
    if x.dims == ():  # ONNX Runtime 1.23 takes adding an empty shape for adding 0
        return reshape(fail_if(reshape(x, [1]), failed, message), [])
    zero = zero_unless(failed, message)
    (shape,) = emit("Shape", [x], pinned=True)
    # The sum hides from every optimiser that this Reshape changes nothing.
    return reshape_after_check(x, shape + zero, x.dims).with_lod(x.lod)


def _can_check(failed: Value) -> bool:
    return current().target.data_checks or not any(inputs_read_by(failed))


def zero_unless(failed: Value, message: str) -> Value:
    if not _can_check(failed):
        return constant([0])
    if failed.dims != ():
        failed = op.ReduceSum(cast(failed, FLOAT32), keepdims=0)  # far faster than in integers
    length = cast(failed, INT64) + constant([1])
    return emit_check("Reshape", [constant([0]), length], message, shape=[1])


def emit_check(
    op_type: str, inputs: Sequence[Any], message: str, shape: Shape | None = None, **attributes: Any
) -> Value:
    """A node whose own failure is a check. Its name, which a runtime quotes, is the message."""
    origin = current().origin
    name = with_op_type(origin.type, message) if origin else message
    return emit(op_type, inputs, attributes, shapes=[shape], name=name, pinned=True)[0]


def reshape_after_check(x: Value, sizes: Value, shape: Shape | None) -> Value:
    """x, made to wait for its own sizes. With `allowzero`, ONNX Runtime does not fuse this away."""
    literal = {"allowzero": 1} if current().opset >= FIRST_WITH_ALLOWZERO else {}
    return emit("Reshape", [x, sizes], literal, shapes=[shape], pinned=True)[0]


def require_equal(x: Value, a: Dim, b: Dim, message: str) -> Value:
    """x, once two sizes are known to be equal: at conversion if possible, else at run time."""
    return x if a == b else fail_if(x, ~op.Equal(cast(a, INT64), b), message)


def require_shape(x: Value, shape: Sequence[Dim], slot: str) -> Value:
    """x, once it is known to have the shape that the op's other operands imply."""
    sizes = ", ".join(str(size) if isinstance(size, int) else "?" for size in shape)
    message = f"{slot} must have the shape [{sizes}] to fit the other inputs"
    require(x.rank == len(shape), message)
    for size, wanted in zip(x.shape, shape, strict=True):
        x = require_equal(x, size, wanted, message)
    return x


def check_offsets(offsets: Value, total: Dim, name: str) -> Value:
    """Offsets that start at 0, never decrease, and end at `total`."""
    first, last = op.Slice(offsets, [0], [1]), op.Slice(offsets, [-1], offsets.shape)
    # One comparison does for all: 0 <= each <= the next <= total, first <= 0, total <= last,
    # and there is at least one.
    lesser = op.Concat([0], offsets, first, [total], [1], axis=0)
    greater = op.Concat(offsets, [total], [0], last, offsets.shape, axis=0)
    message = offsets_message(name)
    if offsets.weight:
        return fail_if(offsets, greater < lesser, message)
    sound = offsets + zero_unless(greater < lesser, message)
    # Its length is measured anew, so that nothing computed from it can fail before the check.
    sound = current().value(sound.node, sound.index, INT64, [None])
    current().last_offsets[sound] = total
    return sound


def offsets_message(name: str) -> str:
    return f"{name}: offsets must start at 0, never decrease and end at the number of rows"
