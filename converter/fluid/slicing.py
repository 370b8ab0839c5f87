"""Slices, crops, flips and rolls."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.reductions import without_scalars
from paddleops.converter.fluid.spelling import spell


def _strided_slice(draft: Draft) -> None:
    if draft.release < (2, 0):
        draft.kwargs["steps_from_end"] = True
    without_scalars(draft)


spell("slice", rename={"Input": "x"}, rewrite=without_scalars)
spell("strided_slice", rename={"Input": "x"}, rewrite=_strided_slice)
spell("crop crop_tensor", "crop")
spell("reverse")
spell("flip roll", rename={"dims": "axis"})
