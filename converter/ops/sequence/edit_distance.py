"""Levenshtein distance. A pair costs the product of its lengths, whatever else is in the batch."""

from dataclasses import dataclass

from paddleops.converter.base.dtypes import FLOAT32, INT32, INT64, is_integer
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.sequence._operands import as_vector, padded_lengths, with_count
from paddleops.converter.toolkit import (
    Segments,
    Value,
    arange,
    cast,
    fail_if,
    full,
    loop,
    op,
    unsqueeze,
    vector,
)


@dataclass(frozen=True)
class _Strings:
    """Runs of one vector of tokens."""

    starts: Value
    lengths: Value

    def picked(self, members: Value) -> "_Strings":
        return _Strings(op.Gather(self.starts, members), op.Gather(self.lengths, members))


@lowers("edit_distance")
def edit_distance(
    hyps: Value,
    refs: Value,
    hyps_length: Value | None,
    refs_length: Value | None,
    *,
    normalized: bool = False,
) -> tuple[Value, Value]:
    require((hyps_length is None) == (refs_length is None), "HypsLength and RefsLength go together")
    hyp_tokens, hyp = _packed(hyps, hyps_length, "Hyps")
    ref_tokens, ref = _packed(refs, refs_length, "Refs")
    ref = with_count(ref, hyp.count, "Hyps and Refs must have as many sequences")
    # A token of padding comes first, so that every index that is not used can be 0.
    tokens = op.Concat([0], hyp_tokens, ref_tokens, axis=0)
    starts = op.Concat(hyp.starts, ref.starts + hyp_tokens.shape[0], axis=0) + 1
    both = _Strings(starts, op.Concat(hyp.lengths, ref.lengths, axis=0))
    swap = cast(hyp.lengths > ref.lengths, INT64) * hyp.count
    shorter = both.picked(arange(hyp.count) + swap)
    longer = both.picked(arange(hyp.count) + hyp.count - swap)
    distances = cast(_in_buckets(tokens, shorter, longer), FLOAT32)
    if normalized:
        message = "a distance cannot be normalized by an empty reference"
        distances /= cast(fail_if(ref.lengths, op.Equal(ref.lengths, 0), message), FLOAT32)
    return vector([hyp.count]), unsqueeze(distances, 1)


def _packed(x: Value, length: Value | None, slot: str) -> tuple[Value, Segments]:
    require(is_integer(x.dtype), f"{slot} must hold integers, not {x.dtype}")
    if length is None:
        require(len(x.lod) <= 1, f"{slot} must have exactly one LoD level, not {len(x.lod)}")
        # Rows past the offsets are allowed: `ctc_align` gives one when all is blank.
        segments = Segments.of(x)
    else:
        segments = Segments.from_lengths(padded_lengths(x, length, f"{slot}Length"))
        x = segments.unpad(x)
    return cast(as_vector(x, slot), INT64), segments


def _in_buckets(tokens: Value, shorter: _Strings, longer: _Strings) -> Value:
    """Take together the pairs that need over half as many steps as the longest that is left."""
    steps = shorter.lengths + longer.lengths
    count = steps.shape[0]

    def most_up_to(limit: Value) -> Value:
        return op.ReduceMax(op.Concat(op.Where(steps <= limit, steps, 0), [0], axis=0), keepdims=0)

    def bucket(_: Value, most: Value, distances: Value) -> list[Value]:
        members = op.Compress(arange(count), (steps <= most) & (steps > most // 2), axis=0)
        found = _by_diagonals(tokens, shorter.picked(members), longer.picked(members), most)
        return [most_up_to(most // 2), op.ScatterElements(distances, members, found)]

    state = [most_up_to(cast(tokens.shape[0], INT64)), full([count], 0, INT32)]
    return loop(bucket, state, proceed=lambda most, _: most > 0)[1]


def _by_diagonals(tokens: Value, shorter: _Strings, longer: _Strings, steps: Value) -> Value:
    """Fill every pair's table at once, one antidiagonal a step, with a cell for each table row."""
    cells = Segments.from_lengths(shorter.lengths + 1)
    row, above = cells.positions, arange(cells.rows) - 1
    row_tokens = op.Gather(tokens, cells.counted_from(shorter.starts - 1))
    before_first, columns = cells.spread(longer.starts - 1), cells.spread(longer.lengths)
    is_top = op.Equal(row, 0)

    def step(diagonal: Value, last: Value, corner: Value) -> list[Value]:
        column = diagonal - row
        is_inside = (column >= 0) & (column <= columns)
        column_tokens = op.Gather(tokens, op.Where(is_inside, before_first + column, 0))
        replaced = corner + cast(~op.Equal(row_tokens, column_tokens), INT32)
        upper = op.GatherElements(last, above)
        best = op.Min(replaced, op.Min(last, upper) + 1)
        best = op.Where(is_top | op.Equal(column, 0), cast(diagonal, INT32), best)
        return [op.Where(is_inside, best, last), upper]

    zeros = full([cells.rows], 0, INT32)
    return op.Gather(loop(step, [zeros, zeros], trips=steps + 1)[0], cells.ends - 1)
