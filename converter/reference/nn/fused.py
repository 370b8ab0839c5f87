"""Small fusions: a product or a sum, with its bias and its activation."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, Array
from paddleops.converter.base.errors import Error, require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.elementwise.activations import gelu, softmax, swish
from paddleops.converter.reference.elementwise.arithmetic import align_axis
from paddleops.converter.reference.elementwise.unary import sigmoid

ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "": np.asarray,
    "none": np.asarray,
    "relu": lambda x: np.maximum(x, 0),
    "gelu": gelu,
    "tanh": np.tanh,
    "sigmoid": sigmoid,
    "geglu": lambda x: gelu(np.split(x, 2, -1)[0]) * np.split(x, 2, -1)[1],
    "swiglu": lambda x: swish(np.split(x, 2, -1)[0]) * np.split(x, 2, -1)[1],
}
_WITH_TANH_GELU = ACTIVATIONS | {"gelu": lambda x: gelu(x, approximate=True)}


def linear(x: Array, weight: Array, bias: Array | None) -> Array:
    """In float64."""
    product = x.astype(FLOAT64) @ weight.astype(FLOAT64)
    return product if bias is None else product + bias.astype(FLOAT64).reshape(weight.shape[1])


@computes("fc", keeps_lod="input")
def fc(
    input: Array,
    w: Array,
    bias: Array | None,
    *,
    in_num_col_dims: int = 1,
    activation_type: Literal["", "relu"] = "",
    padding_weights: bool = False,
) -> Array:
    weight = w[:-4, :-4] if padding_weights else w
    rows = input.reshape(*input.shape[:in_num_col_dims], len(weight))
    return ACTIVATIONS[activation_type](linear(rows, weight, bias)).astype(input.dtype)


@computes("fused_gemm_epilogue", keeps_lod="x")
def fused_gemm_epilogue(
    x: Array,
    y: Array,
    bias: Array,
    *,
    trans_x: bool = False,
    trans_y: bool = False,
    activation: Literal["none", "relu", "gelu"] = "none",
) -> Array:
    require(y.ndim == 2 and (x.ndim == 2 or not trans_x), "it multiplies and transposes matrices")
    result = linear(x.T if trans_x else x, y.T if trans_y else y, bias)
    return _WITH_TANH_GELU[activation](result).astype(x.dtype)


@computes("fused_bias_act", keeps_lod="x")
def fused_bias_act(
    x: Array,
    bias: Array | None,
    dequant_scales: Array | None,
    shift: Array | None,
    smooth: Array | None,
    *,
    act_method: Literal["gelu", "relu", "geglu", "swiglu"] = "gelu",
    compute_dtype: str = "default",
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> Array:
    require(dequant_scales is None and quant_scale <= 0, "its quantised forms are not supported")
    require((shift is None) == (smooth is None), "it needs both shift and smooth, or neither")
    y = ACTIVATIONS[act_method](x.astype(FLOAT64) + (0 if bias is None else bias))
    return (y if shift is None else (y + shift) * smooth).astype(x.dtype)


@computes("fused_elemwise_activation", "fused_elemwise_add_activation", keeps_lod="x")
def fused_elemwise_activation(
    x: Array,
    y: Array,
    *,
    functor_list: Sequence[str],
    axis: int = -1,
    scale: float = 0,
    save_intermediate_out: bool = False,
) -> tuple[Array, Array | None]:
    def scaled(a: Array) -> Array:
        return a * scale

    unary = _WITH_TANH_GELU | {"scale": scaled}
    match list(functor_list):
        case ["elementwise_add", "scale" | "relu" as name]:
            inner = unary[name](y)
            result = align_axis(x, y, axis=axis) + align_axis(inner, x, axis=axis)
        case ["elementwise_mul", "scale" | "tanh" | "sigmoid" as name]:
            inner = unary[name](y)
            result = align_axis(x, y, axis=axis) * align_axis(inner, x, axis=axis)
        case ["scale" | "relu" | "tanh" | "gelu" as name, "elementwise_add"]:
            inner = align_axis(x, y, axis=axis) + align_axis(y, x, axis=axis)
            result = unary[name](inner)
        case other:
            raise Error(f"functor_list = {other} is not supported")
    return result, inner if save_intermediate_out else None


@computes("fused_softmax_mask", keeps_lod="x")
def fused_softmax_mask(x: Array, mask: Array) -> Array:
    batch, _, queries, keys = x.shape
    require_shape(mask, [batch, 1, queries, keys], "Mask")
    return softmax(x.astype(FLOAT64) + mask).astype(x.dtype)
