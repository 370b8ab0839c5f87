"""Ops that repeat a tensor, or its elements."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _whole_tensor_first(draft: Draft) -> None:
    """The slots of these lists do not end in `List`, so the general rule does not rank them."""
    name = "shape" if draft.type == "expand" else "repeat_times"
    if "whole" in draft.kwargs:
        draft.kwargs[name] = draft.kwargs.pop("whole")


def _repeat_interleave(draft: Draft) -> None:
    if isinstance(draft.kwargs.get("repeats"), list):
        draft.type = "repeat_interleave_with_tensor_index"


spell(
    "expand",
    "tile",
    rename={
        "expand_times": "repeat_times",
        "expand_times_tensor": "repeat_times",
        "ExpandTimes": "whole",
    },
    rewrite=_whole_tensor_first,
)
spell(
    "tile",
    rename={"repeat_times_tensor": "repeat_times", "RepeatTimes": "whole"},
    rewrite=_whole_tensor_first,
)
spell(
    "expand_v2",
    "expand",
    rename={"expand_shapes_tensor": "shape", "Shape": "whole"},
    rewrite=_whole_tensor_first,
)
spell("expand_as", "tile_as")
# Paddle 2.0 has the slot of the old op.
spell("expand_as_v2", "expand_as", rename={"target_tensor": "y"})
spell("broadcast_tensors meshgrid")
spell("repeat_interleave", rename={"Repeats": "repeats", "dim": "axis"}, rewrite=_repeat_interleave)
