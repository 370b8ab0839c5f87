"""Gradients of ops that select, repeat or rearrange elements."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.program.binding import parameters_of
from paddleops.converter.program.gradients import Rule
from paddleops.converter.reference import computes
from paddleops.converter.reference.gradients import gradient
from paddleops.converter.reference.gradients._broadcasting import add_at, positions_in
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.tensor import gathering, padding, reshaping, slicing, tiling


def selection(name: str, forward: Rule, saved: str = "x") -> None:
    """Each element's gradient is the sum of those of its copies in the result."""
    takes_lod = parameters_of(forward)["x"].annotation is Ragged

    @gradient(f"{name}_grad", f"{saved} out_grad", forward)
    def add_back(x: Array, *others: Array, **attributes: Any) -> Array:
        *indices, out_grad = others
        positions = positions_in(x)
        chosen = forward(Ragged(positions) if takes_lod else positions, *indices, **attributes)
        return add_at(x, chosen.data if isinstance(chosen, Ragged) else chosen, out_grad)


selection("slice", slicing.slice_)
selection("strided_slice", slicing.strided_slice)
selection("roll", slicing.roll)
selection("gather_nd", gathering.gather_nd, "x index")
selection("index_select", gathering.index_select, "x index")
selection("tile", tiling.tile)


@gradient("gather_grad", "x index out_grad", gathering.gather)
def gather_grad(
    x: Array,
    index: Array,
    out_grad: Array,
    axis: int,
    negative_indices: bool,
    *,
    overwrite: bool = False,
    reads_first_row_only: bool = False,
) -> Array:
    positions = gathering.gather(positions_in(x), index, axis, negative_indices=negative_indices)
    axis, grad = axis % x.ndim, out_grad.reshape(positions.shape)
    if reads_first_row_only:
        grad = np.broadcast_to(grad[(slice(1),) * axis], grad.shape)
    if overwrite and not axis:
        positions, last = np.unique(positions.ravel()[::-1], return_index=True)
        grad = grad.ravel()[::-1][last]
    return add_at(x, positions, grad)


def _reshape_like(x: Array, grad: Array, axis: Array | None = None) -> Array:
    return grad.reshape(x.shape)


gradient("reshape_grad flatten_grad", "x out_grad")(_reshape_like)
gradient("squeeze_grad unsqueeze_grad", "x out_grad axis?")(_reshape_like)
gradient("reshape_double_grad", "grad_out grad_x_grad")(_reshape_like)


@gradient("expand_grad", "x out_grad shape?")
def expand_grad(x: Array, out_grad: Array, shape: Array | None) -> Array:
    return add_at(x, np.broadcast_to(positions_in(x), out_grad.shape), out_grad)


@gradient("transpose_grad", "out_grad", reshaping.transpose)
def transpose_grad(out_grad: Array, perm: Sequence[int]) -> Array:
    return np.moveaxis(out_grad, range(out_grad.ndim), perm)


@gradient("pad_grad", "x? out_grad", padding.pad)
def pad_grad(x: Array | None, out_grad: Array, pad_value: float, paddings: Sequence[int]) -> Array:
    pairs = np.reshape(paddings, (out_grad.ndim, 2))
    return out_grad[tuple(slice(before, -after or None) for before, after in pairs)]


@gradient("pad_double_grad", "grad_x_grad", padding.pad)
def pad_double_grad(grad_x_grad: Array, pad_value: float, paddings: Sequence[int]) -> Array:
    return np.pad(grad_x_grad, np.reshape(paddings, (grad_x_grad.ndim, 2)))


@computes("concat_grad")
def concat_grad(
    x: Sequence[Ragged], out_grad: Array, axis: int = 0, *, merge_lod: bool = True
) -> list[Ragged]:
    ends = np.cumsum([each.data.shape[axis] for each in x])
    pairs = zip(np.split(out_grad, ends[:-1], axis), x, strict=True)
    return [Ragged(part.reshape(each.data.shape), each.lod) for part, each in pairs]


@computes("stack_grad")
def stack_grad(x: Sequence[Array] | None, out_grad: Array, *, axis: int = 0) -> list[Array]:
    return list(np.moveaxis(out_grad, axis, 0))


@computes("unstack_grad")
def unstack_grad(out_grad: Sequence[Array], *, axis: int = 0, num: int = 0) -> Array:
    return np.stack(out_grad, axis)
