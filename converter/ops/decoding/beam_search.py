"""Beam search. A source is one input sentence, and a prefix is one of its hypotheses so far."""

import numpy as np

from paddleops.converter.base.dtypes import FLOAT32, FLOAT64, INT32, INT64
from paddleops.converter.base.errors import require
from paddleops.converter.ops import lowers
from paddleops.converter.ops.control.tensor_arrays import concatenated
from paddleops.converter.toolkit import (
    Dim,
    Segments,
    Value,
    arange,
    as_rows,
    broadcast_to,
    cast,
    emit,
    fail_if,
    full,
    loop,
    maximum,
    op,
    product,
    require_equal,
    reshape,
    unsqueeze,
    with_shape,
)
from paddleops.converter.toolkit.checks import require_shape
from paddleops.converter.toolkit.control.tensor_array import TensorArray
from paddleops.converter.toolkit.indices import check_range
from paddleops.converter.toolkit.sorting import flip_rows, stable_order


@lowers("beam_search", discontinuous=True)
def beam_search(
    pre_ids: Value,
    pre_scores: Value,
    ids: Value | None,
    scores: Value,
    *,
    level: int,
    beam_size: int,
    end_id: int,
    is_accumulated: bool = True,
) -> tuple[Value, Value, Value]:
    require(0 <= level < len(scores.lod), f"scores has no LoD level {level}")
    require(beam_size >= 1, "beam_size must be at least 1")
    require(scores.dtype == FLOAT32, f"scores must be float32, not {scores.dtype}")
    sources = Segments(_in_rows(scores.lod[level:]), scores.shape[0])
    scores = as_rows(scores)
    prefixes, width = scores.shape
    message = "pre_ids, pre_scores, ids and scores must each have a row for every prefix"
    pre_ids, pre_scores = (
        reshape(require_equal(x, product(x.shape), prefixes, message), [prefixes, 1])
        for x in (pre_ids, pre_scores)
    )
    ids = arange(width) if ids is None else require_shape(as_rows(ids), scores.shape, "ids")
    # A finished prefix has one candidate: to end again, at the same score.
    is_finished = op.Equal(pre_ids, end_id)
    is_candidate = ~is_finished | op.Equal(arange(width), 0)
    scores = op.Where(
        is_finished, pre_scores, scores if is_accumulated else pre_scores + op.Log(scores)
    )
    ids = op.Where(is_finished, end_id, ids)

    best, is_real = _best_candidates(scores, is_candidate, sources, beam_size)
    is_running = _at(~is_finished, best // width, is_real) & is_real
    is_kept = is_real & (op.ReduceSum(cast(is_running, INT32), [1]) > 0)
    best = op.Compress(best, reshape(is_kept, [-1]))
    best = op.Gather(best, stable_order(best // width))

    parents = best // width
    counts = op.ScatterElements(
        full([prefixes], 0, INT64), parents, full(parents.shape, 1, INT64), reduction="add"
    )
    lod = [sources.offsets, Segments.from_lengths(counts).offsets]
    ids, scores = (op.Gather(reshape(x, [-1, 1]), best).with_lod(lod) for x in (ids, scores))
    return ids, scores, cast(parents, INT32)


def _best_candidates(
    scores: Value, is_candidate: Value, sources: Segments, beam_size: int
) -> tuple[Value, Value]:
    """Each source's best places in the flattened scores, and which of them hold candidates."""
    width = scores.shape[1]
    # In float64 there is room below every score, -inf included, for what is not a candidate.
    keys = op.Where(is_candidate, op.Max(cast(scores, FLOAT64), -1e300), -np.inf)
    # Of equal scores the later prefix wins, so each source's prefixes are laid out backwards.
    rows = unsqueeze(sources.ends - 1, 1) - arange(maximum(sources.longest, beam_size))
    shape = [sources.count, rows.shape[1] * width]
    places = reshape(unsqueeze(rows * width, 2) + arange(width), shape)
    keys = _at(keys, places, places >= unsqueeze(sources.starts * width, 1), -np.inf)
    top, ranked = emit("TopK", [keys, [beam_size]], shapes=[[sources.count, beam_size]] * 2)
    best = op.GatherElements(places, ranked, axis=1)

    # Paddle scans in order, and a later tie from the same prefix takes over the last slot.
    last_key, last = (op.Gather(x, [beam_size - 1], axis=1) for x in (top, best))
    is_tied = op.Equal(keys, last_key) & op.Equal(places // width, last // width)
    latest = op.ReduceMax(op.Where(is_tied, places, -1), [1])
    takes_over = (latest > op.ReduceMax(best, [1])) & op.Equal(arange(beam_size), beam_size - 1)
    return op.Where(takes_over, latest, best), top > -np.inf


@lowers("beam_search_decode")
def beam_search_decode(
    ids: TensorArray, scores: TensorArray, *, beam_size: int, end_id: int
) -> tuple[Value, Value]:
    words = concatenated(ids)
    require(len(words.lod) == 2, "the elements of Ids must have two LoD levels")
    word_scores = concatenated(scores)
    paths, last = _backtracked(words, ids.length, beam_size)
    final_scores = _at(word_scores, last, last >= 0, -np.inf)
    _, order = emit("TopK", [final_scores, [beam_size]], shapes=[last.shape] * 2)
    paths = op.GatherElements(paths, broadcast_to(unsqueeze(order, 2), paths.shape), axis=1)
    last = unsqueeze(op.GatherElements(last, order, axis=1), 2)

    # Of a run of end marks, only the last is kept.
    is_kept = (paths >= 0) & (
        op.Equal(paths, last) | ~op.Equal(_at(words, paths, paths >= 0), end_id)
    )
    lengths = reshape(op.ReduceSum(cast(is_kept, INT64), [2], keepdims=0), [-1])
    lod = [arange(last.shape[0] + 1) * beam_size, Segments.from_lengths(lengths).offsets]
    kept = op.Compress(paths, reshape(is_kept, [-1]))
    sentences, kept_scores = (op.Gather(reshape(x, [-1]), kept) for x in (words, word_scores))
    return sentences.with_lod(lod), kept_scores.with_lod(lod)


def _backtracked(words: Value, steps: Dim, beam_size: int) -> tuple[Value, Value]:
    """Each sentence's rows in `words`, as [sources, beam, steps], and its last. -1 is none."""
    by_source = Segments(_in_rows(words.lod), words.shape[0])
    sources = by_source.count // steps
    firsts, counts = (
        reshape(x, [steps, sources, 1]) for x in (by_source.starts, by_source.lengths)
    )
    counts = fail_if(counts, counts > beam_size, "a source has more than beam_size candidates")
    # The prefixes of a step are the words of the step before.
    prefix_of = Segments(words.lod[1], words.shape[0]).ids
    first_prefixes = op.Gather(words.lod[0], arange(steps) * sources)
    first_words = op.Gather(by_source.offsets, arange(steps) * sources)
    beams = arange(beam_size)

    def step_back(turn: Value, later: Value, last: Value) -> list[Value]:
        step = steps - 1 - turn
        shift = op.Gather(first_words, step) - op.Gather(first_prefixes, (step + 1) % steps)
        parents = op.Where(later >= 0, _at(prefix_of, later, later >= 0) + shift, -1)
        ends = op.Where(beams < op.Gather(counts, step), op.Gather(firsts, step) + beams, -1)
        has_begun = op.Gather(later, [0], axis=1) >= 0
        rows = with_shape(op.Where(has_begun, parents, ends), later.shape)
        return [rows, with_shape(op.Where(has_begun, last, ends), later.shape), rows]

    none = full([sources, beam_size], -1, INT64)
    _, last, paths = loop(step_back, [none, none], trips=steps)
    return op.Transpose(
        flip_rows(reshape(paths, [steps, sources, beam_size])), perm=[1, 2, 0]
    ), last


@lowers("gather_tree")
def gather_tree(ids: Value, parents: Value) -> Value:
    require(ids.rank == 3 == parents.rank, "Ids and Parents must be [steps, batch, beam]")
    steps, *beams = ids.shape
    parents = require_shape(cast(parents, INT64), ids.shape, "Parents")

    def step_back(turn: Value, beam: Value) -> list[Value]:
        step = steps - 1 - turn
        beam = check_range(beam, beams[1], "a parent is negative or beyond the beam")
        return [
            op.GatherElements(op.Gather(x, step), beam, axis=1, shape=beams) for x in (parents, ids)
        ]

    _, words = loop(step_back, [broadcast_to(arange(beams[1]), beams)], trips=steps)
    return flip_rows(reshape(words, ids.shape))


def _in_rows(lod: tuple[Value, ...]) -> Value:
    """The outermost offsets, counted in rows."""
    offsets, *inner = lod
    for level in inner:
        offsets = op.Gather(level, offsets)
    return offsets


def _at(x: Value, places: Value, is_there: Value, fill: float = 0) -> Value:
    """Elements of x, flattened, with `fill` for the places that are not there."""
    padded = op.Concat(reshape(x, [-1]), full([1], fill, x.dtype), axis=0)
    return op.Gather(padded, op.Where(is_there, places, -1))
