"""Ops that repeat a tensor, or its elements."""

from collections.abc import Sequence
from functools import reduce
from itertools import zip_longest

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops.tensor.reshaping import with_lod_of_rows
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    axis_of,
    cast,
    fail_if,
    is_size,
    maximum,
    op,
    require_equal,
    reshape,
    unsqueeze,
    vector,
)
from paddleops.converter.toolkit.indices import fail_index_if
from paddleops.converter.toolkit.shapes import broadcast_size


@lowers("expand", rearranges=True, on_complex=overloads.linear)
def expand(x: Value, shape: Sequence[Dim]) -> Value:
    require(len(shape) >= x.rank, f"a shape of {len(shape)} sizes cannot hold rank {x.rank}")
    added = len(shape) - x.rank
    require(-1 not in shape[:added], "the size of a new axis cannot be -1")
    old = [1] * added + list(x.shape)
    sizes = [_expanded_size(size, wanted) for size, wanted in zip(old, shape, strict=True)]
    # Asking for 1 keeps an axis as it is, with no need to measure it.
    target = vector([1 if size == new else new for size, new in zip(old, sizes, strict=True)])
    message = "only an axis of size 1 can be expanded to another size"
    source = x
    for size, wanted in zip(old, shape, strict=True):
        # ONNX broadcasts both ways, and would keep an axis that is asked to shrink to 1.
        if size != 1 and wanted not in (-1, size):
            given, asked = cast(size, INT64), cast(wanted, INT64)
            fits = op.Equal(given, 1) | op.Equal(asked, given) | op.Equal(asked, -1)
            if sizes == old:  # there may be no Expand to read the target
                source = fail_if(source, ~fits, message)
            else:
                target = fail_index_if(target, ~fits, message)
    return with_lod_of_rows(op.Expand(source, target, shape=sizes), x)


def _expanded_size(size: Dim, wanted: Dim) -> Dim:
    if isinstance(size, int) and size != 1:
        fits = isinstance(wanted, Value) or wanted in (-1, size)
        require(fits, f"an axis of size {size} cannot be expanded to {wanted}")
        return size
    if isinstance(wanted, Value) and not is_size(wanted):
        return op.Where(op.Equal(wanted, -1), size, wanted)
    return size if wanted == -1 else wanted


@lowers("expand_as", on_complex=overloads.linear_in("x y"))
def expand_as(x: Value, y: Value | None = None, *, target_shape: Sequence[int] = ()) -> Value:
    return expand(x, target_shape if y is None else y.shape).with_lod(())


@lowers("tile", rearranges=True, on_complex=overloads.linear)
def tile(x: Value, repeat_times: Sequence[Dim]) -> Value:
    require(
        all(times >= 0 for times in repeat_times if isinstance(times, int)),
        "the repeats must not be negative",
    )
    y = unsqueeze(x, *range(len(repeat_times) - x.rank))
    repeats = [1] * (y.rank - len(repeat_times)) + list(repeat_times)
    sizes = [size * times for size, times in zip(y.shape, repeats, strict=True)]
    return with_lod_of_rows(op.Tile(y, repeats, shape=sizes) if repeats else y, x)


@lowers("tile_as", internal=True)
def tile_as(x: Value, target_tensor: Value) -> Value:
    """Paddle 1's `expand_as`, which repeats axes of any size."""
    require(x.rank == target_tensor.rank, "X and target_tensor must have the same rank")
    repeats = []
    for size, wanted in zip(x.shape, target_tensor.shape, strict=True):
        repeats.append(1 if size == wanted else wanted // maximum(size, 1))
        x = require_equal(x, size * repeats[-1], wanted, "X's sizes must divide target_tensor's")
    return op.Tile(x, repeats, shape=target_tensor.shape)


@lowers("broadcast_tensors", on_complex=overloads.linear)
def broadcast_tensors(x: Sequence[Value]) -> list[Value]:
    columns = zip_longest(*(reversed(tensor.shape) for tensor in x), fillvalue=1)
    shape = [reduce(broadcast_size, column) for column in columns][::-1]
    return [op.Expand(tensor, shape, shape=shape) for tensor in x]


@lowers("meshgrid", on_complex=overloads.linear)
def meshgrid(x: Sequence[Value]) -> list[Value]:
    require(all(line.rank <= 1 for line in x), "each tensor must have rank 0 or 1")
    shape = [line.shape[0] if line.rank else 1 for line in x]
    return [
        expand(reshape(line, [shape[axis]] + [1] * (len(x) - axis - 1)), shape).with_lod(())
        for axis, line in enumerate(x)
    ]


@lowers("repeat_interleave", on_complex=overloads.linear)
def repeat_interleave(x: Value, *, repeats: int, axis: int = 0, output_size: int = -1) -> Value:
    require(repeats >= 0, f"repeats must not be negative, not {repeats}")
    axis = axis_of(axis, x.rank)
    before, size, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
    x = _of_output_size(x, size * repeats, output_size)
    copies = expand(unsqueeze(x, axis + 1), [*before, size, repeats, *after])
    return reshape(copies, [*before, size * repeats, *after])


@lowers("repeat_interleave_with_tensor_index")
def repeat_interleave_with_tensor_index(
    x: Value, repeats: Value, *, axis: int = 0, output_size: int = -1
) -> Value:
    axis = axis_of(axis, x.rank)
    message = "repeats must be a vector with a count for each index of the axis"
    require(repeats.rank == 1, message)
    counts = require_equal(cast(repeats, INT64), repeats.shape[0], x.shape[axis], message)
    counts = fail_if(counts, counts < 0, "repeats must not be negative")
    sources = Segments.from_lengths(counts).ids
    return op.Gather(x, _of_output_size(sources, sources.shape[0], output_size), axis=axis)


def _of_output_size(x: Value, size: Dim, output_size: int) -> Value:
    message = "output_size must be the sum of the repeats"
    return require_equal(x, size, output_size, message) if output_size > 0 else x
