"""Gradients of ops on two tensors: arithmetic with broadcasting, and matrix products."""

from typing import Any

from paddleops.converter.base.errors import require
from paddleops.converter.ops.elementwise.arithmetic import align_axis
from paddleops.converter.ops.gradients import gradient
from paddleops.converter.ops.gradients._broadcasting import broadcast_shape, sum_copies
from paddleops.converter.ops.linalg.matmul import matmul, mul
from paddleops.converter.program.gradients import Rule
from paddleops.converter.toolkit import (
    Value,
    broadcast_to,
    cast,
    full,
    move_axis,
    op,
    product,
    reshape,
    unsqueeze,
)

Pair = tuple[Value, Value]


def binary(name: str, terms: Rule, saved: str = "x y", **traits: Any) -> Rule:
    """Lower `name_grad`. `terms(x, y, out_grad)` gives both gradients, as if nothing broadcast."""

    @gradient(f"{name}_grad", f"{saved} out_grad", terms, **traits)
    def first_order(x: Value, y: Value, *others: Any, axis: int = -1, **attributes: Any) -> Pair:
        out_grad = others[-1]
        a, b = (cast(_aligned(each, out_grad, axis), out_grad.dtype) for each in (x, y))
        out_grad = reshape(out_grad, broadcast_shape(a.shape, b.shape))
        x_term, y_term = terms(a, b, out_grad, **attributes)
        return _summed_like(x_term, a, x), _summed_like(y_term, b, y)

    return first_order


def bilinear(op_type: str, operands: str, forward: Rule, first_order: Rule, **traits: Any) -> None:
    """Lower the second-order op of a product, from the product itself and its first-order op."""

    @gradient(op_type, operands, first_order, **traits)
    def second_order(
        x: Value, y: Value, grad_out: Value, x_step: Any, y_step: Any, **attributes: Any
    ) -> tuple[Value, ...]:
        x_step, y_step = _or_zeros(x_step, x), _or_zeros(y_step, y)
        change = forward(x_step, y, **attributes) + forward(x, y_step, **attributes)
        return *first_order(x_step, y_step, grad_out, **attributes), reshape(change, grad_out.shape)


def _aligned(x: Value, result: Value, axis: int) -> Value:
    return align_axis(x, result, axis=axis) if x.rank < result.rank else x


def _summed_like(term: Value, aligned: Value, x: Value) -> Value:
    return cast(reshape(sum_copies(term, aligned.shape), x.shape), x.dtype)


def _or_zeros(step: Value | None, like: Value) -> Value:
    return full(like.shape, 0, like.dtype) if step is None else reshape(step, like.shape)


def _power(x: Value, y: Value, grad: Value, *, guards_zero: bool = True) -> Pair:
    """With `guards_zero`, a gradient whose formula gives 0 times infinity is 0."""
    x_term, y_term = grad * y * op.Pow(x, y - 1), grad * op.Log(x) * op.Pow(x, y)
    if not guards_zero:
        return x_term, y_term
    return op.Where(op.Equal(y, 0), 0, x_term), op.Where(op.Equal(x, 0) & (y >= 0), 0, y_term)


def _maximum(
    x: Value, y: Value, grad: Value, *, shares_ties: bool = True, keep_nan: bool = True
) -> Pair:
    """Without `shares_ties`, y gets the whole gradient of a tie. A NaN gets none in any case."""
    tie = cast(op.Equal(x, y), grad.dtype)
    share = 0.5 if shares_ties else 0.0
    x_share = cast(x > y, grad.dtype) + tie * share
    y_share = cast(x < y, grad.dtype) + tie * (1 - share)
    return grad * x_share, grad * y_share


def _minimum(
    x: Value, y: Value, grad: Value, *, shares_ties: bool = True, keep_nan: bool = True
) -> Pair:
    return _maximum(-x, -y, grad, shares_ties=shares_ties)


def _atan2(x: Value, y: Value, grad: Value) -> Pair:
    scaled = grad / (x * x + y * y)
    return scaled * y, -(scaled * x)


def _multiply(x: Value, y: Value, axis: int) -> Value:
    return align_axis(x, y, axis=axis) * align_axis(y, x, axis=axis)


binary("add", lambda x, y, grad: (grad, grad))
binary("subtract", lambda x, y, grad: (grad, -grad))
multiply_grad = binary("multiply", lambda x, y, grad: (grad * y, grad * x))
binary(
    "divide", lambda x, y, grad: (grad / y, -grad * (x / y) / y), "x y out?", near_zero="reads_sign"
)
binary("elementwise_pow", _power, near_zero="reads_sign")
binary("maximum", _maximum, discontinuous=True)
binary("minimum", _minimum, discontinuous=True)
binary("atan2", _atan2, near_zero="reads_sign")


