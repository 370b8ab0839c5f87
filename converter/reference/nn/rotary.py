"""Rotary position embedding, as a product of complex numbers."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_in_range, require_shape


@computes("fused_rotary_position_embedding")
def rotary_embedding(
    q: Array,
    k: Array | None,
    v: Array | None,
    sin: Array | None,
    cos: Array | None,
    position_ids: Array | None,
    *,
    use_neox_rotary_style: bool = True,
    time_major: bool = False,
    rotary_emb_base: float = 10000,
) -> tuple[Array | None, ...]:
    steps, width = q.shape[0 if time_major else 1], q.shape[3]
    require(width % 2 == 0, "the width of a head must be even")
    if sin is None or cos is None:
        is_plain = use_neox_rotary_style and position_ids is None
        require(is_plain, "position_ids, and the style that pairs halves, need sin and cos")
        frequencies = float(rotary_emb_base) ** (-np.arange(0, width, 2) / width)
        turns = np.exp(1j * np.outer(np.arange(steps), frequencies.repeat(2)))
    else:
        turns = cos.astype(FLOAT64) + 1j * sin.astype(FLOAT64)
        turns = turns.squeeze((0, 2)) if turns.ndim == 4 else turns
    if position_ids is None:
        require_shape(turns, [steps, width], "sin and cos")
    else:
        require_shape(position_ids, [q.shape[1 if time_major else 0], steps], "position_ids")
        require_in_range(position_ids, len(turns), negative=False)
        turns = turns[position_ids]
    turns = turns[..., None, :]
    halves = np.s_[..., : width // 2], np.s_[..., width // 2 :]
    first, second = (np.s_[..., 0::2], np.s_[..., 1::2]) if use_neox_rotary_style else halves

    def rotated(x: Array) -> Array:
        require_shape(x, [*q.shape[:2], x.shape[2], width], "k and v")
        y = (x.swapaxes(0, 1) if time_major else x).astype(FLOAT64)
        pairs = y[first] + 1j * y[second]
        y[first], y[second] = (pairs * turns[first]).real, (pairs * turns[second]).imag
        return (y.swapaxes(0, 1) if time_major else y).astype(x.dtype)

    return tuple(None if x is None else rotated(x) for x in (q, k, v))
