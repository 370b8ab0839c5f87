"""Nucleus sampling. It has Paddle's distribution, but never its numbers."""

from typing import Any, Literal

from paddleops.converter.base.dtypes import FLOAT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.tensor.random import uniform
from paddleops.converter.toolkit import Value, cast, emit, fail_if, op, reshape, slice_axis


@lowers("top_p_sampling", random=True, near_zero="magnifies")
def top_p_sampling(
    x: Value,
    ps: Value,
    threshold: Value | None = None,
    topp_seed: Any = None,
    *,
    seed: int = -1,
    k: int = 0,
    mode: Literal["truncated", "non-truncated"] = "truncated",
) -> tuple[Value, ...]:
    """The truncated mode gives the last token of the nucleus only its share of `ps`."""
    require(x.rank == 2, f"x must be [batch, tokens], not of rank {x.rank}")
    batch, tokens = x.shape
    x = fail_if(x, tokens < max(k, 1), "there are fewer tokens than k, or none")
    ranked, ids = emit("TopK", [cast(x, FLOAT32), [tokens]], shapes=[x.shape, x.shape])
    totals = op.CumSum(ranked, 1)
    mass = reshape(cast(ps, FLOAT32), [batch, 1])
    least = 0 if threshold is None else reshape(cast(threshold, FLOAT32), [batch, 1])
    is_allowed = ranked >= least
    if mode == "non-truncated":
        mass = op.ReduceMax(op.Where((totals - ranked < mass) & is_allowed, totals, 0), [1])
    drawn = uniform([batch, 1], 0, 1, seed=seed + 1) * mass
    # Each token that is passed over moves the choice on, but never to one that is not allowed.
    moves_on = slice_axis(totals < drawn, 0, tokens - 1, 1) & slice_axis(is_allowed, 1, tokens, 1)
    place = cast(op.ReduceSum(cast(moves_on, FLOAT32), [1]), INT64)
    scores = cast(ranked, x.dtype)
    chosen = [op.GatherElements(each, place, axis=1) for each in (scores, ids)]
    return *chosen, *(slice_axis(each, 0, k, 1) for each in (scores, ids) if k > 0)
