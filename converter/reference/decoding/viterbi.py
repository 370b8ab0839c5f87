"""The best path through a linear-chain CRF. Of equal scores, the lowest tag wins."""

from itertools import pairwise

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference._checks import require_shape
from paddleops.converter.reference.ragged import Ragged


@computes("crf_decoding", keeps_lod="emission")
def crf_decoding(
    emission: Ragged, transition: Array, label: Array | None, length: Array | None
) -> Array:
    x, (start, stop), moves = emission.data, transition[:2], transition[2:]
    if length is None:
        shape = len(x), 1
        spans = list(pairwise(emission.offsets))
    else:
        shape = len(x), x.shape[1]
        spans = [(i * x.shape[1], i * x.shape[1] + n) for i, n in enumerate(_lengths(length, x))]
    require_shape(transition, (x.shape[-1] + 2, x.shape[-1]), "Transition")
    rows = x.reshape(-1, len(start))
    require(label is None or label.size == len(rows), "Label must have a tag for each step")
    result = np.zeros(len(rows), np.int64)
    for first, end in spans:
        if end > first:
            _, path = _best(rows[first:end], start, moves, stop)
            result[first:end] = path if label is None else label.ravel()[first:end] == path
    return result.reshape(shape)


@computes("viterbi_decode")
def viterbi_decode(
    potentials: Array, transition_params: Array, lengths: Array, *, include_bos_eos_tag: bool = True
) -> tuple[Array, Array]:
    moves, lengths = transition_params, _lengths(lengths, potentials)
    require_shape(moves, potentials.shape[2:] * 2, "Transition")
    stop, start = moves[-2:] if include_bos_eos_tag else np.zeros((2, len(moves)), moves.dtype)
    scores = np.empty(len(lengths), potentials.dtype)
    paths = np.zeros((len(lengths), lengths.max(initial=0)), np.int64)
    for i, length in enumerate(lengths):
        if length:
            scores[i], paths[i, :length] = _best(potentials[i, :length], start, moves, stop)
        else:
            scores[i] = np.max(potentials[i, 0] + start)
    return scores, paths


def _lengths(given: Array, x: Array) -> Array:
    require(((given >= 0) & (given <= x.shape[1])).all(), "a length is out of range")
    require(given.size == len(x), "Length must have a number for each sequence")
    return given.reshape(len(x))


def _best(emissions: Array, start: Array, moves: Array, stop: Array) -> tuple[float, list[int]]:
    score, came_from = start + emissions[0], []
    for emission in emissions[1:]:
        candidates = score[:, None] + moves
        came_from.append(candidates.argmax(axis=0))
        score = candidates.max(axis=0) + emission
    path = [int(np.argmax(score + stop))]
    for previous in reversed(came_from):
        path.append(previous[path[-1]])
    return np.max(score + stop), path[::-1]
