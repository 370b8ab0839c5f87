"""Joining tensors, and cutting them into parts."""

from paddleops.converter.fluid.draft import Draft
from paddleops.converter.fluid.spelling import spell


def _split(draft: Draft) -> None:
    num = draft.kwargs.pop("num", 0)
    if num:
        draft.type = "split_with_num"
        draft.kwargs.pop("sections", None)
        draft.kwargs["num"] = num


spell("concat partial_concat partial_sum")
spell("stack", outputs="Y")
spell("split", rewrite=_split)
spell("unstack", outputs="Y")
spell("unbind")
