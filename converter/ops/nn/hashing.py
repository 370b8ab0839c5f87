"""XXH64, in int64 arithmetic: sums and products wrap round as unsigned ones do."""

import numpy as np

from paddleops.converter.base.dtypes import INT32, INT64
from paddleops.converter.base.errors import Error, require
from paddleops.converter.ops import lowers
from paddleops.converter.toolkit import Value, broadcast_to, cast, constant, op, unsqueeze

_PRIMES = np.array(
    [
        0x9E3779B185EBCA87,
        0xC2B2AE3D27D4EB4F,
        0x165667B19E3779F9,
        0x85EBCA77C2B2AE63,
        0x27D4EB2F165667C5,
    ],
    np.uint64,
)
_P1, _P2, _P3, _P4, _P5 = _PRIMES.view(INT64).tolist()
_LANES = 4


@lowers("hash", keeps_lod="x")
def hash_(x: Value, *, num_hash: int = 1, mod_by: int = 100000, int32_only: bool = False) -> Value:
    """The bytes of each row, hashed with each seed from 0 to `num_hash - 1`."""
    require(x.dtype in (INT32, INT64), f"X must be int32 or int64, not {x.dtype}")
    require(x.rank == 2, f"X must have rank 2, not {x.rank}")
    require(
        x.dtype == INT32 or not int32_only,
        "the file names no release, and early ones hash int64 differently",
    )
    require(num_hash > 0 and mod_by > 0, "num_hash and mod_by must be positive")
    rows, width = x.shape
    if not isinstance(width, int):
        raise Error("the width of X must be fixed: give it with --input-shape")
    columns = [op.Gather(cast(x, INT64), [i], axis=1) for i in range(width)]
    half = None
    if x.dtype == INT32:
        pairs = zip(columns[::2], columns[1::2], strict=False)
        half = columns[-1] % 2**32 if width % 2 else None
        columns = [low % 2**32 + high * 2**32 for low, high in pairs]
    digest = _xxh64(columns, half, constant(np.arange(num_hash, dtype=INT64)))
    # As unsigned, a negative digest is greater by 2 ** 64.
    shortfall = cast(digest < 0, INT64) * (-(2**64) % mod_by)
    buckets = (digest % mod_by - shortfall) % mod_by
    return cast(unsqueeze(broadcast_to(buckets, [rows, num_hash]), 2), x.dtype)


def _xxh64(words: list[Value], half: Value | None, seeds: Value) -> Value:
    """The digest of words of 8 bytes, and then perhaps of 4 more bytes."""
    striped = len(words) - len(words) % _LANES
    digest = _digest_stripes(words[:striped], seeds) if striped else seeds + _P5
    digest += 8 * len(words) + (0 if half is None else 4)
    for word in words[striped:]:
        digest = _rotate_left(op.BitwiseXor(digest, _scramble(word * _P2)), 27) * _P1 + _P4
    if half is not None:
        digest = _rotate_left(op.BitwiseXor(digest, half * _P1), 23) * _P2 + _P3
    for bits, factor in ((33, _P2), (29, _P3), (32, 1)):
        digest = op.BitwiseXor(digest, _shift_right(digest, bits)) * factor
    return digest


def _digest_stripes(words: list[Value], seeds: Value) -> Value:
    lanes = [seeds + _P1 + _P2, seeds + _P2, seeds, seeds - _P1]
    for position, word in enumerate(words):
        lanes[position % _LANES] = _scramble(lanes[position % _LANES] + word * _P2)
    a, b, c, d = map(_rotate_left, lanes, (1, 7, 12, 18))
    digest = a + b + c + d
    for lane in lanes:
        digest = op.BitwiseXor(digest, _scramble(lane * _P2)) * _P1 + _P4
    return digest


def _scramble(x: Value) -> Value:
    return _rotate_left(x, 31) * _P1


def _rotate_left(x: Value, bits: int) -> Value:
    return x * 2**bits + _shift_right(x, 64 - bits)


def _shift_right(x: Value, bits: int) -> Value:
    """With zeros shifted in. ONNX's BitShift needs unsigned integers, which few runtimes have."""
    if bits == 63:  # int64 cannot hold the divisor
        return cast(x < 0, INT64)
    return (x - x % 2**bits) / 2**bits % 2 ** (64 - bits)
