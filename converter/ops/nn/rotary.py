"""Rotary position embedding."""

from paddleops.converter.base.dtypes import FLOAT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops._dtypes import widen
from paddleops.converter.toolkit import (
    Value,
    arange,
    cast,
    op,
    require_equal,
    reshape,
    transpose,
    unsqueeze,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.indices import gather_in_range


@lowers("fused_rotary_position_embedding", roles={"position_ids": "ids"})
def rotary_embedding(
    q: Value,
    k: Value | None,
    v: Value | None,
    sin: Value | None,
    cos: Value | None,
    position_ids: Value | None,
    *,
    use_neox_rotary_style: bool = True,
    time_major: bool = False,
    rotary_emb_base: float = 10000,
) -> tuple[Value | None, ...]:
    """In Paddle, the NeoX style pairs neighbours, and the other pairs the two halves of a head."""
    require(q.rank == 4, "q must be [batch, steps, heads, width]")
    batch, steps = q.shape[1::-1] if time_major else q.shape[:2]
    width = q.shape[3]
    q = require_equal(q, width % 2, 0, "the width of a head must be even")
    places = arange(width)

    def rows_of(table: Value) -> Value:
        """[batch or 1, steps, width]."""
        require(table.rank in (2, 4), "sin and cos must have rank 2 or 4")
        length = table.shape[table.rank // 4] if position_ids is not None else steps
        shape = [length, width] if table.rank == 2 else [1, length, 1, width]
        table = reshape(require_shape(table, shape, "sin and cos"), [length, width])
        if position_ids is None:
            return unsqueeze(table, 0)
        ids = require_shape(position_ids, [batch, steps], "position_ids")
        return gather_in_range("Gather", table, ids, 0, "a position is beyond sin and cos")

    if sin is None or cos is None:
        # Paddle's releases disagree on the other forms.
        is_plain = use_neox_rotary_style and position_ids is None
        require(is_plain, "position_ids, and the style that pairs halves, need sin and cos")
        exponents = cast(places // 2 * 2, FLOAT64) / cast(width, FLOAT64)
        periods = op.Pow(cast(rotary_emb_base, FLOAT64), exponents)
        angles = unsqueeze(arange(steps, FLOAT64), 0, 2) / periods
        tables = [op.Sin(angles), op.Cos(angles)]
    else:
        tables = [rows_of(sin), rows_of(cos)]
    tables = [transpose(table, [1, 0, 2]) if time_major else table for table in tables]
    sines, cosines = (unsqueeze(cast(table, widen(q).dtype), 2) for table in tables)

    distance = 1 if use_neox_rotary_style else width // 2
    signs = places // distance % 2 * 2 - 1  # -1 for the first of a pair, and 1 for the second
    sines *= cast(signs, sines.dtype)

    def rotated(x: Value) -> Value:
        wide = widen(require_shape(x, [*q.shape[:2], x.shape[-2], width], "k and v"))
        partners = op.Gather(wide, places - signs * distance, axis=3)
        return cast(op.Add(wide * cosines, partners * sines, shape=x.shape), x.dtype)

    return tuple(None if x is None else rotated(x) for x in (q, k, v))
