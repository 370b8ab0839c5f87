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
_POOL_GRAD = Signature({"out_grad": ROWS, "offsets": OFFSETS}, {"x_grad": ROWS})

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
    "SequenceAvgPoolGrad": _POOL_GRAD,
    "SequenceConcat": Signature(
        {"x": ROWS, "x_offsets": OFFSETS, "y": ROWS, "y_offsets": OFFSETS}, _RAGGED_RESULT, NUMBERS
    ),
    "SequenceConv": Signature(
        {"x": ROWS, "offsets": OFFSETS, "filter": Port(3), "padding": ROWS, "start": INDEX},
        {"out": ROWS},
    ),
    "SequenceEnumerate": Signature(
        {"x": VECTOR, "offsets": OFFSETS, "window": INDEX, "pad_value": NUMBER},
        {"out": ROWS},
        INTEGERS,
    ),
    "SequenceErase": Signature(
        {"x": VECTOR, "offsets": OFFSETS, "tokens": VECTOR},
        {"out": VECTOR, "out_offsets": OFFSETS},
        INTEGERS,
    ),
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
    "SequencePoolFirstGrad": _POOL_GRAD,
    "SequencePoolLast": _POOL,
    "SequencePoolLastGrad": _POOL_GRAD,
    "SequencePoolMax": _POOL,
    "SequencePoolMaxGrad": Signature({"x": ROWS, **_POOL_GRAD.inputs}, _POOL_GRAD.outputs),
    "SequencePoolSqrt": _POOL,
    "SequencePoolSqrtGrad": _POOL_GRAD,
    "SequencePoolSum": _POOL,
    "SequencePoolSumGrad": _POOL_GRAD,
    "SequenceReshape": Signature(
        {"x": ROWS, "offsets": OFFSETS, "width": INDEX}, _RAGGED_RESULT, NUMBERS
    ),
    "SequenceReverse": Signature({"x": ROWS, "offsets": OFFSETS}, {"out": ROWS}, NUMBERS),
    "SequenceScatter": Signature(
        {"x": ROWS, "columns": INDICES, "updates": VECTOR, "offsets": OFFSETS},
        {"out": ROWS},
        NUMBERS,
    ),
    "SequenceSlice": Signature(
        {"x": ROWS, "offsets": OFFSETS, "starts": INDICES, "lengths": INDICES},
        _RAGGED_RESULT,
        NUMBERS,
    ),
    "SequenceSoftmax": Signature({"x": VECTOR, "offsets": OFFSETS}, {"out": VECTOR}),
    "SequenceSoftmaxGrad": Signature(
        {"out": VECTOR, "out_grad": VECTOR, "offsets": OFFSETS}, {"x_grad": VECTOR}
    ),
    "SequenceTopkAvgPooling": Signature(
        {
            "x": VECTOR,
            "row_offsets": OFFSETS,
            "column_offsets": OFFSETS,
            "topks": INDICES,
            "channels": INDEX,
        },
        {"out": ROWS},
    ),
    "SequenceUnpad": Signature({"x": PADDED, "lengths": INDICES}, _RAGGED_RESULT, NUMBERS),
}
