"""The best path through a linear-chain CRF. Of equal scores, the lowest tag wins."""

from dataclasses import dataclass
from functools import partial

from paddleops.converter.base.dtypes import INT64, is_float
from paddleops.converter.base.errors import require
from paddleops.converter.graph.builder import current
from paddleops.converter.ops import lowers
from paddleops.converter.ops.sequence._operands import per_sequence
from paddleops.converter.toolkit import (
    Bucket,
    Dim,
    Segments,
    Value,
    arange,
    branch,
    broadcast_to,
    cast,
    constant,
    fail_if,
    full,
    in_buckets,
    op,
    product,
    require_equal,
    reshape,
    scan,
    slice_axis,
    squeeze,
    transpose,
    unsqueeze,
    with_shape,
)
from paddleops.converter.toolkit.checks import require_shape

# The fixed costs of a step and of a row, in moves from tag to tag that take as long.
_MOVES_PER_STEP = 6000
_MOVES_PER_ROW = 250
# From here on, Expand and Add together are faster than an Add that broadcasts row by row.
_MANY_TAGS = 16


@lowers("crf_decoding", keeps_lod="emission")
def crf_decoding(
    emission: Value, transition: Value, label: Value | None, length: Value | None
) -> Value:
    require(is_float(emission.dtype), f"Emission must have a float dtype, not {emission.dtype}")
    rank = 2 if length is None else 3
    require(emission.rank == rank, "Emission must have rank 2, or rank 3 with Length")
    tags = transition.shape[-1]
    transition = require_shape(transition, [tags + 2, tags], "Transition")
    emission = require_shape(emission, [*emission.shape[:-1], tags], "Emission")
    start, stop = op.Gather(transition, 0), op.Gather(transition, 1)
    chain = _Chain(start, slice_axis(transition, 2, tags + 2), stop)

    def compared(path: Value) -> Value:
        if label is None:
            return path
        message = "Label must have a tag for each step"
        wanted = require_equal(label, product(label.shape), product(path.shape), message)
        return cast(op.Equal(path, reshape(wanted, path.shape)), INT64)

    if length is not None:
        lengths = _checked_lengths(length, emission)
        scores = chain.scores(_time_major(emission))
        return _padded(
            compared(_batch_major(chain.path(scores, lengths), emission.shape[1])), lengths
        )

    def run(bucket: Bucket) -> Value:
        return chain.path(chain.scores(bucket.steps(emission)), bucket.lengths)

    segments = Segments.of(emission)
    batch = partial(in_buckets, segments, run, [1], INT64, step_cost=_step_cost(tags))
    if not current().target.cheap_control_flow:
        return compared(batch())
    (path,) = branch(
        segments.is_alone,
        lambda: [unsqueeze(chain.path_of_one(emission), 1)],
        lambda: [batch(may_be_alone=False)],
    )
    return compared(with_shape(path, [segments.rows, 1]))


def _step_cost(tags: Dim) -> int:
    """What a step of both passes costs by itself, in sequences that take it."""
    return 1 + _MOVES_PER_STEP // (_MOVES_PER_ROW + tags**2) if isinstance(tags, int) else 1


@lowers("viterbi_decode")
def viterbi_decode(
    potentials: Value, transition_params: Value, lengths: Value, *, include_bos_eos_tag: bool = True
) -> tuple[Value, Value]:
    require(potentials.rank == 3, f"the potentials must have rank 3, not {potentials.rank}")
    tags = potentials.shape[2]
    moves = require_shape(transition_params, [tags, tags], "Transition")
    if include_bos_eos_tag:
        chain = _Chain(op.Gather(moves, -1), moves, op.Gather(moves, -2))
    else:
        chain = _Chain(zeros := full([tags], 0, moves.dtype), moves, zeros)
    lengths = _checked_lengths(lengths, potentials)
    longest = op.ReduceMax(op.Concat(lengths, [0], axis=0), keepdims=0)
    scores = chain.scores(slice_axis(_time_major(potentials), 0, longest + 1))
    # Paddle scores an empty sequence by its first step alone.
    last_steps = broadcast_to(unsqueeze(op.Max(lengths - 1, 0), 0, 2), [1, *scores.shape[1:]])
    last = squeeze(op.GatherElements(scores, last_steps), 0)
    totals = op.Where(unsqueeze(lengths > 0, 1), last + chain.stop, last)
    path = _padded(_batch_major(chain.path(scores, lengths), longest), lengths)
    return op.ReduceMax(totals, [1], keepdims=0), path


