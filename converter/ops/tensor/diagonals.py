"""Diagonals and triangles."""

from functools import partial

from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.toolkit import (
    Dim,
    Value,
    arange,
    axis_of,
    broadcast_to,
    full,
    maximum,
    minimum,
    op,
    product,
    require_equal,
    reshape,
    slice_axis,
    transpose,
    unsqueeze,
)


def _plane_last(rank: int, first: int, second: int) -> list[int]:
    """The order of axes that ends with the two of the diagonal's plane."""
    plane = [axis_of(first, rank), axis_of(second, rank)]
    require(plane[0] != plane[1], "the diagonal's two axes must differ")
    return [axis for axis in range(rank) if axis not in plane] + plane


def _restored(x: Value, order: list[int]) -> Value:
    return transpose(x, map(order.index, range(x.rank)))


def _places(rows: Dim, columns: Dim, offset: int) -> Value:
    """The diagonal's places in a flattened matrix."""
    top, left = max(-offset, 0), max(offset, 0)
    count = maximum(minimum(rows - top, columns - left), 0)
    return arange(count) * (columns + 1) + (top * columns + left)


def _with_diagonal(x: Value, line: Value, offset: int) -> Value:
    *batch, rows, columns = x.shape
    places = _places(rows, columns, offset)
    shape = [*batch, places.shape[0]]
    flat = reshape(x, [*batch, rows * columns])
    y = op.ScatterElements(flat, broadcast_to(places, shape), reshape(line, shape), axis=-1)
    return reshape(y, x.shape)


def _as_diagonal(x: Value, offset: int, padding: float) -> Value:
    side = x.shape[-1] + abs(offset)
    return _with_diagonal(full([*x.shape[:-1], side, side], padding, x.dtype), x, offset)


@lowers("diagonal", on_complex=overloads.linear)
def diagonal(x: Value, *, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Value:
    x = transpose(x, _plane_last(x.rank, axis1, axis2))
    *batch, rows, columns = x.shape
    return op.Gather(reshape(x, [*batch, rows * columns]), _places(rows, columns, offset), axis=-1)


@lowers("diag", on_complex=overloads.linear_in("x padding_value"))
def diag(x: Value, *, offset: int = 0, padding_value: float = 0) -> Value:
    require(x.rank <= 2, f"X must be a vector or a matrix, not of rank {x.rank}")
    if x.rank == 2:
        return diagonal(x, offset=offset)
    return _as_diagonal(x if x.rank else unsqueeze(x, 0), offset, padding_value)


@lowers("diag_embed")
def diag_embed(x: Value, *, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Value:
    order = _plane_last(x.rank + 1, dim1, dim2)
    return _restored(_as_diagonal(x, offset, 0), order)


@lowers("fill_diagonal_tensor", on_complex=overloads.linear_in("x y"))
def fill_diagonal_tensor(
    x: Value, y: Value, *, offset: int = 0, dim1: int = 0, dim2: int = 1
) -> Value:
    order = _plane_last(x.rank, dim1, dim2)
    x = transpose(x, order)
    *batch, rows, columns = x.shape
    length = _places(rows, columns, offset).shape[0]
    message = "Y must have a row as long as the diagonal for each matrix"
    y = require_equal(y, y.shape[-1] if y.rank else 1, length, message)
    y = require_equal(y, product(y.shape[:-1]), product(batch), message)
    return _restored(_with_diagonal(x, y, offset), order)


@lowers("fill_diagonal")
def fill_diagonal(x: Value, *, value: float = 0.0, offset: int = 0, wrap: bool = False) -> Value:
    """Paddle steps through the flat tensor, and moves each place along its row by the offset."""
    require(x.rank >= 2, f"X must have at least rank 2, not {x.rank}")
    width, size = x.shape[1], product(x.shape)
    stride = sum(product(x.shape[axis + 1 :]) for axis in range(x.rank))
    end = size if wrap else minimum(size, width * width)
    places = arange((end + stride - 1) // stride) * stride
    columns = places % maximum(width, 1) + offset
    # A place that leaves its row goes to a spare element.
    places = op.Where((columns >= 0) & (columns < width), places + offset, size)
    flat = op.Concat(reshape(x, [size]), full([1], 0, x.dtype), axis=0)
    filled = op.ScatterElements(flat, places, full(places.shape, value, x.dtype))
    return reshape(slice_axis(filled, 0, size), x.shape)


def _triangle(upper: int, x: Value, *, diagonal: int = 0) -> Value:
    require(x.rank >= 2, f"X must have at least rank 2, not {x.rank}")
    return op.Trilu(x, diagonal, upper=upper)


lowers("tril", keeps_lod="x", on_complex=overloads.linear)(partial(_triangle, 0))
lowers("triu", keeps_lod="x", on_complex=overloads.linear)(partial(_triangle, 1))
