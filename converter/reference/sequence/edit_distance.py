"""Levenshtein distance."""

import numpy as np

from paddleops.converter.base.dtypes import Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes
from paddleops.converter.reference.ragged import Ragged
from paddleops.converter.reference.sequence._operands import require_column, unpad


@computes("edit_distance")
def edit_distance(
    hyps: Ragged,
    refs: Ragged,
    hyps_length: Array | None,
    refs_length: Array | None,
    *,
    normalized: bool = False,
) -> tuple[Array, Array]:
    hypotheses, references = _strings(hyps, hyps_length), _strings(refs, refs_length)
    require(len(hypotheses) == len(references), "Hyps and Refs must have as many sequences")
    distances = np.array(list(map(_distance, hypotheses, references)), np.float32)
    if normalized:
        lengths = np.array(list(map(len, references)), np.float32)
        require(lengths.all(), "a distance cannot be normalized by an empty reference")
        distances /= lengths
    return np.array([len(distances)], np.int64), distances[:, None]


def _strings(x: Ragged, length: Array | None) -> list[Array]:
    strings = x.sequences if length is None else unpad(x.data, length)
    for ids in strings:
        require_column(ids, "Hyps and Refs")
    return [ids.ravel() for ids in strings]


def _distance(hypothesis: Array, reference: Array) -> int:
    costs = insertions = np.arange(len(reference) + 1)
    for token in hypothesis:
        best = np.minimum(costs[1:] + 1, costs[:-1] + (reference != token))
        costs = np.minimum.accumulate(np.append(costs[0] + 1, best) - insertions) + insertions
    return int(costs[-1])
