"""Running results of an associative operation, in as many rounds as the length has bits."""

from collections.abc import Callable, Sequence
from typing import Any

from paddleops.converter.graph.emit import constant, op, with_shape
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.complex import Complex
from paddleops.converter.toolkit.control.flow import loop
from paddleops.converter.toolkit.shapes import full, slice_axis

Combine = Callable[[Sequence[Value], Sequence[Value]], Sequence[Value]]


def shift_right(x: Value, axis: int, steps: Dim, fill: Any) -> Value:
    """x moved towards the end of an axis, with `fill` in the places that this frees."""
    gap = full([*x.shape[:axis], steps, *x.shape[axis + 1 :]], fill, x.dtype)
    return slice_axis(op.Concat(gap, x, axis=axis), 0, x.shape[axis], axis)


def prefix_scan(
    combine: Combine, parts: Sequence[Value], neutrals: Sequence[Any], axis: int
) -> Sequence[Value]:
    """Each element combined with all before it. `combine(earlier, later)` takes lists of parts."""
    shape = parts[0].shape

    def doubled(reach: Dim, parts: Sequence[Value]) -> list[Value]:
        earlier = [
            shift_right(x, axis, reach, fill) for x, fill in zip(parts, neutrals, strict=True)
        ]
        return [with_shape(x, shape) for x in combine(earlier, parts)]

    if isinstance(length := shape[axis], int):
        for bit in range(max(length - 1, 0).bit_length()):
            parts = doubled(1 << bit, parts)
        return parts
    return loop(
        lambda _, reach, *parts: [reach * 2, *doubled(reach, parts)],
        [constant(1), *parts],
        proceed=lambda reach, *_: reach < length,
    )[1:]


def running_product(x: Value, axis: int) -> Value:
    return prefix_scan(lambda earlier, later: [earlier[0] * later[0]], [x], [1], axis)[0]


def running_complex_product(x: Complex, axis: int) -> Complex:
    def multiply(earlier: Sequence[Value], later: Sequence[Value]) -> list[Value]:
        product = Complex(*earlier) * Complex(*later)
        return [product.real, product.imag]

    return Complex(*prefix_scan(multiply, [x.real, x.imag], [1, 0], axis))
