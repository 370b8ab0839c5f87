"""Ops that hand on their input: as it is, or in another dtype."""

from typing import Any

from paddleops.converter.base.dtypes import Array, DType
from paddleops.converter.reference import computes


@computes("cast", keeps_lod="x", takes_complex=True)
def cast_to(x: Array, *, dtype: DType) -> Array:
    return (x if dtype.kind in "bc" else x.real).astype(dtype)


@computes("cast_like", keeps_lod="x")
def cast_like(x: Array, like: Array) -> Array:
    return x.astype(like.dtype)


@computes("assign", "share_data", takes_complex=True)
def assign(x: object) -> object:
    """x may also be a tensor array."""
    return x


@computes("assign_out", takes_complex=True)
def assign_out(x: object, output: Any = None) -> object:
    return x


@computes("memcpy", "memcpy_d2h", "memcpy_h2d", takes_complex=True)
def memcpy(x: object, *, dst_place_type: int = 0) -> object:
    return x


@computes("print")
def print_nothing(
    x: object, *, first_n: int = -1, message: str = "", summarize: int = 20, is_forward: bool = True
) -> object:
    return x
