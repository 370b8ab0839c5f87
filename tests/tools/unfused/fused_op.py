"""One fused op, with its operands and the results of the plain ops."""

from dataclasses import dataclass, field

import numpy as np
import paddle

_RANDOM = np.random.default_rng(0)


@dataclass
class FusedOp:
    """`given` has the input slots, which hold tensors or lists of them, and the attributes."""

    type: str
    results: dict
    given: dict = field(default_factory=dict)
    unread: tuple = ()  # more output slots


def fused(op_type, results, *unread, **given):
    return FusedOp(op_type, results, given, unread)


def floats(*shape):
    """Multiples of 1/16, which keep the files small."""
    return paddle.to_tensor(_RANDOM.integers(-16, 17, shape).astype("float32") / 16)


def ints(values, dtype="int32"):
    return paddle.to_tensor(values, dtype)
