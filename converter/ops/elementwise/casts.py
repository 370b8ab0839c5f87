"""Ops that hand on their input: as it is, or in another dtype."""

from typing import Any

from paddleops.converter.base.dtypes import DType
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.toolkit import Value, cast


@lowers(
    "cast",
    keeps_lod="x",
    takes_any_rank=True,
    rearranges=True,
    near_zero="drops_sign",
    on_complex=overloads.cast_to,
)
def cast_to(x: Value, *, dtype: DType) -> Value:
    return cast(x, dtype)


@lowers("cast_like", keeps_lod="x", internal=True)
def cast_like(x: Value, like: Value) -> Value:
    return cast(x, like.dtype)


@lowers("assign", takes_any_rank=True, may_copy=True, rearranges=True, on_complex=overloads.linear)
@lowers("share_data", on_complex=overloads.linear)
def assign(x: object) -> object:
    """x may also be a tensor array."""
    return x


@lowers("assign_out", on_complex=overloads.linear_in("x output"))
def assign_out(x: object, output: Any = None) -> object:
    return x


@lowers("memcpy", "memcpy_d2h", "memcpy_h2d", on_complex=overloads.linear)
def memcpy(x: object, *, dst_place_type: int = 0) -> object:
    return x


@lowers("print")
def print_nothing(
    x: object, *, first_n: int = -1, message: str = "", summarize: int = 20, is_forward: bool = True
) -> object:
    """ONNX cannot print."""
    return x
