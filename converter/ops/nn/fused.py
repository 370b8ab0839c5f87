"""Small fusions: a product or a sum, with its bias and its activation."""

from collections.abc import Sequence
from typing import Literal

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._dtypes import widen
from paddleops.converter.ops.elementwise.activations import gelu, swish
from paddleops.converter.ops.elementwise.arithmetic import align_axis
from paddleops.converter.ops.linalg.matmul import matmul, mul
from paddleops.converter.toolkit import Value, cast, op, require_equal, reshape, slice_axis
from paddleops.converter.toolkit.checks import require_shape

# The rows and columns that `padding_weights` adds to a weight, to keep it off cache boundaries.
_PADDING = 4
# The pairs that Paddle has a kernel for, the outer function first.
_PAIRS = {
    *(("elementwise_add", inner) for inner in ("scale", "relu")),
    *(("elementwise_mul", inner) for inner in ("scale", "tanh", "sigmoid")),
    *((outer, "elementwise_add") for outer in ("scale", "relu", "tanh", "gelu")),
}
_GATES = {"geglu": "gelu", "swiglu": "swish"}


def linear(x: Value, weight: Value, bias: Value | None) -> Value:
    return _biased(matmul(x, weight), bias)


def activate(x: Value, name: str) -> Value:
    match name:
        case "" | "none":
            return x
        case "gelu" | "tanh_gelu":
            return gelu(x, approximate=name == "tanh_gelu")
        case "swish":
            return swish(x)
    return getattr(op, name.title())(x)


def _biased(x: Value, bias: Value | None) -> Value:
    return x if bias is None else x + reshape(cast(bias, x.dtype), x.shape[-1:])


@lowers("fc", keeps_lod="input", near_zero="sums")
def fc(
    input: Value,
    w: Value,
    bias: Value | None,
    *,
    in_num_col_dims: int = 1,
    activation_type: Literal["", "relu"] = "",
    padding_weights: bool = False,
) -> Value:
    if padding_weights:
        for axis in (0, 1):
            w = slice_axis(w, 0, w.shape[axis] - _PADDING, axis)
    return activate(_biased(mul(input, w, x_num_col_dims=in_num_col_dims), bias), activation_type)


@lowers("fused_gemm_epilogue", keeps_lod="x", near_zero="sums")
def fused_gemm_epilogue(
    x: Value,
    y: Value,
    bias: Value,
    *,
    trans_x: bool = False,
    trans_y: bool = False,
    activation: Literal["none", "relu", "gelu"] = "none",
) -> Value:
    """cuBLASLt's GELU is the approximation by tanh."""
    require(y.rank == 2 and (x.rank == 2 or not trans_x), "it multiplies and transposes matrices")
    result = _biased(matmul(x, y, transpose_x=trans_x, transpose_y=trans_y), bias)
    return activate(result, "tanh_gelu" if activation == "gelu" else activation)


@lowers("fused_bias_act", keeps_lod="x")
def fused_bias_act(
    x: Value,
    bias: Value | None,
    dequant_scales: Value | None,
    shift: Value | None,
    smooth: Value | None,
    *,
    act_method: Literal["gelu", "relu", "geglu", "swiglu"] = "gelu",
    compute_dtype: str = "default",
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> Value:
    """`compute_dtype` applies only to a quantised operand."""
    require(dequant_scales is None, "a quantised operand (dequant_scales) is not supported")
    require(quant_scale <= 0, "a quantised result (quant_scale above 0) is not supported")
    require((shift is None) == (smooth is None), "it needs both shift and smooth, or neither")
    y = _biased(widen(x), bias)
    if act_method in _GATES:
        y, half = require_equal(y, y.shape[-1] % 2, 0, "the last size is odd"), y.shape[-1] // 2
        gate = activate(slice_axis(y, 0, half, -1), _GATES[act_method])
        y = gate * slice_axis(y, half, 2 * half, -1)
    else:
        y = activate(y, act_method)
    return cast(y if smooth is None else _biased(y, shift) * cast(smooth, y.dtype), x.dtype)


@lowers("fused_elemwise_activation", "fused_elemwise_add_activation", keeps_lod="x")
def fused_elemwise_activation(
    x: Value,
    y: Value,
    *,
    functor_list: Sequence[str],
    axis: int = -1,
    scale: float = 0,
    save_intermediate_out: bool = False,
) -> tuple[Value, Value | None]:
    """It is outer(x, inner(y)) or outer(inner(x, y)). The second result is the inner function's."""
    require(tuple(functor_list) in _PAIRS, f"functor_list = {list(functor_list)} is not supported")

    def apply(name: str, a: Value) -> Value:
        if name == "scale":
            return a * scale
        if not name.startswith("elementwise"):
            return activate(a, "tanh_gelu" if name == "gelu" else name)
        left, right = align_axis(x, a, axis=axis), align_axis(a, x, axis=axis)
        return left + right if name == "elementwise_add" else left * right

    inner = apply(functor_list[1], y)
    return apply(functor_list[0], inner), inner if save_intermediate_out else None


@lowers("fused_softmax_mask", keeps_lod="x", near_zero="flat", gives_probabilities=True)
def fused_softmax_mask(x: Value, mask: Value) -> Value:
    require(x.rank == 4, f"X must have rank 4, not {x.rank}")
    mask = require_shape(mask, [x.shape[0], 1, *x.shape[2:]], "Mask")
    wide = widen(x)
    return cast(op.Softmax(wide + cast(mask, wide.dtype), axis=-1), x.dtype)
