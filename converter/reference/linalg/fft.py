"""Fourier transforms, and signals cut into frames."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes

Normalization = Literal["backward", "forward", "ortho"]
_OPPOSITE: dict[Normalization, Normalization] = {
    "backward": "forward",
    "forward": "backward",
    "ortho": "ortho",
}


@computes("fft_c2c", takes_complex=True)
def fft_c2c(x: Array, *, axes: Sequence[int], normalization: Normalization, forward: bool) -> Array:
    transform = np.fft.fftn if forward else np.fft.ifftn
    spectrum = transform(x.astype(np.complex128), axes=axes, norm=normalization)
    return spectrum.astype(np.result_type(x, np.complex64))


@computes("fft_r2c")
def fft_r2c(
    x: Array, *, axes: Sequence[int], normalization: Normalization, forward: bool, onesided: bool
) -> Array:
    spectrum = fft_c2c(x, axes=axes, normalization=normalization, forward=forward)
    return spectrum.take(range(x.shape[axes[-1]] // 2 + 1), axes[-1]) if onesided else spectrum


@computes("fft_c2r", takes_complex=True)
def fft_c2r(
    x: Array,
    *,
    axes: Sequence[int],
    normalization: Normalization,
    forward: bool,
    last_dim_size: int = 0,
) -> Array:
    sizes = [x.shape[axis] for axis in axes]
    sizes[-1] = last_dim_size if last_dim_size > 0 else 2 * (sizes[-1] - 1)
    if forward:
        x, normalization = x.conj(), _OPPOSITE[normalization]
    return np.fft.irfftn(x.astype(np.complex128), sizes, axes, normalization).astype(x.real.dtype)


@computes("frame", takes_complex=True)
def frame(x: Array, *, frame_length: int, hop_length: int, axis: Literal[0, -1] = -1) -> Array:
    windows = sliding_window_view(x, frame_length, axis)
    if axis == 0:
        return np.moveaxis(windows[::hop_length], -1, 1)
    return windows[..., ::hop_length, :].swapaxes(-1, -2)


@computes("stft")
def stft(
    x: Array, window: Array, *, n_fft: int, hop_length: int, normalized: bool, onesided: bool
) -> Array:
    require(x.ndim == 2 and window.shape == (n_fft,), "it needs signals, and a window of n_fft")
    frames = sliding_window_view(x.astype(np.float64), n_fft, 1)[:, ::hop_length] * window
    transform = np.fft.rfft if onesided else np.fft.fft
    spectra = transform(frames, norm="ortho" if normalized else "backward")
    return spectra.swapaxes(1, 2).astype(np.result_type(x, np.complex64))


@computes("overlap_add", takes_complex=True)
def overlap_add(x: Array, *, hop_length: int, axis: Literal[0, -1] = -1) -> Array:
    frames = x if axis == 0 else x.T
    count, length, *rest = frames.shape
    signal = np.zeros(((count - 1) * hop_length + length, *rest), x.dtype)
    for number, samples in enumerate(frames):
        signal[number * hop_length : number * hop_length + length] += samples
    return signal if axis == 0 else signal.T
