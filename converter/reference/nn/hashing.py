"""XXH64, on bytes and Python's integers."""

import struct

import numpy as np

from paddleops.converter.base.dtypes import INT32, INT64, Array
from paddleops.converter.base.errors import require
from paddleops.converter.reference import computes

_P1 = 11400714785074694791
_P2 = 14029467366897019727
_P3 = 1609587929392839161
_P4 = 9650029242287828579
_P5 = 2870177450012600261
_MASK = 2**64 - 1


@computes("hash", keeps_lod="x")
def hash_(x: Array, *, num_hash: int = 1, mod_by: int = 100000, int32_only: bool = False) -> Array:
    require(x.dtype in (INT32, INT64) and x.ndim == 2, "X must be a matrix of int32 or int64")
    require(
        x.dtype == INT32 or not int32_only,
        "the file names no release, and early ones hash int64 differently",
    )
    require(num_hash > 0 and mod_by > 0, "num_hash and mod_by must be positive")
    buckets = [_xxh64(row.tobytes(), seed) % mod_by for row in x for seed in range(num_hash)]
    return np.array(buckets, INT64).astype(x.dtype).reshape(len(x), num_hash, 1)


def _xxh64(data: bytes, seed: int) -> int:
    """For a length that is a multiple of 4."""
    tail = data[len(data) // 32 * 32 :]
    digest = seed + _P5
    if len(data) >= 32:
        lanes = [seed + _P1 + _P2, seed + _P2, seed, seed - _P1]
        for stripe in struct.iter_unpack("<4Q", data[: len(data) - len(tail)]):
            lanes = list(map(_round, lanes, stripe))
        digest = sum(map(_rotated, lanes, (1, 7, 12, 18)))
        for lane in lanes:
            digest = (digest ^ _round(0, lane)) * _P1 + _P4
    digest += len(data)
    while len(tail) >= 8:
        word, tail = int.from_bytes(tail[:8], "little"), tail[8:]
        digest = _rotated(digest ^ _round(0, word), 27) * _P1 + _P4
    if tail:
        digest = _rotated(digest ^ int.from_bytes(tail, "little") * _P1, 23) * _P2 + _P3
    digest &= _MASK
    digest = (digest ^ digest >> 33) * _P2 & _MASK
    digest = (digest ^ digest >> 29) * _P3 & _MASK
    return digest ^ digest >> 32


def _round(lane: int, word: int) -> int:
    return _rotated(lane + word * _P2, 31) * _P1 & _MASK


def _rotated(number: int, bits: int) -> int:
    number &= _MASK
    return (number << bits | number >> 64 - bits) & _MASK
