"""Fourier transforms, and signals cut into frames."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from paddleops.converter.base.dtypes import is_float
from paddleops.converter.base.errors import require
from paddleops.converter.base.limits import require_small_table
from paddleops.converter.ops import lowers, overloads
from paddleops.converter.ops.reduction.reductions import sum_
from paddleops.converter.toolkit import (
    Complex,
    Dim,
    Value,
    arange,
    axis_of,
    cast,
    fail_if,
    minimum,
    move_axis,
    op,
    product,
    reshape,
    slice_axis,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape

Normalization = Literal["backward", "forward", "ortho"]
# Up to this length a transform is a product with a constant matrix, which every runtime has.
_LONGEST_MATRIX = 512


@lowers("fft_c2c")
def fft_c2c(
    x: Complex, *, axes: Sequence[int], normalization: Normalization, forward: bool
) -> Complex:
    for axis in axes:
        size = x.shape[axis_of(axis, x.rank)]
        x = _transformed(x, axis, size, size, normalization, forward)
    return x


@lowers("fft_r2c")
def fft_r2c(
    x: Value, *, axes: Sequence[int], normalization: Normalization, forward: bool, onesided: bool
) -> Complex:
    require(axes, "it needs an axis")
    require(is_float(x.dtype), f"it needs a float dtype, not {x.dtype}")
    size = x.shape[axis_of(axes[-1], x.rank)]
    bins = size // 2 + 1 if onesided else size
    spectrum = _transformed(x, axes[-1], size, bins, normalization, forward)
    return fft_c2c(spectrum, axes=axes[:-1], normalization=normalization, forward=forward)


@lowers("fft_c2r")
def fft_c2r(
    x: Complex,
    *,
    axes: Sequence[int],
    normalization: Normalization,
    forward: bool,
    last_dim_size: int = 0,
) -> Value:
    require(axes, "it needs an axis")
    x = fft_c2c(x, axes=axes[:-1], normalization=normalization, forward=forward)
    axis = axis_of(axes[-1], x.rank)
    length = last_dim_size if last_dim_size > 0 else 2 * (x.shape[axis] - 1)
    count = minimum(x.shape[axis], length // 2 + 1) if last_dim_size > 0 else x.shape[axis]
    # A bin counts twice, for its conjugate in the missing half, unless it is its own mirror.
    bins = unsqueeze(arange(count), *range(1, x.rank - axis))
    weights = cast((bins > 0) & (2 * bins < length), x.real.dtype) + 1
    half = Complex(*(slice_axis(part, 0, count, axis) * weights for part in (x.real, x.imag)))
    return _transformed(half, axis, length, length, normalization, forward).real


def _transformed(
    x: Complex | Value, axis: int, length: Dim, bins: Dim, norm: Normalization, forward: bool
) -> Complex:
    """The first `bins` of the transform of x, padded with zeros to `length`."""
    require(isinstance(length, Value) or length >= 1, "a transform needs at least one point")
    power = 0.5 if norm == "ortho" else float((norm == "forward") == forward)
    parts = [
        move_axis(part, axis, -1) for part in ([x] if isinstance(x, Value) else [x.real, x.imag])
    ]
    size = parts[0].shape[-1]
    if isinstance(length, int) and isinstance(size, int) and length <= _LONGEST_MATRIX:
        require_small_table(size, length)
        turns = np.outer(np.arange(size), np.arange(length)[:bins]) % length / length
        matrix = np.exp((-2j if forward else 2j) * np.pi * turns) / length**power
        real, imag = parts[0] @ matrix.real, parts[0] @ matrix.imag
        if len(parts) == 2:
            real, imag = real - parts[1] @ matrix.imag, imag + parts[1] @ matrix.real
    else:
        real, imag = _by_dft(parts, length, bins, power, forward)
    return Complex(move_axis(real, -1, axis), move_axis(imag, -1, axis))


def _by_dft(
    parts: Sequence[Value], length: Dim, bins: Dim, power: float, forward: bool
) -> list[Value]:
    """ONNX Runtime's inverse scales in float32 whatever the dtype, so it is not used."""
    *batch, size = parts[0].shape
    dtype, sign = parts[0].dtype, 1 if forward else -1
    signal = op.Concat(*(unsqueeze(part, -1) for part in parts), axis=-1) * [1, sign][: len(parts)]
    signal = _padded(reshape(signal, [product(batch), size, len(parts)]), 1, length)
    spectrum = slice_axis(op.DFT(signal, axis=1, shape=[*signal.shape[:2], 2]), 0, bins, 1)
    if power:
        spectrum /= op.Pow(cast(length, dtype), power)
    spectrum = reshape(spectrum, [*batch, bins, 2])
    return [op.Gather(spectrum, 0, axis=-1), op.Gather(spectrum, 1, axis=-1) * sign]


def _padded(x: Value, axis: int, size: Dim) -> Value:
    """x with zeros at the end of an axis, up to the size."""
    if x.shape[axis] == size:
        return x
    shape = list(x.shape)
    pads: list[Dim] = [0] * (2 * x.rank)
    shape[axis], pads[x.rank + axis % x.rank] = size, size - x.shape[axis]
    return op.Pad(x, pads, shape=shape)


@lowers("frame", on_complex=overloads.linear)
def frame(x: Value, *, frame_length: int, hop_length: int, axis: Literal[0, -1] = -1) -> Value:
    require(min(frame_length, hop_length) >= 1, "frame_length and hop_length must be at least 1")
    size = x.shape[axis]
    x = fail_if(x, size < frame_length, "frame_length must not exceed the signal's length")
    starts, steps = (
        arange((size - frame_length) // hop_length + 1) * hop_length,
        arange(frame_length),
    )
    places = unsqueeze(starts, 1) + steps if axis == 0 else unsqueeze(steps, 1) + starts
    return op.Gather(x, places, axis=axis)


@lowers("stft")
def stft(
    x: Value, window: Value, *, n_fft: int, hop_length: int, normalized: bool, onesided: bool
) -> Complex:
    require(x.rank == 2, f"it needs a batch of signals, of rank 2, not {x.rank}")
    window = unsqueeze(require_shape(window, [n_fft], "Window"), 1)
    frames = frame(x, frame_length=n_fft, hop_length=hop_length) * window
    norm: Normalization = "ortho" if normalized else "backward"
    return fft_r2c(frames, axes=[1], normalization=norm, forward=True, onesided=onesided)


@lowers("overlap_add", on_complex=overloads.linear)
def overlap_add(x: Value, *, hop_length: int, axis: Literal[0, -1] = -1) -> Value:
    require(hop_length >= 1, "hop_length must be at least 1")
    require(x.rank >= 2, f"it needs frames, of rank 2 or more, not {x.rank}")
    if axis == 0:
        x = transpose(x, [*range(2, x.rank), 1, 0])
    *batch, length, count = x.shape
    rows, hops = product(batch), (length + hop_length - 1) // hop_length
    # Piece j of every frame belongs j hops later. Rows that are read one short shift by just that.
    pieces = reshape(_padded(x, -2, hops * hop_length), [rows, hops, hop_length, count])
    pieces = _padded(transpose(pieces, [0, 1, 3, 2]), 2, count + hops)
    span = (count + hops - 1) * hop_length
    flat = reshape(pieces, [rows, hops * (span + hop_length)])
    shifted = reshape(slice_axis(flat, 0, hops * span, 1), [rows, hops, span])
    total = (count - 1) * hop_length + length
    signal = slice_axis(sum_(shifted, [1], dtype=x.dtype), 0, total, 1)
    return move_axis(reshape(signal, [*batch, total]), -1, axis)