@gradient("where_grad", "condition x y out_grad")
def where_grad(condition: Value, x: Value, y: Value, out_grad: Value) -> Pair:
    x_term, y_term = op.Where(condition, out_grad, 0), op.Where(condition, 0, out_grad)
    return sum_copies(x_term, x.shape), sum_copies(y_term, y.shape)


def _steps(result: Value, axis: int, *steps: Value | None) -> list[Value]:
    """Each step in the shape of the result. An absent one is 0."""
    aligned = (cast(0, result.dtype) if x is None else _aligned(x, result, axis) for x in steps)
    return [broadcast_to(step, result.shape) for step in aligned]


@gradient("add_double_grad", "y grad_out grad_x_grad? grad_y_grad?")
def add_double_grad(y: Value, grad_out: Value, *steps: Any, axis: int = -1) -> Value:
    return op.Add(*_steps(grad_out, axis, *steps))


@gradient("subtract_double_grad", "y grad_out grad_x_grad? grad_y_grad?")
def subtract_double_grad(
    y: Value, grad_out: Value, x_step: Value | None, y_step: Value | None, *, axis: int = -1
) -> Value:
    require(
        x_step is None or x_step.rank >= y.rank,
        "Paddle's CPU kernel gives the wrong sign where X has fewer axes than Y",
    )
    return op.Sub(*_steps(grad_out, axis, x_step, y_step))


@gradient(
    "divide_double_grad",
    "y out grad_out? grad_x? grad_x_grad? grad_y_grad?",
    near_zero="reads_sign",
)
def divide_double_grad(
    y: Value, out: Value, grad_out: Value | None, grad_x: Any, *steps: Any, axis: int = -1
) -> tuple[Value, Value, Value]:
    """Before Paddle 3 it had only `grad_x`, which is `grad_out / y` if x was not broadcast."""
    divisor = _aligned(y, out, axis)
    require(grad_out is not None or grad_x is not None, "it needs grad_out or grad_x")
    quotient = reshape(grad_x, out.shape) if grad_out is None else grad_out / divisor
    x_step, y_step = _steps(out, axis, *steps)
    change = (x_step - out * y_step) / divisor
    return _summed_like(-(quotient * change), divisor, y), -(quotient * y_step), change


def _swapped(x: Value, is_swapped: bool = True) -> Value:
    return move_axis(x, -1, -2) if is_swapped else x


@gradient("matmul_grad bmm_grad", "x y out_grad", matmul, near_zero="sums")
def matmul_grad(
    x: Value,
    y: Value,
    out_grad: Value,
    transpose_x: bool,
    transpose_y: bool,
    alpha: float,
    transpose_vectors: bool,
) -> Pair:
    swaps_x = transpose_x and (x.rank > 1 or transpose_vectors)
    swaps_y = transpose_y and (y.rank > 1 or transpose_vectors)
    left = _swapped(x if x.rank > 1 else unsqueeze(x, 0), swaps_x)
    right = _swapped(y if y.rank > 1 else unsqueeze(y, 1), swaps_y)
    *outer, inner = left.shape
    batch = broadcast_shape(left.shape[:-2], right.shape[:-2])
    grad = reshape(out_grad, [*batch, outer[-1], right.shape[-1]]) * alpha
    left_grad = sum_copies(grad @ _swapped(right), left.shape)
    if right.rank == 2:  # one product then also sums over the batch
        rows = product(outer)
        left, grad = reshape(left, [rows, inner]), reshape(grad, [rows, right.shape[1]])
    right_grad = sum_copies(_swapped(left) @ grad, right.shape)
    x_grad, y_grad = _swapped(left_grad, swaps_x), _swapped(right_grad, swaps_y)
    return reshape(x_grad, x.shape), reshape(y_grad, y.shape)


@gradient("mul_grad", "x y out_grad", mul, near_zero="sums")
def mul_grad(x: Value, y: Value, out_grad: Value, x_num_col_dims: int, y_num_col_dims: int) -> Pair:
    left, right = _as_matrix(x, x_num_col_dims), _as_matrix(y, y_num_col_dims)
    x_grad, y_grad = matmul_grad(left, right, out_grad)
    return reshape(x_grad, x.shape), reshape(y_grad, y.shape)


def _as_matrix(x: Value, row_axes: int) -> Value:
    require(0 < row_axes < x.rank, f"num_col_dims must be from 1 to {x.rank - 1}, not {row_axes}")
    return reshape(x, [product(x.shape[:row_axes]), product(x.shape[row_axes:])])


_OF_PRODUCT = "x y grad_out grad_x_grad? grad_y_grad?"

bilinear("multiply_double_grad", _OF_PRODUCT, _multiply, multiply_grad)
bilinear("matmul_double_grad", _OF_PRODUCT, matmul, matmul_grad, near_zero="sums")
bilinear("mul_double_grad", _OF_PRODUCT, mul, mul_grad, near_zero="sums")
