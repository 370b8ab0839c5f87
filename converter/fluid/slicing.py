"""Slices, crops, flips and rolls."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _strided_slice(draft: Draft) -> None:
    """Unlike `slice`, it leaves the shape [1] in every release."""
    draft.after("at_least_1d")


def _reverse(draft: Draft) -> None:
    """The two differ only in that `flip` keeps the LoD."""
    draft.type = "reverse" if draft.earlier.get("drops_lod") else "flip"


spell("slice", rename={"Input": "x"})
spell("strided_slice", rename={"Input": "x"}, rewrite=_strided_slice)
spell("crop crop_tensor", "crop")
spell("reverse", rewrite=_reverse)
spell("flip roll", rename={"dims": "axis"})
