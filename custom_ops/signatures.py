"""The nodes of the domain `paddleops`. Users store them, so a released entry never changes.

A node has no attributes. After the outputs listed here it gives a 0-D int64 status: 0 if it ran.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

DOMAIN = "paddleops"
DOMAIN_VERSION = 1
FLOATS = ("float32", "float64")
INTEGERS = ("int32", "int64")
NUMBERS = FLOATS + INTEGERS
_SUFFIXES = {"float32": "f32", "float64": "f64", "int32": "i32", "int64": "i64"}


class Port(NamedTuple):
    rank: int
    dtype: str | None = None  # None for the dtype in the node's name

    def dtype_for(self, node_dtype: np.dtype[Any]) -> np.dtype[Any]:
        return np.dtype(self.dtype or node_dtype)


@dataclass(frozen=True)
class Signature:
    inputs: dict[str, Port]
    outputs: dict[str, Port]
    dtypes: tuple[str, ...] = FLOATS

    @staticmethod
    def node_name(name: str, dtype: np.dtype[Any]) -> str:
        return f"{name}_{_SUFFIXES[dtype.name]}"


NUMBER, VECTOR, ROWS, PADDED = Port(0), Port(1), Port(2), Port(3)
INDEX, INDICES = Port(0, "int64"), Port(1, "int64")
OFFSETS = INDICES

_RAGGED_RESULT = {"out": ROWS, "out_offsets": OFFSETS}
_POOL = Signature({"x": ROWS, "offsets": OFFSETS, "pad_value": NUMBER}, {"out": ROWS})

SIGNATURES = {
    "AnchorGenerator": Signature(
        {
            "height": INDEX,
            "width": INDEX,
            "sizes": VECTOR,
            "ratios": VECTOR,
            "variances": VECTOR,
            "stride": VECTOR,
            "offset": NUMBER,
        },
        {"anchors": Port(4), "variances": Port(4)},
    ),
    "SequenceAvgPoolGrad": Signature({"out_grad": ROWS, "offsets": OFFSETS}, {"x_grad": ROWS}),
    "SequenceExpand": Signature(
        {"x": ROWS, "offsets": OFFSETS, "repeats": INDICES}, _RAGGED_RESULT, NUMBERS
    ),
    "SequenceExpandAs": Signature({"x": ROWS, "offsets": OFFSETS}, {"out": ROWS}, NUMBERS),
    "SequenceMask": Signature({"lengths": INDICES, "width": INDEX}, {"out": ROWS}, NUMBERS),
    "SequencePad": Signature(
        {"x": ROWS, "offsets": OFFSETS, "pad_row": VECTOR, "length": INDEX},
        {"out": PADDED},
        NUMBERS,
    ),
    "SequencePoolAverage": _POOL,
    "SequencePoolFirst": _POOL,
    "SequencePoolLast": _POOL,
    "SequencePoolMax": _POOL,
    "SequencePoolSqrt": _POOL,
    "SequencePoolSum": _POOL,
    "SequenceSoftmax": Signature({"x": VECTOR, "offsets": OFFSETS}, {"out": VECTOR}),
    "SequenceSoftmaxGrad": Signature(
        {"out": VECTOR, "out_grad": VECTOR, "offsets": OFFSETS}, {"x_grad": VECTOR}
    ),
    "SequenceUnpad": Signature({"x": PADDED, "lengths": INDICES}, _RAGGED_RESULT, NUMBERS),
}
