"""Nucleus sampling. It has Paddle's distribution, but never its numbers."""

from typing import Any, Literal

import numpy as np

from paddleops.converter.base.dtypes import FLOAT64, INT64, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes


@computes("top_p_sampling")
def top_p_sampling(
    x: Array,
    ps: Array,
    threshold: Array | None = None,
    topp_seed: Any = None,
    *,
    seed: int = -1,
    k: int = 0,
    mode: Literal["truncated", "non-truncated"] = "truncated",
) -> tuple[Array, ...]:
    require(x.shape[1] >= max(k, 1), "there are fewer tokens than k, or none")
    generator = np.random.default_rng(None if seed < 0 else seed)
    order = np.argsort(-x, axis=1, kind="stable").astype(INT64)
    floors = np.zeros(len(x)) if threshold is None else threshold.reshape(len(x))
    ids = np.empty((len(x), 1), INT64)
    for row, (mass, floor) in enumerate(zip(ps.reshape(len(x)), floors, strict=True)):
        ranked = x[row, order[row]].astype(FLOAT64)
        shares = np.diff(np.minimum(ranked.cumsum(), mass), prepend=0).clip(0)
        if mode == "non-truncated":
            shares = ranked * ((shares > 0) & (ranked >= floor))
        place = generator.choice(len(shares), p=shares / shares.sum()) if shares.sum() > 0 else 0
        while place > 0 and ranked[place] < floor:
            place -= 1
        ids[row] = order[row, place]
    best = (np.take_along_axis(x, order[:, :k], 1), order[:, :k]) if k > 0 else ()
    return np.take_along_axis(x, ids, 1), ids, *best
