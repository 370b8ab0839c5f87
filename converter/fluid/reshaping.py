"""Ops that measure a tensor, or rearrange its axes."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _reshape(draft: Draft) -> None:
    """Here the list overrides the whole tensor, and the form of the shape decides the LoD."""
    if "shape_list" in draft.kwargs:
        draft.kwargs |= {"shape": draft.kwargs.pop("shape_list"), "shares_lod": False}
        draft.kwargs.pop("shape_vector", None)
    elif "shape_vector" in draft.kwargs:
        draft.kwargs |= {"shape": draft.kwargs.pop("shape_vector"), "shares_lod": True}


spell(
    "reshape reshape2",
    "reshape",
    training_outputs="XShape",
    rename={"ShapeTensor": "shape_list", "Shape": "shape_vector"},
    rewrite=_reshape,
)
spell(
    "transpose transpose2",
    "transpose",
    training_outputs="XShape",
    rename={"axis": "perm"},
    inert="data_format",
)
spell("squeeze squeeze2", "squeeze", training_outputs="XShape", rename={"axes": "axis"})
spell(
    "unsqueeze unsqueeze2",
    "unsqueeze",
    training_outputs="XShape",
    rename={"axes": "axis", "AxesTensor": "axis", "AxesTensorList": "axis"},
)
spell("flatten flatten2", "flatten2", training_outputs="XShape")
spell("flatten_contiguous_range", "flatten", training_outputs="XShape")
spell("shape", rename={"Input": "x"})
spell("size", "numel", rename={"Input": "x"})
spell("shape64", outputs="out", rename={"input": "x"})
