"""Beam search. A source is one input sentence, and a prefix is one of its hypotheses so far."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.control.tensor_arrays import TensorArray
from paddleops.converter.reference.ragged import Ragged, offsets_of


class _Candidate(NamedTuple):
    score: float
    prefix: int
    word: int

    @property
    def merit(self) -> tuple[float, int]:
        return self.score, self.prefix


@computes("beam_search")
def beam_search(
    pre_ids: Array,
    pre_scores: Array,
    ids: Array | None,
    scores: Ragged,
    *,
    level: int,
    beam_size: int,
    end_id: int,
    is_accumulated: bool = True,
) -> tuple[Ragged, Ragged, Array]:
    require(0 <= level < len(scores.lod), f"scores has no LoD level {level}")
    require(
        pre_ids.size == pre_scores.size == len(scores.data)
        and (ids is None or ids.size == scores.data.size),
        "pre_ids, pre_scores, ids and scores must each have a row for every prefix",
    )
    sources = np.asarray(scores.lod[level])
    for inner in scores.lod[level + 1 :]:
        sources = inner[sources]

    def candidates(prefix: int) -> Iterator[_Candidate]:
        if pre_ids.flat[prefix] == end_id:
            yield _Candidate(pre_scores.flat[prefix], prefix, end_id)
            return
        row = scores.data[prefix].ravel()
        totals = row if is_accumulated else pre_scores.flat[prefix] + np.log(row)
        for column, total in enumerate(totals):
            yield _Candidate(total, prefix, column if ids is None else ids[prefix].flat[column])

    chosen: list[_Candidate] = []
    for start, end in pairwise(sources):
        beam = _beam((c for prefix in range(start, end) for c in candidates(prefix)), beam_size)
        if any(pre_ids.flat[candidate.prefix] != end_id for candidate in beam):
            chosen += sorted(beam, key=lambda candidate: candidate.prefix)
    parents = np.array([candidate.prefix for candidate in chosen], np.int32)
    lod = (sources, offsets_of(np.bincount(parents, minlength=sources[-1])))
    words = np.array([candidate.word for candidate in chosen], np.int64)
    totals = np.array([candidate.score for candidate in chosen], np.float32)
    return Ragged(words[:, None], lod), Ragged(totals[:, None], lod), parents


def _beam(candidates: Iterable[_Candidate], size: int) -> list[_Candidate]:
    """The best, in order. A newcomer as good as the last of a full beam takes its place."""
    beam: list[_Candidate] = []
    for candidate in candidates:
        if len(beam) < size or candidate.merit >= beam[-1].merit:
            beam = sorted([*beam[: size - 1], candidate], key=lambda c: c.merit, reverse=True)
    return beam


@computes("beam_search_decode")
def beam_search_decode(
    ids: TensorArray, scores: TensorArray, *, beam_size: int, end_id: int
) -> tuple[Ragged, Ragged]:
    steps = ids.elements
    require(all(len(x.lod) == 2 for x in steps), "the elements of Ids must have two LoD levels")
    source_count = len(steps[0].lod[0]) - 1
    require(
        all((np.diff(x.offsets[x.lod[0]]) <= beam_size).all() for x in steps),
        "a source has more than beam_size candidates",
    )

    def score_at(place: tuple[int, int]) -> float:
        return float(scores.at(place[0]).data.flat[place[1]])

    sentences = []
    for source in range(source_count):
        found = [_sentence(steps, *end, end_id) for end in _sentence_ends(steps, source)]
        found.sort(key=lambda places: -score_at(places[-1]))
        sentences += found + [[]] * (beam_size - len(found))
    places = [place for sentence in sentences for place in sentence]
    lod = (offsets_of([beam_size] * source_count), offsets_of([len(s) for s in sentences]))
    words = np.array([steps[step].data.flat[row] for step, row in places], np.int64)
    totals = np.array([score_at(place) for place in places], scores.at(0).data.dtype)
    return Ragged(words, lod), Ragged(totals, lod)


def _sentence_ends(steps: list[Ragged], source: int) -> list[tuple[int, int]]:
    """The step and the row of each word that the source has at the last step where it has any."""
    for step in reversed(range(len(steps))):
        sources, prefixes = steps[step].lod
        if rows := range(prefixes[sources[source]], prefixes[sources[source + 1]]):
            return [(step, row) for row in rows]
    return []


def _sentence(steps: list[Ragged], last: int, row: int, end_id: int) -> list[tuple[int, int]]:
    places = []
    for step in range(last, -1, -1):
        if step == last or steps[step].data.flat[row] != end_id:
            places.append((step, row))
        row = int(np.searchsorted(steps[step].offsets, row, side="right")) - 1
    return places[::-1]


@computes("gather_tree")
def gather_tree(ids: Array, parents: Array) -> Array:
    require_shape(parents, ids.shape, "Parents")
    words = np.empty_like(ids)
    for batch, beam in np.ndindex(ids.shape[1:]):
        current = beam
        for step in reversed(range(len(ids))):
            require(0 <= current < ids.shape[2], "a parent is negative or beyond the beam")
            words[step, batch, beam] = ids[step, batch, current]
            current = parents[step, batch, current]
    return words