@dataclass(frozen=True)
class _Chain:
    """Both passes run on through the padding, whose results mean nothing."""

    start: Value
    moves: Value  # [from, to]
    stop: Value

    def scores(self, emissions: Value) -> Value:
        """The best score that ends in each tag, as [steps, batch, tags] like the emissions."""
        _, batch, tags = emissions.shape
        arrivals = transpose(self.moves, [1, 0])

        def advance(emission: Value, arriving: Value) -> list[Value]:
            score = arriving + emission
            leaving = unsqueeze(score, 1)
            if isinstance(tags, int) and tags >= _MANY_TAGS:
                leaving = op.Expand(leaving, [1, tags, 1])
            return [op.ReduceMax(leaving + arrivals, [2], keepdims=0), score]

        scores = scan(advance, [emissions], [broadcast_to(self.start, [batch, tags])])
        return with_shape(scores, emissions.shape)

    def path(self, scores: Value, lengths: Value) -> Value:
        """The best tags, as [steps, batch]."""
        steps, batch, tags = scores.shape
        # The end of a sequence is one more tag to move to, and the highest.
        costs = op.Concat(transpose(self.moves, [1, 0]), unsqueeze(self.stop, 0), axis=0)
        endings = cast(unsqueeze(arange(steps), 1) >= lengths - 1, INT64) * tags

        def retreat(score: Value, ending: Value, following: Value) -> list[Value]:
            totals = score + op.Gather(costs, op.Max(following, ending))
            return [op.ArgMax(totals, axis=1, keepdims=0)] * 2

        path = scan(retreat, [scores, endings], [full([batch], 0, INT64)], reverse=True)
        return with_shape(path, [steps, batch])

    def path_of_one(self, emissions: Value) -> Value:
        """The best tags of one sequence of [steps, tags], by the same sums in fewer nodes."""
        arrivals = transpose(self.moves, [1, 0])
        costs = op.Concat(arrivals, unsqueeze(self.stop, 0), axis=0)

        def advance(emission: Value, arriving: Value) -> list[Value]:
            score = arriving + emission
            return [op.ReduceMax(score + arrivals, [1], keepdims=0), score]

        def retreat(score: Value, following: Value) -> list[Value]:
            totals = score + op.Gather(costs, following)
            return [op.ArgMax(totals, axis=0, keepdims=0), totals]

        scores = with_shape(scan(advance, [emissions], [self.start]), emissions.shape)
        totals = scan(retreat, [scores], [constant(emissions.shape[1])], reverse=True)
        return op.ArgMax(totals, axis=1, keepdims=0)


def _checked_lengths(given: Value, x: Value) -> Value:
    lengths = per_sequence(cast(given, INT64), x.shape[0], "Length")
    is_outside = (lengths < 0) | (lengths > x.shape[1])
    return fail_if(lengths, is_outside, "a length is negative, or more than the number of steps")


def _time_major(x: Value) -> Value:
    """With one step more, so that no pass is empty."""
    batch, steps, tags = x.shape
    return op.Concat(
        transpose(x, [1, 0, 2]),
        full([1, batch, tags], 0, x.dtype),
        axis=0,
        shape=[steps + 1, batch, tags],
    )


def _batch_major(path: Value, steps: Dim) -> Value:
    return transpose(slice_axis(path, 0, steps), [1, 0])


def _padded(path: Value, lengths: Value) -> Value:
    return op.Where(arange(path.shape[1]) < unsqueeze(lengths, 1), path, 0, shape=path.shape)
