"""Features that are added to each step."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.sequence._operands import only_level


@computes("add_position_encoding", keeps_lod="x")
def add_position_encoding(x: Ragged, *, alpha: float = 1, beta: float = 1) -> Array:
    half, odd = divmod(x.data.shape[-1], 2)
    require(not odd, "the last dim of X must be even")
    if x.lod:
        steps = [step for rows in only_level(x) for step in range(len(rows))]
    else:
        steps = list(range(x.data.shape[1]))
    angles = np.outer(steps, np.geomspace(1, 1e-4, half) if half > 1 else [1e-4] * half)
    encodings = np.hstack([np.sin(angles), np.cos(angles)])
    return (x.data * alpha + encodings * beta).astype(x.data.dtype)


@computes("cvm", keeps_lod="x")
def cvm(x: Array, cvm: Array | None, *, use_cvm: bool = True) -> Array:
    require(x.shape[1] >= 2, "X must start with two columns: shows and clicks")
    if not use_cvm:
        return x[:, 2:]
    shows, clicks = np.log1p(x[:, :2]).T
    return np.column_stack([shows, clicks - shows, x[:, 2:]])
