"""Tensor arrays, as ONNX sequences."""

from collections.abc import Sequence
from dataclasses import dataclass

from onnx import helper

from paddleops.converter.base.dtypes import INT64
from paddleops.converter.graph.emit import op
from paddleops.converter.graph.value import Dim, Value
from paddleops.converter.toolkit.control.tensor_type import TensorType
from paddleops.converter.toolkit.ragged.segments import Segments


@dataclass(frozen=True, eq=False)
class TensorArray:
    element: TensorType | None = None  # true of all elements; None until the first is written
    # The elements, and then their sequences' lengths at each level of LoD.
    sequences: tuple[Value, ...] = ()
    known: tuple[Value, ...] | None = ()  # the elements themselves, if no run can change them

    @property
    def length(self) -> Dim:
        return op.SequenceLength(self.sequences[0]) if self.known is None else len(self.known)

    def sequences_for(self, element: TensorType) -> tuple[Value, ...]:
        """The sequences, once the elements are of a type that includes the present one."""
        dtypes = [element.dtype, *[INT64] * element.levels]
        return self.sequences[: len(dtypes)] or tuple(
            op.SequenceEmpty(dtype=helper.np_dtype_to_tensor_dtype(dtype)) for dtype in dtypes
        )

    def __str__(self) -> str:
        return "a tensor array"


def parts_of(x: Value, element: TensorType) -> list[Value]:
    """What each of an array's sequences holds of x."""
    levels = x.lod[: element.levels]
    return [x, *(Segments(offsets, 0).lengths for offsets in levels)]


def from_parts(parts: Sequence[Value], element: TensorType) -> Value:
    x, *lengths = parts
    lod = [Segments.from_lengths(level).offsets for level in lengths]
    return x.with_lod(element.lost_lod or lod)
