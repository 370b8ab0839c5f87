"""Gradients of ops on two tensors: arithmetic with broadcasting, and matrix products."""

import math
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.program.gradients import Rule
from paddleops.converter.reference.elementwise.arithmetic import align_axis
from paddleops.converter.reference.gradients import gradient
from paddleops.converter.reference.gradients._broadcasting import unbroadcast
from paddleops.converter.reference.linalg.matmul import matmul, mul

Pair = tuple[Array, Array]


def binary(name: str, partials: Rule, saved: str = "x y") -> Rule:
    """`partials(x, y)` gives the derivatives of a result's element by each operand's."""

    @gradient(f"{name}_grad", f"{saved} out_grad", partials)
    def first_order(x: Array, y: Array, *others: Any, axis: int = -1, **attributes: Any) -> Pair:
        grad = others[-1]
        a, b = (align_axis(each, grad, axis=axis).astype(np.float64) for each in (x, y))
        grad = grad.reshape(np.broadcast_shapes(a.shape, b.shape))
        by_x, by_y = partials(a, b, **attributes)
        return _like(unbroadcast(grad * by_x, a.shape), x), _like(
            unbroadcast(grad * by_y, b.shape), y
        )

    return first_order


def bilinear(op_type: str, operands: str, forward: Rule, first_order: Rule) -> None:
    """Each operand's step moves the result, and the gradient of the other operand."""

    @gradient(op_type, operands, first_order)
    def second_order(
        x: Array, y: Array, grad_out: Array, x_step: Any, y_step: Any, **attributes: Any
    ) -> tuple[Array, Array, Array]:
        x_grad, y_grad, change = np.zeros_like(x), np.zeros_like(y), np.zeros_like(grad_out)
        if x_step is not None:
            y_grad = first_order(x_step, y, grad_out, **attributes)[1]
            change += _like(forward(x_step, y, **attributes), grad_out)
        if y_step is not None:
            x_grad = first_order(x, y_step, grad_out, **attributes)[0]
            change += _like(forward(x, y_step, **attributes), grad_out)
        return x_grad, y_grad, change


def _like(result: Any, x: Array) -> Array:
    return np.reshape(result, x.shape).astype(x.dtype)


def _power(x: Array, y: Array, *, guards_zero: bool = True) -> Pair:
    by_x = np.where(guards_zero & (y == 0), 0, y * x ** (y - 1))
    return by_x, np.where(guards_zero & (x == 0) & (y >= 0), 0, x**y * np.log(x))


def _maximum(x: Array, y: Array, *, shares_ties: bool = True, keep_nan: bool = True) -> Pair:
    if shares_ties:
        return np.where(x == y, 0.5, x > y), np.where(x == y, 0.5, x < y)
    return x > y, x <= y


def _minimum(x: Array, y: Array, *, shares_ties: bool = True, keep_nan: bool = True) -> Pair:
    return _maximum(y, x, shares_ties=shares_ties)


def _multiply(x: Array, y: Array, axis: int) -> Array:
    return align_axis(x, y, axis=axis) * align_axis(y, x, axis=axis)


binary("add", lambda x, y: (1, 1))
binary("subtract", lambda x, y: (1, -1))
multiply_grad = binary("multiply", lambda x, y: (y, x))
binary("divide", lambda x, y: (1 / y, -x / y**2), "x y out?")
binary("elementwise_pow", _power)
binary("maximum", _maximum)
binary("minimum", _minimum)
binary("atan2", lambda x, y: (y / np.hypot(x, y) ** 2, -x / np.hypot(x, y) ** 2))


@gradient("where_grad", "condition x y out_grad")
def where_grad(condition: Array, x: Array, y: Array, out_grad: Array) -> Pair:
    x_grad = unbroadcast(np.where(condition, out_grad, 0), x.shape)
    return _like(x_grad, x), _like(unbroadcast(np.where(condition, 0, out_grad), y.shape), y)


def _step(step: Array | None, result: Array, axis: int) -> Array:
    return np.zeros_like(result) + (0 if step is None else align_axis(step, result, axis=axis))


@gradient("add_double_grad", "y grad_out grad_x_grad? grad_y_grad?")
def add_double_grad(
    y: Array, grad_out: Array, x_step: Any, y_step: Any, *, axis: int = -1
) -> Array:
    return _step(x_step, grad_out, axis) + _step(y_step, grad_out, axis)


@gradient("subtract_double_grad", "y grad_out grad_x_grad? grad_y_grad?")
def subtract_double_grad(
    y: Array, grad_out: Array, x_step: Any, y_step: Any, *, axis: int = -1
) -> Array:
    require(x_step is None or x_step.ndim >= y.ndim, "Paddle gives the wrong sign for these ranks")
    return _step(x_step, grad_out, axis) - _step(y_step, grad_out, axis)


@gradient("divide_double_grad", "y out grad_out? grad_x? grad_x_grad? grad_y_grad?")
def divide_double_grad(
    y: Array, out: Array, grad_out: Any, grad_x: Any, *steps: Any, axis: int = -1
) -> tuple[Array, Array, Array]:
    divisor = align_axis(y, out, axis=axis).astype(np.float64)
    if grad_out is None:
        grad_out = np.reshape(grad_x, out.shape) * divisor
    x_step, y_step = (_step(step, out, axis) for step in steps)
    y_grad = unbroadcast(grad_out * (out * y_step - x_step) / divisor**2, divisor.shape)
    change = x_step / divisor - out * y_step / divisor
    return _like(y_grad, y), _like(-grad_out * y_step / divisor, out), _like(change, out)


@gradient("matmul_grad bmm_grad", "x y out_grad", matmul)
def matmul_grad(
    x: Array,
    y: Array,
    out_grad: Array,
    transpose_x: bool,
    transpose_y: bool,
    alpha: float,
    transpose_vectors: bool,
) -> Pair:
    a, b = x if x.ndim > 1 else x[None], y if y.ndim > 1 else y[:, None]
    left = "ki" if transpose_x and (x.ndim > 1 or transpose_vectors) else "ik"
    right = "jk" if transpose_y and (y.ndim > 1 or transpose_vectors) else "kj"
    sizes = dict(zip(left + right, a.shape[-2:] + b.shape[-2:], strict=True))
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    grad = alpha * out_grad.reshape(*batch, sizes["i"], sizes["j"]).astype(np.float64)
    a_grad = np.einsum(f"...ij,...{right}->...{left}", grad, b, optimize=True)
    b_grad = np.einsum(f"...ij,...{left}->...{right}", grad, a, optimize=True)
    return _like(unbroadcast(a_grad, a.shape), x), _like(unbroadcast(b_grad, b.shape), y)


@gradient("mul_grad", "x y out_grad", mul)
def mul_grad(x: Array, y: Array, out_grad: Array, x_num_col_dims: int, y_num_col_dims: int) -> Pair:
    rows, columns = math.prod(x.shape[:x_num_col_dims]), math.prod(y.shape[y_num_col_dims:])
    inner = math.prod(x.shape[x_num_col_dims:])
    grad = out_grad.reshape(rows, columns).astype(np.float64)
    return _like(grad @ y.reshape(inner, columns).T, x), _like(x.reshape(rows, inner).T @ grad, y)


_OF_PRODUCT = "x y grad_out grad_x_grad? grad_y_grad?"

bilinear("multiply_double_grad", _OF_PRODUCT, _multiply, multiply_grad)
bilinear("matmul_double_grad", _OF_PRODUCT, matmul, matmul_grad)
bilinear("mul_double_grad", _OF_PRODUCT, mul, mul_grad)
